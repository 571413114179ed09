// A model tab's latest takes, each with what sets it apart, to switch between.

import { api } from "../api.js";
import { tell, watch } from "../changes.js";
import { button, clock, h } from "../dom.js";
import { draft, keepDraft } from "../drafts.js";
import { redraw } from "../lists.js";
import { Steady } from "../player/steady.js";
import { FormWidget } from "./form.js";

const MOST = 8;
const LISTED = 200;
const QUOTED_CHARS = 48;
const LEAD_CHARS = 10;
const KEPT_CHARS = 2000;

/**
 * @typedef {{ id: string, created_at: number, status: string, duration_s: number }} Listed
 * @typedef {object} Made
 * @property {string} name
 * @property {string} title
 * @property {boolean} showcase
 * @property {string} text
 * @property {string[]} voices
 * @property {number | null} heard_seed
 * @property {Record<string, unknown>} settings
 * @typedef {Listed & { traits: Record<string, string>, textSum: number, seed: number | null }} Entry
 */

/** @param {string} text */
const checksum = (text) => [...text].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) | 0, 0);

/**
 * The stretch of `text` from just before where it leaves the most alike of the `others`.
 * @param {string} text
 * @param {string[]} others
 */
function excerpt(text, others) {
  const parts = Math.max(0, ...others.filter((other) => other !== text).map((other) => sharedLength(text, other)));
  const start =
    parts < QUOTED_CHARS - LEAD_CHARS
      ? 0
      : Math.max(text.lastIndexOf(" ", parts - LEAD_CHARS) + 1, parts - 2 * LEAD_CHARS);
  return (start ? "…" : "") + text.slice(start, start + QUOTED_CHARS) + (start + QUOTED_CHARS < text.length ? "…" : "");
}

/**
 * @param {string} one
 * @param {string} other
 */
function sharedLength(one, other) {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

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
    this.steady = new Steady(this.list, this.form.root);
    this.list.addEventListener("pointerleave", () => this.form.player.style.removeProperty("min-height"));
    watch("takes", ({ deleted, ended, named }) => {
      if (this.entries.some(({ id }) => id === named)) this.refetch(String(named));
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
  add({ id, created_at, status, duration_s, name, title, text, voices, heard_seed, settings, showcase }) {
    if (!duration_s || showcase) return;
    const traits = {
      name,
      title,
      voice: voices.join(", "),
      ...this.form.inWords(settings),
      text: text.slice(0, KEPT_CHARS),
    };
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
    const apart = Object.keys(entry.traits).filter((name) => entry.traits[name] && (name === "name" || differs(name)));
    return apart.map((name) => this.shortly(entry, name));
  }

  /**
   * @param {Entry} entry
   * @param {string} name
   */
  shortly({ traits }, name) {
    const words = excerpt(
      traits[name],
      this.entries.map((other) => other.traits[name] ?? ""),
    );
    return name === "text" ? `“${words}”` : words;
  }

  draw() {
    this.hidden = !this.entries.length;
    const rows = this.entries.map((entry) => ({
      ...entry,
      apart: this.differences(entry),
      opening: this.shortly(entry, "text"),
    }));
    redraw(this.list, rows, ({ id, status, duration_s, seed, apart, traits, opening }) => {
      const facts = [seed !== null && `seed ${seed}`, clock(duration_s), status !== "finished" && "incomplete"];
      const words = [
        h("span", { class: "vb-words", dir: "auto" }, apart.join(" · ") || traits.voice || opening),
        h("small", {}, facts.filter(Boolean).join(" · ")),
      ];
      const play = () => this.play(id);
      return h("li", { "data-take": id }, button(words, play, { class: "vb-plain", "data-icon": "play" }));
    });
    this.mark();
  }

  /**
   * The player above changes its height, and the row must stay under the pointer.
   * @param {string} id
   */
  play(id) {
    const { player } = this.form;
    this.steady?.hold(this.entries.findIndex((entry) => entry.id === id));
    player.style.minHeight = `${player.offsetHeight}px`;
    player.open({ id });
  }

  mark() {
    for (const row of this.list.children) {
      row.setAttribute("aria-current", String(row.dataset.take === this.form.player?.takeId));
    }
  }
}

customElements.define("vb-recent", Recent);
