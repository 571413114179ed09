// A model tab's latest takes, each with what sets it apart, to switch between.

import { api } from "../api.js";
import { tell, watch } from "../changes.js";
import { button, clock, h } from "../dom.js";
import { draft, keepDraft } from "../drafts.js";
import { redraw } from "../lists.js";
import { FormWidget } from "./form.js";

const MOST = 8;
const LISTED = 200;
const QUOTED_CHARS = 48;

/**
 * @typedef {{ id: string, created_at: number, status: string, duration_s: number }} Listed
 * @typedef {object} Made
 * @property {string} title
 * @property {string} text
 * @property {string[]} voices
 * @property {number | null} heard_seed
 * @property {Record<string, unknown>} settings
 * @typedef {Listed & { traits: Record<string, string>, textSum: number, seed: number | null }} Entry
 */

/** @param {string} text */
const checksum = (text) => [...text].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) | 0, 0);

/** @param {string} text */
const shortened = (text) => (text.length > QUOTED_CHARS ? `${text.slice(0, QUOTED_CHARS)}…` : text);

class Recent extends FormWidget {
  /** @type {Entry[]} */
  entries = [];
  list = h("ul", { class: "vb-recent", "aria-label": "Recent takes" });

  get draftName() {
    return `recent:${this.form.name}`;
  }

  build() {
    this.entries = draft(this.draftName) ?? [];
    this.append(h("span", { class: "vb-muted" }, "Recent takes"), this.list);
    this.form.addEventListener("take", (/** @type {CustomEvent} */ { detail }) => this.add(detail));
    this.form.addEventListener("switch", () => this.mark());
    watch("takes", ({ deleted, ended }) => {
      if (deleted) this.keep(this.entries.filter(({ id }) => id !== deleted));
      const isOutdated = ended !== this.form.player.takeId && this.entries.some(({ id }) => id === ended);
      if (isOutdated) this.refetch(String(ended));
    });
    this.draw();
    this.dropDeleted();
  }

  /** @param {string} id */
  async refetch(id) {
    const take = await api(`api/takes/${id}`).catch(() => null);
    if (take) this.add(take);
  }

  /** A take may have expired, or been deleted while the page was closed. */
  async dropDeleted() {
    const { entries } = this;
    /** @type {Listed[] | null} */
    const listed = entries.length ? await api(`api/takes?limit=${LISTED}`).catch(() => null) : null;
    const since = listed?.[LISTED - 1]?.created_at ?? 0;
    for (const { id, created_at } of entries) {
      if (listed && created_at > since && !listed.some((take) => take.id === id)) tell("takes", { deleted: id });
    }
  }

  /** @param {Listed & Made} take */
  add({ id, created_at, status, duration_s, title, text, voices, heard_seed, settings }) {
    if (!duration_s) return;
    const words = Object.entries(this.form.inWords(settings)).map(([name, said]) => [name, shortened(said)]);
    const traits = { title, voice: voices.join(", "), ...Object.fromEntries(words), text: `“${shortened(text)}”` };
    const entry = { id, created_at, status, duration_s, traits, textSum: checksum(text), seed: heard_seed };
    const all = [entry, ...this.entries.filter((other) => other.id !== id)];
    this.keep(all.sort((a, b) => b.created_at - a.created_at).slice(0, MOST));
  }

  /** @param {Entry[]} entries */
  keep(entries) {
    this.entries = entries;
    keepDraft(this.draftName, entries);
    this.draw();
  }

  /** @param {Entry} entry */
  differences(entry) {
    const differs = (/** @type {string} */ name) =>
      this.entries.some((other) =>
        name === "text" ? other.textSum !== entry.textSum : other.traits[name] !== entry.traits[name],
      );
    const apart = Object.entries(entry.traits).filter(([name, words]) => words && differs(name));
    return apart.map(([, words]) => words);
  }

  draw() {
    this.hidden = !this.entries.length;
    const rows = this.entries.map((entry) => ({ ...entry, apart: this.differences(entry) }));
    redraw(this.list, rows, ({ id, status, duration_s, seed, apart, traits }) => {
      const facts = [seed !== null && `seed ${seed}`, clock(duration_s), status !== "finished" && "incomplete"];
      const words = [
        h("span", { class: "vb-words", dir: "auto" }, apart.join(" · ") || traits.voice || traits.text),
        h("small", {}, facts.filter(Boolean).join(" · ")),
      ];
      const play = () => this.form.player.open({ id });
      return h("li", { "data-take": id }, button(words, play, { class: "vb-plain", "data-icon": "play" }));
    });
    this.mark();
  }

  mark() {
    for (const row of this.list.children) {
      row.setAttribute("aria-current", String(row.dataset.take === this.form.player?.takeId));
    }
  }
}

customElements.define("vb-recent", Recent);
