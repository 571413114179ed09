// How long to hold back a stream's start so that it never runs dry, learnt from earlier takes.
//
// A chunk's lateness is how long after the first chunk it came, less the audio that came before
// it. Holding back by the worst lateness is just enough. It peaks early, where an engine's chunks
// grow, unless the engine is slower than real time: then it rises with the length of the take.

import { recall, remember } from "../storage.js";

const JITTER_S = 0.075;
const LONGEST_HOLD_S = 20;
const LETTERS_PER_S = 13;
// By this far into a take, every engine's chunks have reached their full size.
const SETTLED_S = 10;

export class Pace {
  constructor(engine, text) {
    this.key = `pace:${engine}`;
    this.known = recall(this.key);
    // A Chinese character takes about as long as four letters, and is three bytes.
    this.expectedS = new Blob([text.slice(0, 20_000)]).size / LETTERS_PER_S;
    this.peaks = [];
    this.slope = 0;
    this.reachedS = 0;
  }

  /** Note that a chunk came just now, after `beforeS` seconds of audio. */
  arrived(beforeS, chunkS) {
    const now = performance.now() / 1000;
    this.began ??= now;
    this.firstS ??= chunkS;
    if (!beforeS || this.disturbed) return;
    const lateS = now - this.began - beforeS;
    if (beforeS < SETTLED_S && lateS > (this.peaks.at(-1)?.[1] ?? -Infinity)) this.peaks.push([beforeS, lateS]);
    this.reachedS = beforeS;
    this.slope = (now - this.began) / (beforeS + chunkS - this.firstS) - 1;
  }

  /** A wait in the queue halfway says nothing about the engine's speed. */
  disturb() {
    this.disturbed = this.began !== undefined;
  }

  learn() {
    if (!this.peaks.length) return;
    const beyond = this.reachedS < SETTLED_S ? this.known?.peaks.filter(([atS]) => atS > this.reachedS) : null;
    remember(this.key, { peaks: [...this.peaks, ...(beyond ?? [])], slope: this.slope });
  }

  /** Seconds to wait after the first chunk. */
  get holdS() {
    if (!this.known) return 0;
    const { peaks, slope } = this.known;
    const worst = Math.max(...peaks.map(([atS, lateS]) => lateS + Math.max(0, slope) * Math.max(0, this.expectedS - atS)));
    return Math.min(LONGEST_HOLD_S, Math.max(0, worst + JITTER_S));
  }

  /** Seconds to wait after running dry at `atS`, so as not to stutter again at once. */
  refillS(atS) {
    return Math.min(LONGEST_HOLD_S, JITTER_S + Math.max(0, this.slope) * Math.max(2, this.expectedS - atS));
  }
}
