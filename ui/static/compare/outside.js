// The voice and settings of an outside server's row. It has no tab to copy them from.

import { fill, h } from "../dom.js";

/** @typedef {{voice: string, lines: string}} Typed */

let listsMade = 0;

/**
 * What would have been typed to make a take.
 * @param {{settings: Record<string, unknown>, heard_seed: number | null}} take
 * @param {{id: string, name: string}[]} savedVoices
 * @returns {Typed}
 */
export function typedFor({ settings: { voice, ...settings }, heard_seed: seed }, savedVoices) {
  const saved = savedVoices.find(({ id }) => id === settings.ref_audio);
  /** @type {Record<string, unknown>} */
  const given = { ...settings, seed };
  const lines = Object.entries(given)
    .filter(([name, value]) => value !== null && !(saved && ["ref_audio", "ref_text"].includes(name)))
    .map(
      ([name, value]) => `${name}=${typeof value === "string" ? value.replace(/\s+/g, " ") : JSON.stringify(value)}`,
    );
  return { voice: saved?.name ?? String(voice ?? ""), lines: lines.join("\n") };
}

export class OutsideFields {
  constructor() {
    const id = `vb-outside-voices-${++listsMade}`;
    /** @type {HTMLElement} */
    this.offered = h("datalist", { id });
    /** @type {HTMLInputElement} */
    this.voice = h("input", {
      class: "vb-input",
      list: id,
      "aria-label": "Voice name",
      placeholder: "Voice, such as alloy",
      autocomplete: "off",
      spellcheck: "false",
    });
    /** @type {HTMLTextAreaElement} */
    this.lines = h("textarea", {
      class: "vb-input vb-lines",
      rows: 2,
      "aria-label": "Settings, one name=value a line",
      placeholder: "Settings, one a line, such as\nspeed=1.1",
      spellcheck: "false",
    });
  }

  /** @returns {Typed} */
  get typed() {
    return { voice: this.voice.value, lines: this.lines.value };
  }

  set typed({ voice, lines }) {
    this.voice.value = voice;
    this.lines.value = lines;
  }

  /**
   * @param {Element} beside What the voice follows.
   * @param {Element} above What the settings come before.
   */
  show(beside, above) {
    if (this.voice.parentNode) return;
    beside.after(this.voice);
    above.before(this.lines, this.offered);
  }

  hide() {
    for (const element of [this.voice, this.lines, this.offered]) element.remove();
  }

  /** @param {string[]} names */
  offer(names) {
    fill(
      this.offered,
      names.map((value) => h("option", { value })),
    );
  }

  /**
   * Values stay text, and the server gives each its type. Throws at a line that it cannot read.
   * @returns {{settings: Record<string, string>, seed: number | null}}
   */
  read() {
    const voice = this.voice.value.trim();
    const given = new Map(voice ? [["voice", voice]] : []);
    for (const line of this.lines.value.split("\n").filter((each) => each.trim())) {
      const [, name, value] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(line) ?? [];
      if (!name) throw new Error(`Write each setting as name=value. “${line.slice(0, 60)}” is not one.`);
      if (given.has(name)) throw new Error(`The setting “${name}” is given twice. Keep one.`);
      if (value.trim()) given.set(name, value.trim());
    }
    const { seed, ...settings } = Object.fromEntries(given);
    if (seed && !/^\d{1,15}$/.test(seed)) throw new Error("A seed is a whole number of up to 15 digits.");
    return { settings, seed: seed ? Number(seed) : null };
  }
}
