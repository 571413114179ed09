// Playing one of several clips, and moving between them without losing the place.

import { claimSpeakers } from "../player/speakers.js";

// Sound is scheduled this far ahead, so that no fade begins in the past.
const LEAD_S = 0.02;
// A fade's time constant. It is over after ten of them.
const FADE_S = 0.004;

/** Systems speak at their own pace, so a place is a share of a clip's length, from 0 to 1. */
export class Deck {
  /** `speakers` gives the audio context. `onchange` is told of every start, switch and stop. */
  constructor(buffers, speakers, onchange) {
    Object.assign(this, { buffers, speakers, onchange, chosen: 0, rest: 0, sound: null, loops: false });
  }

  get playing() { return this.sound !== null; }
  get durationS() { return this.buffers[this.chosen].duration; }
  get place() { return this.placeAt(this.sound?.source.context.currentTime); }

  placeAt(timeS) {
    if (!this.sound) return this.rest;
    return Math.min(1, this.rest + Math.max(0, timeS - this.sound.startS) / this.durationS);
  }

  /** Play the clip at `index`, from `place` or else from where we are. */
  play(index = this.chosen, place) {
    const context = this.speakers();
    const startS = context.currentTime + LEAD_S;
    const from = place ?? this.placeAt(startS);
    this.fadeOut(startS);
    Object.assign(this, { chosen: index, rest: from < 1 ? Math.max(0, from) : 0 });
    const source = new AudioBufferSourceNode(context, { buffer: this.buffers[index] });
    const fader = new GainNode(context, { gain: 0 });
    source.connect(fader).connect(context.destination);
    fader.gain.setTargetAtTime(1, startS, FADE_S);
    source.onended = () => this.sound?.source === source && this.ended();
    // On a whole sample, or the browser would interpolate and dull the sound.
    source.start(Math.round(startS * context.sampleRate) / context.sampleRate, Math.floor(this.rest * source.buffer.length) / context.sampleRate);
    this.sound = { source, fader, startS };
    this.changed();
  }

  pause() {
    if (!this.sound) return;
    const stopS = this.sound.source.context.currentTime + LEAD_S;
    this.rest = this.placeAt(stopS);
    this.fadeOut(stopS);
    this.changed();
  }

  ended() {
    Object.assign(this, { sound: null, rest: 0 });
    if (this.loops) this.play();
    else this.changed();
  }

  fadeOut(atS) {
    this.sound?.fader.gain.setTargetAtTime(0, atS, FADE_S);
    this.sound?.source.stop(atS + 10 * FADE_S);
    this.sound = null;
  }

  changed() {
    claimSpeakers(this.playing);
    this.onchange();
  }
}
