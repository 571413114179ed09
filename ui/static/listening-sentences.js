// The sentences of the form for a listening test.

import { api } from "./api.js";
import { removeButton } from "./deleting.js";
import { button, fileButton, fill, h } from "./dom.js";

const LISTS = ".txt,.csv,.tsv,.lst,.xlsx,.json,.jsonl,.srt,.vtt,.zip";

/**
 * @typedef {{name: string | true, about: string, references: string[]}} List A list that the box cannot hold.
 *
 * @typedef {object} Kept
 * @property {string} text
 * @property {List | null} [list] It stands in for the text.
 * @property {string[]} [notes] What in the uploaded file is not used.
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
   * @param {{sets: Record<string, string[]>, max_zip_mb: number}} choices
   * @param {Kept} kept
   * @param {{during: (text: string, work: () => Promise<void>) => Promise<void>}} status
   * @param {() => void} onChanged Is called when the box changes without being typed in.
   */
  constructor({ sets, max_zip_mb }, kept, status, onChanged) {
    this.mostMb = max_zip_mb;
    this.ours = kept.ours;
    this.suggested = new Set([...kept.ours, ...Object.values(sets).flat()]);
    this.list = kept.list ?? null;
    this.notes = kept.notes ?? [];
    this.onChanged = onChanged;
    this.listed = h("div", { class: "vb-stack" });
    this.hint = h(
      "p",
      { class: "vb-muted" },
      "One a line; they are numbered 01, 02 and so on. To match other file names, write name|sentence. ",
      "With only zips, this can be empty.",
    );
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
        fileButton("Upload sentences", { accept: LISTS }, (/** @type {File} */ file) =>
          status.during(`Reading ${file.name}`, () => this.upload(file)),
        ),
      ),
      this.box,
      this.listed,
      this.hint,
      this.query,
    );
    this.drawList();
  }

  /**
   * @param {string} text
   * @param {string[]} notes
   */
  write(text, notes = []) {
    this.box.value = text;
    this.vouch.checked = false;
    this.useList(null, notes);
  }

  /**
   * The box keeps its text meanwhile, for when the list is removed.
   * @param {List | null} list
   * @param {string[]} notes
   */
  useList(list, notes = []) {
    Object.assign(this, { list, notes });
    this.drawList();
    this.onChanged();
  }

  drawList() {
    this.box.hidden = this.hint.hidden = Boolean(this.list);
    fill(
      this.listed,
      this.list &&
        h(
          "div",
          { class: "vb-row vb-nowrap vb-listed" },
          h("span", { class: "vb-words" }, this.list.about),
          removeButton("Remove this list", () => this.useList(null)),
        ),
      this.notes.map((note) => h("p", { class: "vb-notice", "data-tone": "warning" }, note)),
    );
  }

  /** @param {File} file */
  async upload(file) {
    if (file.size > this.mostMb * 2 ** 20) throw new Error(`A zip may be up to ${this.mostMb} MB.`);
    const path = `api/listening/lists?${new URLSearchParams({ name: file.name })}`;
    const { text, kept, notes } = await api(path, { method: "POST", body: file });
    if (kept) this.useList(kept, notes);
    else this.write(text, notes);
  }

  /** @param {boolean} hasOwnClips Whether a zip is to say these sentences. */
  draw(hasOwnClips) {
    const isOurs = (/** @type {string} */ line) => this.suggested.has(line.trim());
    this.query.hidden = !(hasOwnClips && !this.list && this.box.value.split("\n").some(isOurs));
  }

  /** @returns {Kept} */
  kept() {
    return { text: this.box.value, list: this.list, notes: this.notes, ours: this.ours, vouched: this.vouch.checked };
  }

  /** The sentences' part of a plan. */
  read() {
    if (this.list) return { list: this.list.name };
    if (!this.query.hidden && !this.vouch.checked) {
      throw new Error("Do your clips say the sentences in the box? Say so, or write in their own, or empty the box.");
    }
    return { sentences: this.box.value };
  }
}
