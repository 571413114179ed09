// The waveform, which grows with the take and is also the control for seeking.

import { clock, h } from "../dom.js";

const BAR_PX = 2;
const PITCH_PX = 4;
const STEP_S = 5;

export class Waveform {
  constructor(onseek) {
    const seekTo = (event) => this.track && onseek((event.offsetX / this.canvas.clientWidth) * this.span);
    this.canvas = h("canvas", {
      class: "vb-waveform",
      role: "slider",
      tabindex: 0,
      "aria-label": "Position",
      "aria-valuemin": 0,
      "aria-valuenow": 0,
      onpointerdown: (event) => {
        this.canvas.setPointerCapture(event.pointerId);
        seekTo(event);
      },
      onpointermove: (event) => this.canvas.hasPointerCapture(event.pointerId) && seekTo(event),
      onkeydown: (event) => {
        const step = { ArrowLeft: -STEP_S, ArrowRight: STEP_S, Home: -Infinity, End: Infinity }[event.key];
        if (!step || !this.track) return;
        event.preventDefault();
        onseek(this.position + step * this.track.rateHz);
      },
    });
    new ResizeObserver(() => this.draw(this.track, this.position, this.expected)).observe(this.canvas);
  }

  /** While the take grows, it is drawn against its `expected` length, in samples. */
  draw(track, position = 0, expected = 0) {
    Object.assign(this, { track, position, expected });
    const { canvas } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    if (!width) return;
    this.span = track?.complete ? track.length : Math.max(track?.length ?? 0, expected);
    const scale = devicePixelRatio;
    if (canvas.width !== Math.round(width * scale)) Object.assign(canvas, { width: Math.round(width * scale), height: Math.round(height * scale) });
    const pen = canvas.getContext("2d");
    pen.setTransform(scale, 0, 0, scale, 0, 0);
    pen.clearRect(0, 0, width, height);
    const style = getComputedStyle(canvas);
    const [played, ahead, unmade] = ["accent", "wave", "line"].map((name) => style.getPropertyValue(`--vb-${name}`));
    const levels = this.levels(Math.floor(width / PITCH_PX));
    levels.forEach((level, bar) => {
      const sample = (bar / levels.length) * this.span;
      pen.fillStyle = sample < position ? played : sample < track?.length ? ahead : unmade;
      const tall = Math.max(2, (level / 100) ** 0.8 * height);
      pen.fillRect(bar * PITCH_PX, (height - tall) / 2, BAR_PX, tall);
    });
    if (!track) return;
    canvas.setAttribute("aria-valuemax", Math.floor(track.length / track.rateHz));
    canvas.setAttribute("aria-valuenow", Math.floor(position / track.rateHz));
    canvas.setAttribute("aria-valuetext", clock(position / track.rateHz));
  }

  levels(bars) {
    const { track, span } = this;
    const key = [bars, span, track?.length].join();
    if (key === this.levelsKey && track === this.levelsOf) return this.cached;
    const levels = new Array(bars).fill(0);
    track?.peaks.forEach((peak, place) => {
      const first = Math.floor((track.peakPlaces[place] / span) * bars);
      const last = Math.floor(((track.peakPlaces[place + 1] ?? track.length) / span) * bars);
      for (let bar = first; bar < Math.min(bars, Math.max(last, first + 1)); bar++) levels[bar] = Math.max(levels[bar], peak);
    });
    Object.assign(this, { levelsKey: key, levelsOf: track, cached: levels });
    return levels;
  }
}
