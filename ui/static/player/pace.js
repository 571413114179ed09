// How long to hold back a stream's start so that it never runs dry, learnt from earlier takes.
//
// A chunk's lateness is how long after the first chunk it came, less the audio that came before
// it. Holding back by the worst lateness is just enough. It peaks early, where an engine's chunks
// grow, unless the engine is slower than real time: then it rises with the length of the take.

import { facts } from "../facts.js";
import { recall, remember } from "../storage.js";

// The margin for chunks that come later than they did last time. Only an engine that has been seen
// to keep time gets less than the most.
const LEAST_MARGIN_S = 0.015;
const MOST_MARGIN_S = 0.07;
const MARGIN_PER_SPREAD = 3;
const CHUNKS_TO_JUDGE = 6;
const LONGEST_HOLD_S = 20;
// A take that is longer than expected runs dry, so a slow reading is assumed.
const SLOW_READING = 1.15;
// By this far into a take, every engine's chunks have reached their full size.
const SETTLED_S = 10;
// A chunk that is this much later than twice its usual time met a freeze, which is not a pace.
const FREEZE_S = 1.5;

export class Pace {
  constructor(engine, text) {
    this.key = `pace:${engine}`;
    this.known = recall(this.key);
    // A Chinese character takes about as long as four letters, and is three bytes.
    this.expectedS = (SLOW_READING * new Blob([text.slice(0, 20_000)]).size) / facts.letters_per_s;
    this.peaks = [];
    // For the first chunks: the audio that had come since the very first, and when.
    this.opening = [];
    this.slope = 0;
    this.reachedS = 0;
  }

  /** Note that a chunk came just now, after `beforeS` seconds of audio. */
  arrived(beforeS, chunkS) {
    const now = performance.now() / 1000;
    this.began ??= now;
    this.firstS ??= chunkS;
    const usualS = chunkS * Math.max(1, 1 + Math.max(this.slope, this.known?.slope ?? 0));
    if (now - this.lastAt > FREEZE_S + 2 * usualS) this.disturbed = true;
    this.lastAt = now;
    if (this.disturbed) return;
    if (this.opening.length < CHUNKS_TO_JUDGE) this.opening.push([beforeS + chunkS - this.firstS, now - this.began]);
    if (!beforeS) return;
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
    remember(this.key, { peaks: [...this.peaks, ...(beyond ?? [])], slope: this.slope, marginS: this.marginS });
  }

  /** From how far the first chunks strayed from an even pace. */
  get marginS() {
    if (this.opening.length < CHUNKS_TO_JUDGE) return this.known?.marginS ?? MOST_MARGIN_S;
    const [madeS, tookS] = this.opening.at(-1);
    const strays = this.opening.map(([audioS, atS]) => atS - (audioS * tookS) / madeS);
    const spreadS = Math.max(...strays) - Math.min(...strays);
    return Math.min(MOST_MARGIN_S, LEAST_MARGIN_S + MARGIN_PER_SPREAD * spreadS);
  }

  /** Seconds to wait after the first chunk. */
  get holdS() {
    if (!this.known) return 0;
    const { peaks, slope, marginS = MOST_MARGIN_S } = this.known;
    const worst = Math.max(...peaks.map(([atS, lateS]) => lateS + Math.max(0, slope) * Math.max(0, this.expectedS - atS)));
    return Math.min(LONGEST_HOLD_S, Math.max(0, worst + marginS));
  }

  /** Seconds to wait after running dry at `atS`, so as not to stutter again at once. */
  refillS(atS) {
    return Math.min(LONGEST_HOLD_S, MOST_MARGIN_S + Math.max(0, this.slope) * Math.max(2, this.expectedS - atS));
  }
}
