// The row in which a system is picked, in Compare and in the form for a listening test.

import { removeButton } from "./deleting.js";
import { fill, h, option } from "./dom.js";

/** @typedef {{value: string, label: string}} Voice */
/** @typedef {{name: string, title: string, can_speak: boolean, outside: boolean, voices: Voice[], settings: string[]}} Model */

let listsMade = 0;

/**
 * Settings as they are typed, one a line.
 * @param {Record<string, unknown>} settings
 */
export function settingLines(settings) {
  const shown = (/** @type {unknown} */ value) =>
    typeof value === "string" ? value.replace(/\s+/g, " ") : JSON.stringify(value);
  const given = Object.entries(settings).filter(([, value]) => value != null && value !== "");
  return given.map(([name, value]) => `${name}=${shown(value)}`).join("\n");
}

/** A model with its voice and typed settings, or the one other source that the tab has. */
export class SystemPicker {
  /** @type {Model[]} */
  models = [];

  /**
   * The tab's own `fields` follow the voice, its `buttons` end that line, and the rest stands `below`.
   * @param {{label: string, onsource(): void, onvoice(): void, onremove(): void}} hooks
   * @param {{fields: Element[], buttons?: Element[], below: Element[]}} parts
   */
  constructor({ label, onsource, onvoice, onremove }, { fields, buttons = [], below }) {
    const list = `vb-voices-${++listsMade}`;
    const typed = { class: "vb-input", autocomplete: "off", spellcheck: "false" };
    this.source = h("select", { class: "vb-input", "aria-label": label, onchange: onsource });
    this.voices = h("select", { class: "vb-input", "aria-label": "Voice", onchange: onvoice });
    this.voiceNames = h("datalist", { id: list });
    this.typedVoice = h("input", { ...typed, list, "aria-label": "Voice name", oninput: onvoice });
    this.typedVoice.placeholder = "Voice, such as alloy";
    this.lines = h("textarea", { ...typed, rows: 2, "aria-label": "Settings, one name=value a line" });
    this.settings = h("details", {}, h("summary", { class: "vb-muted" }, "Settings"), this.lines);
    this.remove = removeButton("Remove this system", onremove);
    const choices = h("div", { class: "vb-row vb-words" }, this.source, this.voices, fields);
    const top = h("div", { class: "vb-row vb-nowrap" }, choices, buttons, this.remove);
    this.element = h("li", {}, top, this.settings, below, this.voiceNames);
  }

  get model() {
    return this.models.find(({ name }) => name === this.source.value);
  }

  /** An outside server takes voices that it does not list, so its voice is typed. */
  get voice() {
    if (!this.model?.outside) return this.voices.value;
    const typed = this.typedVoice.value.trim();
    return this.model.voices.find(({ label }) => label === typed)?.value ?? typed;
  }

  set voice(voice) {
    if (!this.model?.outside) this.voices.value = voice;
    else this.typedVoice.value = this.model.voices.find(({ value }) => value === voice)?.label ?? voice;
  }

  get voiceLabel() {
    return this.model?.outside ? this.typedVoice.value.trim() : this.voices.selectedOptions[0].text;
  }

  /**
   * @param {Model[]} models
   * @param {string} chosen
   * @param {...(Element | false)} others
   */
  offerSources(models, chosen, ...others) {
    this.models = models;
    const offered = models.map((model) =>
      option(model.name, model.title + (model.can_speak ? "" : " (not available)")),
    );
    fill(this.source, offered, others);
    this.source.value = chosen;
  }

  /**
   * Show the controls of the source that is chosen, with its voices between `first` and `last`.
   * @param {Element | false} first
   * @param {Element | false} [last]
   */
  offerVoices(first, last) {
    const { voices = [], settings = [], outside = false } = this.model ?? {};
    const listed = voices.map(({ value, label }) => option(value, label));
    const names = outside && voices.map(({ label }) => h("option", { value: label }));
    fill(this.voices, first, listed, last);
    fill(this.voiceNames, names);
    this.voices.hidden = !voices.length && !last;
    this.lines.placeholder = `One name=value a line: ${settings.join(", ")}`;
    this.settings.open ||= outside;
    if (outside) this.voices.replaceWith(this.typedVoice);
    else this.typedVoice.replaceWith(this.voices);
  }
}
