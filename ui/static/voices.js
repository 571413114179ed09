// The saved voices, shared by every list of them on the page.

import { api, post, request } from "./api.js";
import { tell, watch } from "./changes.js";
import { button, fill, h } from "./dom.js";
import { draft, keepDraft } from "./drafts.js";
import { takeFloor } from "./floor.js";

const NAMES_KEPT = 300;
// So that a voice can still be named once it has gone.
const names = new Map(draft("names"));

export const nameOf = (id) => names.get(id);

export function noteNames(clips) {
  const news = clips.filter(({ id, name, label }) => names.get(id) !== (name ?? label));
  for (const { id, name, label } of news) names.set(id, name ?? label);
  if (news.length) keepDraft("names", [...names].slice(-NAMES_KEPT));
  return clips;
}

export const listVoices = () => api("api/voices").then(noteNames);
export const watchVoices = (listener) => watch("voices", listener);
export const voicesChanged = () => tell("voices");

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
  let turn = null;
  const show = () => (element.dataset.icon = turn ? "pause" : "play");
  const onclick = async () => {
    if (turn) return element.pause();
    const mine = (turn = Symbol());
    takeFloor(element);
    show();
    try {
      const audio = await fetchAudio();
      if (turn !== mine) return;
      URL.revokeObjectURL(sound.src);
      sound.src = URL.createObjectURL(audio);
      await sound.play();
    } catch (error) {
      if (turn !== mine) return;
      element.pause();
      onerror(error.message);
    }
  };
  const element = button(null, onclick, { class: "vb-icon vb-round", "data-icon": "play", "aria-label": label, title: label });
  element.pause = sound.onended = () => {
    turn = null;
    sound.pause();
    show();
  };
  return element;
}
