// One segment in "Preview the split": the words that its model is sent, with the changes marked.

import { h } from "../dom.js";

/**
 * @typedef {{ typed: string, sent: string }} Stretch
 * @typedef {object} Segment
 * @property {Stretch[]} stretches
 * @property {string | null} language_name
 * @property {string | null} voice
 * @property {string | null} emotion
 * @property {number} pause_after_ms
 */

/** @param {Stretch} stretch */
function marked({ typed, sent }) {
  if (typed.trim() === sent.trim()) return [sent];
  return [typed.trim() && h("del", {}, typed), sent.trim() && h("ins", {}, sent)].filter(Boolean);
}

/** @param {Segment} segment */
export function previewRow({ stretches, language_name, voice, emotion, pause_after_ms }) {
  const facts = [language_name, voice, emotion, pause_after_ms && `then ${pause_after_ms / 1000} s`];
  const words = h("span", { class: "vb-words", dir: "auto" }, stretches.flatMap(marked));
  return h("li", {}, words, h("small", {}, facts.filter(Boolean).join(" · ")));
}
