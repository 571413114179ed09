// The voices that a [voice] tag can name for a model.

import { h, option } from "../dom.js";
import { listVoices, titleOf } from "../voices.js";

/**
 * @typedef {{ name: string, label: string }} Voice
 * @typedef {{ clones: boolean, voices: Voice[] }} Model
 */

/**
 * @param {Model} model
 * @returns {Promise<Voice[]>}
 */
export async function voicesFor({ clones, voices }) {
  /** @type {Array<{ id: string, name: string, example: boolean, shared: boolean }>} */
  const saved = clones ? await listVoices().catch(() => []) : [];
  return [...saved.map((voice) => ({ name: voice.example ? voice.id : voice.name, label: titleOf(voice) })), ...voices];
}

/**
 * None for a model with one voice.
 * @param {Model} model
 * @param {string} name
 * @param {string} value
 */
export function voiceMenu(model, name, value) {
  if (!model.clones && !model.voices.length) return null;
  /** @type {HTMLSelectElement} */
  const menu = h("select", { class: "vb-input", name }, option("", "The take's own"), value && option(value, value));
  menu.value = value;
  voicesFor(model).then((voices) => {
    const chosen = menu.value;
    for (const voice of voices) {
      [...menu.options].find((each) => each.value === voice.name)?.remove();
      menu.append(option(voice.name, voice.label));
    }
    menu.value = chosen;
  });
  return menu;
}
