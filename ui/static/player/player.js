// The player: it starts or opens a take, plays it as it comes, and says how it went.

import { Widget, clock, fill, h, iconButton, notice } from "../dom.js";
import { facts } from "../facts.js";
import { form } from "../forms/form.js";
import { Feed } from "./feed.js";
import { Pace } from "./pace.js";
import { Playback } from "./playback.js";
import { SegmentList } from "./segments.js";
import { wakeSpeakers } from "./speakers.js";
import { TakeActions } from "./take-actions.js";
import { Track } from "./track.js";
import { Waveform } from "./waveform.js";

const ENDINGS = {
  stopped: "Stopped. This take is incomplete.",
  interrupted: "This take is incomplete: Voicebooth was shut down while making it.",
  running: "This take is still being made elsewhere, so it is incomplete.",
};

/** Emits `take` when a take has ended or changed. */
export class Player extends Widget {
  /** Only one player sounds at a time. */
  static current = null;

  build() {
    this.actions = new TakeActions(this);
    this.segments = new SegmentList({
      seek: (position) => position in this.track.starts && this.playFrom(this.track.starts[position]),
      remake: (position) => this.actions.remake(position),
      choose: (position, version) => this.actions.choose(position, version),
    });
    this.waveform = new Waveform((sample) => this.playback.seek(sample));
    this.toggle = iconButton("play", "Play", () => (this.playback.playing ? this.playback.pause() : this.playFrom()), { class: "vb-icon vb-round vb-primary" });
    this.replay = iconButton("restart", "Replay", () => this.playFrom(0));
    this.time = h("span", { class: "vb-time" });
    this.figures = h("dl", { class: "vb-figures" });
    this.notice = notice();
    this.warnings = notice();
    fill(this,
      h("div", { class: "vb-transport" }, this.toggle, this.waveform.canvas, this.time, this.replay),
      this.notice, this.warnings, this.figures, this.actions.row, this.actions.drawer, this.segments.element);
    this.draw();
  }

  speak(order, rateHz, clickedAt) {
    // Asked for first, so that the engine works while the page does.
    const feed = new Feed(this.handlers());
    this.follow(feed, { order });
    this.reset(feed);
    wakeSpeakers(rateHz);
    Object.assign(this, { clickedAt, making: true, pace: new Pace(order.model, order.text) });
    this.expected = (order.text.length / facts.letters_per_s) * rateHz;
    this.notice.say("Waiting for the first sound", "busy");
  }

  /** Play a stored take, from the segment at `position`. `making`: we have just resumed it. */
  open(take, { position = 0, making = false } = {}) {
    const feed = this.reset();
    Object.assign(this, { making, startAt: position });
    this.follow(feed, { id: take.id });
    this.notice.say("Opening", "busy");
  }

  again(take) {
    const home = form(this.getAttribute("form"));
    if (home) return home.speak({ seed: null });
    this.speak({ model: take.engine, text: take.text, settings: take.settings }, take.rate_hz, performance.now());
  }

  stop() {
    this.stopped = true;
    this.playback?.pause();
    this.feed?.stop();
    this.actions.stop();
  }

  /** Let go of the take. One that this player was making is stopped. */
  reset(feed = new Feed(this.handlers())) {
    if (this.making) this.feed.stop();
    this.feed?.leave();
    this.playback?.pause();
    Object.assign(this, { track: null, playback: null, take: null, pace: null, making: false });
    Object.assign(this, { stopped: false, clickedAt: null, startAt: null, expected: 0, waiting: null, count: 0 });
    this.actions.show(null);
    this.segments.show([]);
    this.notice.say("");
    this.warnings.say("");
    this.takeTheFloor();
    this.drawFigures();
    this.draw();
    return (this.feed = feed);
  }

  takeTheFloor() {
    if (Player.current !== this) Player.current?.playback?.pause();
    Player.current = this;
  }

  playFrom(sample) {
    this.takeTheFloor();
    if (sample !== undefined) this.playback.seek(sample);
    this.playback.play();
  }

  async follow(feed, what) {
    try {
      await feed.run(what);
    } catch (error) {
      if (feed !== this.feed) return;
      this.finish();
      this.notice.say(error.message, "error");
    }
  }

