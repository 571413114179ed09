// A clip as the server sends it, turned into sound and a picture.

import { h } from "../dom.js";

// From silence to the loudest. Brightness rises steadily, so it reads without colour too.
const COLOURS = ["#16110f", "#3a1626", "#8c2420", "#e2551f", "#ffab5c", "#fff6e0"];

function bytes(base64) {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, place) => text.charCodeAt(place));
}

export function soundOf({ pcm, rate_hz: sampleRate }) {
  const samples = new Int16Array(bytes(pcm).buffer);
  const buffer = new AudioBuffer({ length: Math.max(1, samples.length), sampleRate });
  buffer.copyToChannel(new Float32Array(samples).map((sample) => sample / 32768), 0);
  return buffer;
}

/** One packed colour for each of the 256 levels. */
function palette() {
  const pen = h("canvas", { width: 256, height: 1 }).getContext("2d");
  const ramp = pen.createLinearGradient(0, 0, 256, 0);
  COLOURS.forEach((colour, place) => ramp.addColorStop(place / (COLOURS.length - 1), colour));
  pen.fillStyle = ramp;
  pen.fillRect(0, 0, 256, 1);
  return new Uint32Array(pen.getImageData(0, 0, 256, 1).data.buffer);
}

export function pictureOf({ spectrogram }) {
  const [levels, colours] = [bytes(spectrogram.levels), palette()];
  const [width, height] = [levels.length / spectrogram.bands, spectrogram.bands];
  const pixels = new Uint32Array(levels).map((level) => colours[level]);
  const canvas = h("canvas", { width, height });
  canvas.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), width), 0, 0);
  return canvas;
}
