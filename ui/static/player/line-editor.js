// The pencil's form: one line's words, voice, emotion and strength.

import { h, option } from "../dom.js";
import { openEditor } from "../editor.js";
import { facts } from "../facts.js";
import { voiceMenu } from "../forms/voice-menu.js";

/**
 * @typedef {object} Line
 * @property {number} position
 * @property {number} key
 * @property {string} text
 * @property {string | null} voice
 * @property {string} emotion_words
 * @property {number | null} strength
 */

/**
 * @param {{ id: string }} take
 * @param {Line} line
 */
export const subjectOf = (take, line) => `line ${take.id} ${line.key} ${line.text.slice(0, 40)}`;

/**
 * @param {HTMLElement} holder
 * @param {{ id: string, model: string }} take
 * @param {Line} line
 * @param {(change: object) => Promise<void>} update
 * @param {() => void} onclose
 */
export function editLine(holder, take, line, update, onclose) {
  const model = facts.models[take.model];
  const labelled = (/** @type {string} */ label, /** @type {HTMLElement | null} */ field) => {
    field?.setAttribute("aria-label", `${label} of segment ${line.position + 1}`);
    return field && h("label", {}, h("small", {}, label), field);
  };
  const list = `vb-emotions-${line.key}`;
  const emotion = { class: "vb-input", name: "emotion", list, maxlength: 280, placeholder: "A name, or a description" };
  const strength = {
    class: "vb-input",
    name: "strength",
    type: "number",
    min: 0,
    max: 1,
    step: "any",
    placeholder: "0 to 1",
  };
  const words = {
    class: "vb-input",
    name: "text",
    rows: 3,
    dir: "auto",
    "aria-label": `Words of segment ${line.position + 1}`,
  };
  const fields = [
    h("textarea", words, line.text),
    h(
      "div",
      { class: "vb-row" },
      labelled("Voice", voiceMenu(model, "voice", line.voice ?? "")),
      model.switches_emotion && labelled("Emotion", h("input", { ...emotion, value: line.emotion_words })),
      model.has_emotion_strength && labelled("Strength", h("input", { ...strength, value: line.strength })),
      h(
        "datalist",
        { id: list },
        facts.emotions.map((/** @type {string} */ name) => option(name, name)),
      ),
    ),
  ];
  /** @param {Record<string, string>} values */
  const save = (values) => {
    const strength = "strength" in values ? values.strength || null : line.strength;
    return update({ voice: line.voice ?? "", ...values, strength, position: line.position });
  };
  return openEditor(holder, {
    subject: subjectOf(take, line),
    fields,
    action: "Update this line",
    waiting: "Updating",
    save,
    onclose,
  });
}