  handlers() {
    return {
      take: (take) => this.begin(take),
      plan: ({ segments }) => {
        this.count = segments.length;
        this.segments.show(segments, false);
      },
      segment: ({ position, start, before }) => {
        this.track.starts[position] = start;
        if (before) this.segments.update(before);
        if (position !== this.startAt || this.stopped) return;
        this.startAt = null;
        this.playFrom(position && start);
      },
      audio: (audio) => this.receive(audio),
      waiting: ({ message }) => {
        this.pace?.disturb();
        this.waiting = message;
        this.drawSoon();
      },
      lost: () => {
        this.pace?.disturb();
        this.waiting = "The connection dropped. Reconnecting";
        this.drawSoon();
      },
      end: ({ take }) => this.end(take),
    };
  }

  begin(take) {
    this.waiting = null;
    if (this.track) return;
    this.take = take;
    // Other models send whole sentences, between which a wait is only a longer pause.
    if (!take.chunked) this.pace = null;
    this.track = new Track(take.id, take.rate_hz);
    this.playback = new Playback(this.track, {
      refillS: (atS) => this.pace?.refillS(atS) ?? 0,
      onchange: () => this.drawSoon(),
      onerror: (error) => this.notice.say(error.message, "error"),
    });
    this.warnings.say(take.warnings.join(" "), "warning");
    if (this.startAt === null && !this.stopped) this.playback.play();
  }

  receive(audio) {
    const { track, pace, playback } = this;
    if (!track.length && pace) playback.hold(pace.holdS);
    pace?.arrived(track.length / track.rateHz, audio.samples / track.rateHz);
    track.append(audio);
    playback.pump();
    this.waiting = null;
    this.drawSoon();
  }

  end(take) {
    this.take = take;
    this.pace?.learn();
    this.finish();
    this.actions.show(take);
    this.segments.show(take.duration_s ? take.segments : [], take.status !== "running");
    const doubtful = take.segments.filter(({ made, findings }) => made && findings.length).length;
    if (take.error && take.status !== "finished") {
      this.notice.say(take.error + (take.duration_s ? " What came before that can be heard, but is incomplete." : ""), "error");
    } else if (take.status !== "finished") {
      this.notice.say(take.duration_s ? ENDINGS[take.status] : "Stopped.", "warning");
    } else {
      this.notice.say(doubtful ? `${doubtful} of ${take.segments.length} segments may be faulty. Listen, and remake any that are.` : "", "warning");
    }
    this.drawFigures();
    this.dispatchEvent(new CustomEvent("take", { detail: take }));
  }

  finish() {
    this.making = false;
    if (this.track) this.track.complete = true;
    this.playback?.pump();
    this.drawSoon();
  }

  drawSoon() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  }

  draw() {
    const { track, playback } = this;
    const position = playback?.position ?? 0;
    const playing = Boolean(playback?.playing);
    this.dataset.state = !track ? "empty" : playing ? "playing" : "paused";
    this.toggle.disabled = this.replay.disabled = !track?.length;
    this.toggle.dataset.icon = playing ? "pause" : "play";
    this.toggle.ariaLabel = this.toggle.title = playing ? "Pause" : "Play";
    this.waveform.draw(track, position, this.expected);
    this.time.textContent = track ? `${clock(position / track.rateHz)} / ${clock(track.length / track.rateHz)}` : "0:00";
    if (!track) return;
    this.segments.highlight(playing || position < track.length ? track.segmentAt(position) : -1);
    if (!track.complete) this.notice.say(this.progress(), "busy");
    if (playback.firstSoundAt !== this.shownFirstSound) this.drawFigures();
    if (playing && track.length) this.drawSoon();
  }

  progress() {
    const { track, playback, count } = this;
    if (this.waiting) return this.waiting;
    if (!track.length) return "Waiting for the first sound";
    if (playback.isStarved) return "Letting the engine get ahead, so that it plays without gaps";
    return count > 1 ? `Making segment ${track.starts.length} of ${count}` : "Speaking";
  }

  drawFigures() {
    const { take, playback, clickedAt } = this;
    this.shownFirstSound = playback?.firstSoundAt;
    const heard = clickedAt && playback?.firstSoundAt && !this.stopped;
    const waitMs = heard ? playback.firstSoundAt - clickedAt : take?.first_audio_ms;
    const languages = new Set((take?.segments ?? []).map((segment) => segment.language_name).filter(Boolean));
    const figures = waitMs == null ? [] : [
      ["Model", take.title],
      [heard ? "First sound" : "First audio", waitMs < 2000 ? `${Math.round(waitMs)} ms` : `${(waitMs / 1000).toFixed(1)} s`],
      ["Real-time factor", take.real_time_factor?.toFixed(2) ?? "…"],
      ["Seed", String(take.seed ?? "none")],
      ...(languages.size ? [["Language", [...languages].join(", ")]] : []),
    ];
    fill(this.figures, figures.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))));
  }
}

customElements.define("vb-player", Player);
