// A button that records from the microphone.

import { button, clock, fill } from "../dom.js";
import { takeFloor } from "../floor.js";

const LONGEST_S = 120;
// A browser's clean-up for calls makes a worse reference than the plain sound.
const PLAIN = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };

/** `onbusy` is told when it opens and closes the microphone. The button's `pause` ends a recording, and keeps it. */
export function recordButton(onrecording, onerror, onbusy) {
  let recorder;
  let wanted = false;
  let busy = false;
  const setBusy = (value) => onbusy((busy = value));
  const record = async () => {
    if (!navigator.mediaDevices) throw new Error("A browser allows the microphone only on https or localhost. Upload a file instead.");
    const stream = await navigator.mediaDevices.getUserMedia({ audio: PLAIN }).catch(() => {
      throw new Error("The microphone could not be opened. Allow it for this page, or upload a file.");
    });
    const began = performance.now();
    const tick = () => {
      const elapsed = (performance.now() - began) / 1000;
      fill(element, `Finish recording ${clock(elapsed)}`);
      if (elapsed > LONGEST_S) element.pause();
    };
    const timer = setInterval(tick, 250);
    try {
      if (!wanted) return null;
      recorder = new MediaRecorder(stream);
      recorder.start();
      element.classList.add("vb-danger");
      tick();
      const { data } = await new Promise((resolve) => (recorder.ondataavailable = resolve));
      return new File([data], "Your recording", { type: data.type });
    } finally {
      clearInterval(timer);
      stream.getTracks().forEach((track) => track.stop());
      element.classList.remove("vb-danger");
      fill(element, "Record");
    }
  };
  const begin = async () => {
    takeFloor(element);
    setBusy((wanted = true));
    const file = await record().catch((error) => void onerror(error.message));
    setBusy(false);
    if (file) onrecording(file);
  };
  const element = button("Record", () => void (busy ? element.pause() : begin()));
  element.pause = () => {
    wanted = false;
    if (recorder?.state === "recording") recorder.stop();
  };
  return element;
}
