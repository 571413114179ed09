// A button that records from the microphone.

import { button, clock, fill } from "../dom.js";

const LONGEST_S = 120;
// A browser's clean-up for calls makes a worse reference than the plain sound.
const PLAIN = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };

export function recordButton(onrecording, onerror) {
  let recorder;
  const start = async () => {
    if (!navigator.mediaDevices) throw new Error("A browser allows the microphone only on https or localhost. Upload a file instead.");
    const stream = await navigator.mediaDevices.getUserMedia({ audio: PLAIN }).catch(() => {
      throw new Error("The microphone could not be opened. Allow it for this page, or upload a file.");
    });
    const began = performance.now();
    const tick = () => {
      const elapsed = (performance.now() - began) / 1000;
      fill(element, `Finish recording ${clock(elapsed)}`);
      if (elapsed > LONGEST_S) recorder.stop();
    };
    const timer = setInterval(tick, 250);
    recorder = new MediaRecorder(stream);
    recorder.ondataavailable = ({ data }) => {
      clearInterval(timer);
      stream.getTracks().forEach((track) => track.stop());
      element.classList.remove("vb-danger");
      fill(element, "Record");
      onrecording(new File([data], "Your recording"));
    };
    recorder.start();
    element.classList.add("vb-danger");
    tick();
  };
  const element = button("Record", () =>
    recorder?.state === "recording" ? recorder.stop() : start().catch((error) => onerror(error.message)));
  return element;
}
