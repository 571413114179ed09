// The saved voices, shared by every list of them on the page.

import { api, post, request } from "./api.js";
import { button, fill, h } from "./dom.js";

const changes = new EventTarget();

export const listVoices = () => api("api/voices");
export const watchVoices = (listener) => changes.addEventListener("change", listener);
export const voicesChanged = () => changes.dispatchEvent(new Event("change"));

export async function saveVoice(clip, name, transcript) {
  const voice = await post("api/voices", { clip, name, transcript });
  voicesChanged();
  return voice;
}

/** Fill `holder` with a small form that asks for a name. It closes when `save` returns true. */
export function askForName(holder, save) {
  const name = h("input", { class: "vb-input", required: true, "aria-label": "Name for this voice", placeholder: "Name for this voice" });
  const onsubmit = async (event) => {
    event.preventDefault();
    if (await save(name.value)) fill(holder);
  };
  fill(holder, h("form", { class: "vb-row", onsubmit },
    name, h("button", { class: "vb-button vb-primary" }, "Save"), button("Cancel", () => fill(holder))));
  name.focus();
}

/** A clip as `model` is sent it. */
export async function clipAudio(id, model) {
  const query = model ? `?model=${encodeURIComponent(model)}` : "";
  return (await request(`api/clips/${encodeURIComponent(id)}/audio${query}`)).blob();
}

/** A round button that plays a clip. `fetchAudio` is called on each play. */
export function listenButton(label, fetchAudio, onerror) {
  const sound = new Audio();
  const show = (playing) => (element.dataset.icon = playing ? "pause" : "play");
  const onclick = async () => {
    if (!sound.paused) return sound.pause();
    try {
      URL.revokeObjectURL(sound.src);
      sound.src = URL.createObjectURL(await fetchAudio());
      await sound.play();
    } catch (error) {
      onerror(error.message);
    }
  };
  const element = button(null, onclick, { class: "vb-icon vb-round", "data-icon": "play", "aria-label": label, title: label });
  sound.onplay = () => show(true);
  sound.onpause = () => show(false);
  element.silence = () => sound.pause();
  return element;
}
