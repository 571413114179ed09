// Playing a track that may still be growing, with its chunks scheduled back to back.

import { claimSpeakers, wakeSpeakers } from "./speakers.js";

const AHEAD_S = 4;
const LONGEST_BUFFER_S = 2;
const TICK_MS = 100;
// The audio thread must be told of a start before it has passed.
const LEAD_S = 0.008;
const FETCH_AGAIN_MS = 1500;

export class Playback {
  /** `refillS(atS)` says how long to wait after running dry. `onchange` is told of any change. */
  constructor(track, { refillS, onchange, onerror }) {
    Object.assign(this, { track, refillS, onchange, onerror });
    this.playing = false;
    this.sources = new Set();
    // The next sample to schedule, and the context's frame at which sample 0 would have sounded.
    this.next = 0;
    this.origin = null;
    this.heldUntil = 0;
  }

  get frame() { return this.context.currentTime * this.track.rateHz; }

  get position() {
    if (this.origin === null) return this.next;
    return Math.max(this.from, Math.min(this.next, Math.round(this.frame - this.origin)));
  }

  get isStarved() { return this.playing && (this.origin === null || this.position >= this.next); }

  play() {
    if (this.track.complete && this.next >= this.track.length) this.next = 0;
    this.context = wakeSpeakers(this.track.rateHz);
    this.playing = true;
    claimSpeakers(true);
    this.timer ??= setInterval(() => this.pump(), TICK_MS);
    this.pump();
  }

  pause() {
    this.silence(this.position);
    if (this.playing) claimSpeakers(false);
    this.playing = false;
    clearInterval(this.timer);
    this.timer = null;
    this.onchange();
  }

  seek(sample) {
    this.silence(Math.max(0, Math.min(this.track.length, Math.round(sample))));
    this.pump();
    this.onchange();
  }

  /** Let nothing start for so long, unless the whole take comes sooner. */
  hold(seconds) {
    this.heldUntil = performance.now() + seconds * 1000;
    if (seconds) setTimeout(() => this.pump(), seconds * 1000 + 1);
  }

  pump() {
    if (!this.playing) return;
    const { track, context } = this;
    if (context.state !== "running") context.resume();
    if (this.origin !== null && this.frame > this.origin + this.next) this.ranDry();
    if (this.origin === null && track.complete && this.next >= track.length) return this.pause();
    if (track.complete || performance.now() >= this.heldUntil) this.scheduleAhead();
    this.onchange();
  }

  ranDry() {
    this.origin = null;
    this.dry = true;
  }

  scheduleAhead() {
    const { track } = this;
    if (this.dry && this.next < track.length) {
      this.dry = false;
      if (!track.complete) return this.hold(this.refillS(this.next / track.rateHz) || 0.001);
    }
    while (this.next < track.length && this.next - this.position < AHEAD_S * track.rateHz) {
      const samples = track.read(this.next);
      if (!samples) return this.fetch();
      this.schedule(samples.subarray(0, LONGEST_BUFFER_S * track.rateHz));
    }
  }

  schedule(samples) {
    const { context, track: { rateHz } } = this;
    const buffer = context.createBuffer(1, samples.length, rateHz);
    const channel = buffer.getChannelData(0);
    for (let place = 0; place < samples.length; place++) channel[place] = samples[place] / 32768;
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.onended = () => this.sources.delete(source);
    if (this.origin === null) {
      this.origin = Math.ceil(this.frame + LEAD_S * rateHz) - this.next;
      this.from = this.next;
      this.firstSoundAt ??= performance.now() + LEAD_S * 1000;
    }
    source.start((this.origin + this.next) / rateHz);
    this.sources.add(source);
    this.next += samples.length;
  }

  async fetch() {
    if (this.fetching) return;
    this.fetching = true;
    try {
      await this.track.fetch(this.next);
    } catch (error) {
      if (error.status === 0) {
        await new Promise((resolve) => setTimeout(resolve, FETCH_AGAIN_MS));
      } else {
        this.pause();
        this.onerror(error);
      }
    }
    this.fetching = false;
    this.pump();
  }

  silence(next) {
    for (const source of this.sources) source.stop();
    this.sources.clear();
    Object.assign(this, { next, origin: null, dry: false, heldUntil: 0 });
  }
}
