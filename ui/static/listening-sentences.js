// The sentences of the form for a listening test.

import { api } from "./api.js";
import { button, fileButton, h } from "./dom.js";

/**
 * @typedef {object} Kept
 * @property {string} text
 * @property {string[]} ours Lines that Voicebooth wrote into the box, besides those of its sets.
 * @property {boolean} vouched Whether the owner has said that their own clips say those lines.
 */

/** @param {string} word */
export const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

/**
 * A text as one line of the box. Quotes keep a bar from being read as the end of an id.
 * @param {string} text
 */
function asLine(text) {
  const line = text.replace(/\s+/g, " ").trim();
  return /\||^"/.test(line) ? `"${line.replaceAll('"', '""')}"` : line;
}

/**
 * One sentence cannot give a verdict, so a comparison's text is joined by a set in its language.
 * @param {Record<string, string[]>} sets
 * @param {string[]} texts
 * @returns {Kept}
 */
export function suggestedSentences(sets, texts) {
  const ours = texts.map(asLine);
  const companions = /\p{Script=Han}/u.test(texts.join("")) ? sets.chinese : sets.everyday;
  return { text: [...new Set([...ours, ...companions])].join("\n"), ours, vouched: false };
}

export class SentencesField {
  /**
   * @param {Record<string, string[]>} sets
   * @param {Kept} kept
   * @param {{during: (text: string, work: () => Promise<void>) => Promise<void>}} status
   * @param {() => void} onChanged Is called when the box changes without being typed in.
   */
  constructor(sets, kept, status, onChanged) {
    this.ours = kept.ours;
    this.suggested = new Set([...kept.ours, ...Object.values(sets).flat()]);
    this.onChanged = onChanged;
    this.box = h("textarea", { class: "vb-input", rows: 6, dir: "auto", "aria-label": "Sentences, one a line" });
    this.box.value = kept.text;
    this.vouch = h("input", { type: "checkbox", checked: kept.vouched });
    this.query = h(
      "div",
      { class: "vb-stack" },
      h(
        "p",
        { class: "vb-notice", "data-tone": "warning" },
        "Voicebooth filled in these sentences. Listeners will read them while they hear the clips in your zip.",
      ),
      h(
        "div",
        { class: "vb-row" },
        button("Empty the box", () => this.write("")),
        h("label", { class: "vb-chip" }, this.vouch, "My clips say these sentences"),
      ),
    );
    this.element = h(
      "fieldset",
      {},
      h("legend", { class: "vb-label" }, "Sentences"),
      h(
        "div",
        { class: "vb-row" },
        Object.entries(sets).map(([name, lines]) =>
          button(capitalised(name), () => this.write(lines.join("\n")), { class: "vb-chip" }),
        ),
        fileButton("Upload sentences", { accept: ".txt,.csv,.tsv" }, (/** @type {File} */ file) =>
          status.during(`Reading ${file.name}`, () => this.upload(file)),
        ),
      ),
      this.box,
      h(
        "p",
        { class: "vb-muted" },
        "One a line; they are numbered 01, 02 and so on. To match other file names, write name|sentence. ",
        "With only zips, this can be empty.",
      ),
      this.query,
    );
  }

  /** @param {string} text */
  write(text) {
    this.box.value = text;
    this.vouch.checked = false;
    this.onChanged();
  }

  /** @param {File} file */
  async upload(file) {
    /** @type {{id: string, text: string}[]} */
    const items = await api("api/listening/sentences", { method: "POST", body: file });
    this.write(items.map(({ id, text }) => `${id}|${asLine(text)}`).join("\n"));
  }

  /** @param {boolean} hasOwnClips Whether a zip is to say these sentences. */
  draw(hasOwnClips) {
    const isOurs = (/** @type {string} */ line) => this.suggested.has(line.trim());
    this.query.hidden = !(hasOwnClips && this.box.value.split("\n").some(isOurs));
  }

  /** @returns {Kept} */
  kept() {
    return { text: this.box.value, ours: this.ours, vouched: this.vouch.checked };
  }

  /** The sentences' part of a plan. */
  read() {
    if (!this.query.hidden && !this.vouch.checked) {
      throw new Error("Do your clips say the sentences in the box? Say so, or write in their own, or empty the box.");
    }
    return { sentences: this.box.value };
  }
}
