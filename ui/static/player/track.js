// What has come of one take: its length and waveform, and a bounded window of its samples.

import { request } from "../api.js";

const FETCH_S = 15;
const KEPT_S = 120;

function decode(base64) {
  const bytes = Uint8Array.fromBase64?.(base64) ?? Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return new Int16Array(bytes.buffer);
}

export class Track {
  constructor(id, rateHz) {
    Object.assign(this, { id, rateHz, length: 0, complete: false, chunks: [] });
    // The waveform: each peak, and the sample at which it stands.
    this.peaks = [];
    this.peakPlaces = [];
    // The first sample of each segment that has begun.
    this.starts = [];
  }

  append({ samples, peaks, pcm }) {
    if (pcm) this.chunks.push({ start: this.length, data: decode(pcm) });
    peaks.forEach((peak, place) => {
      this.peaks.push(peak);
      this.peakPlaces.push(this.length + (place * samples) / peaks.length);
    });
    this.length += samples;
  }

  segmentAt(sample) {
    return this.starts.findLastIndex((start) => start <= sample);
  }

  /** The samples in hand from `start` on, or nothing. */
  read(start) {
    const chunk = this.chunks.find((c) => c.start <= start && start < c.start + c.data.length);
    return chunk?.data.subarray(start - chunk.start);
  }

  /** Fetch what the stream did not carry, and forget what lies far from it. */
  async fetch(start) {
    const count = Math.min(FETCH_S * this.rateHz, this.length - start);
    const response = await request(`api/takes/${this.id}/samples?start=${start}&count=${count}`);
    const data = new Int16Array(await response.arrayBuffer());
    if (!data.length) throw new Error("This take has changed. Open it again from the Library.");
    this.chunks = this.chunks.filter((chunk) => Math.abs(chunk.start - start) < (KEPT_S / 2) * this.rateHz);
    this.chunks.push({ start, data });
  }
}
