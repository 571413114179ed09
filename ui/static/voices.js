// The saved voices, shared by every list of them on the page.

import { api, post, request } from "./api.js";
import { tell, watch } from "./changes.js";
import { button, h } from "./dom.js";
import { draft, keepDraft } from "./drafts.js";
import { openEditor } from "./editor.js";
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
export const listUnsaved = () => api("api/clips");
export const titleOf = ({ name, shared }) => (shared ? `${name} (shared)` : name);
export const watchVoices = (listener) => watch("voices", listener);
export const voicesChanged = () => tell("voices");

/** Ask in `holder` for a name, and save a voice under it. `prepare` resolves with its `clip` and `transcript`. */
export function askToSaveVoice(holder, subject, prepare, onsaved) {
  const question = h("div");
  let replacing = null;
  const save = async ({ name }, form) => {
    const replace = replacing === name;
    replacing = null;
    question.replaceChildren();
    const voice = await post("api/voices", { ...(await prepare()), name, replace }).catch((error) => {
      const again = () => {
        replacing = name;
        form.requestSubmit();
      };
      if (error.status === 409 && error.param === "name") {
        question.append(button(`Replace “${name}”`, again, { title: "Its takes keep the voice that they were made with" }));
      }
      throw error;
    });
    voicesChanged();
    onsaved(voice, `Saved. “${voice.name}” is now on every tab that clones.`);
  };
  const box = h("input", { class: "vb-input", name: "name", required: true, "aria-label": "Name for this voice", placeholder: "Name for this voice", oninput: () => question.replaceChildren() });
  openEditor(holder, { subject: `voice from ${subject}`, fields: [box, question], action: "Save", waiting: "Saving", save }).focus();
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
  const element = button(null, () => void onclick(), { class: "vb-icon vb-round", "data-icon": "play", "aria-label": label, title: label });
  element.pause = sound.onended = () => {
    turn = null;
    sound.pause();
    show();
  };
  return element;
}
