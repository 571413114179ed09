// One model tab's form: its values, which of its controls apply, and the order that they make.
// ui/form.py describes it.

import { Widget, appears, openTab } from "../dom.js";
import { facts } from "../facts.js";
import { UNCHANGED } from "../gradio.js";
import { wakeSpeakers } from "../player/speakers.js";

const isBlank = (value) => value == null || String(value).trim() === "";
const holds = (when, values) => Object.entries(when).every(([name, any]) => any.includes(values[name]));

class Form extends EventTarget {
  constructor(description) {
    super();
    Object.assign(this, description);
    this.controls = this.fields.filter((field) => "index" in field);
    this.values = Object.fromEntries(this.fields.map((field) => [field.name, field.start]));
    this.pending = {};
    this.hiding = document.head.appendChild(document.createElement("style"));
    this.announce();
  }

  get root() { return document.getElementById(`vb-${this.name}`); }
  get player() { return this.root.querySelector("vb-player"); }
  get engineName() { return this.values.model ?? this.engine; }
  get model() { return facts.models[this.engines[this.engineName]]; }

  /** Call `listener` now, and whenever a value changes. */
  watch(listener) {
    this.addEventListener("change", listener);
    listener();
  }

  /** Gradio gives the value of every control when one of them changes. */
  changed(values) {
    const before = { ...this.values };
    for (const { name, index } of this.controls) {
      if (!(name in this.pending)) this.values[name] = values[index];
    }
    for (const { name, follows } of this.fields) {
      const [leader, starts] = follows ?? [];
      const mode = this.values[leader];
      if (follows && mode !== before[leader] && mode in starts) this.set({ [name]: starts[mode] });
    }
    this.announce();
  }

  set(changes) {
    Object.assign(this.values, changes);
    Object.assign(this.pending, changes);
    this.announce();
    appears(() => document.getElementById(`vb-${this.name}-fill`)).then((fill) => fill.click());
  }

  /** Gradio asks for this when `set` presses its hidden button. */
  pendingUpdates() {
    const updates = this.controls.map(({ name }) =>
      name in this.pending ? this.pending[name] : UNCHANGED);
    this.pending = {};
    return updates;
  }

  announce() {
    const hidden = this.sections.flatMap((when, place) =>
      holds(when, this.values) ? [] : `.vb-${this.name}-${place} { display: none !important; }`).join("");
    if (this.hiding.textContent !== hidden) this.hiding.textContent = hidden;
    this.dispatchEvent(new Event("change"));
  }

  /** What the form asks for as it stands. Throws if something that it needs is missing. */
  order() {
    const settings = {};
    for (const field of this.fields.filter((f) => f.setting && holds(f.when, this.values))) {
      const value = this.values[field.name];
      if (field.clip && !value) throw new Error(`“${field.clip}” is not ready. Add a clip, or wait for it.`);
      if ("place" in field) (settings[field.setting] ??= [])[field.place] = value;
      else if (!isBlank(value) && value !== field.usual) settings[field.setting] = value;
    }
    const seed = isBlank(this.values.seed) ? null : String(this.values.seed).trim();
    if (seed && !/^\d+$/.test(seed)) throw new Error("A seed is a whole number, such as 42. Or leave it empty.");
    return { model: this.engineName, text: this.values.text, settings, seed: seed && Number(seed) };
  }

  /** Set every control from an example or a stored take. */
  restore({ model, text, settings, seed }) {
    const given = this.asControls(settings);
    const values = { text, model: model ?? this.engineName, seed: String(seed ?? "") };
    for (const field of this.fields.filter((f) => f.modes)) values[field.name] = this.modeFor(field, given);
    for (const field of this.fields.filter((f) => f.setting && holds(f.when, values))) {
      const value = "place" in field ? given[field.setting]?.[field.place] : given[field.setting];
      const usual = field.follows?.[1][values[field.follows[0]]] ?? field.start;
      const isWords = typeof field.start === "string" && field.name !== "voice" && !field.clip && !field.usual;
      values[field.name] = value == null ? (isWords ? "" : usual) : like(field.start, value);
    }
    this.set(values);
    this.dispatchEvent(new Event("restore"));
  }

  /** The mode whose controls cover most of the settings, and of those, the simplest. */
  modeFor({ name, modes }, settings) {
    const score = (mode) => {
      const used = new Set(this.fields.filter((f) => f.when[name]?.includes(mode)).map((f) => f.setting));
      return 100 * Object.keys(settings).filter((setting) => used.has(setting)).length - used.size;
    };
    return modes.reduce((best, mode) => (score(mode) > score(best) ? mode : best));
  }

  /** A model's own script may replace this, where a setting can be given in several ways. */
  asControls(settings) {
    return settings;
  }

  expectSpeech(clickedAt) {
    this.clickedAt = clickedAt;
    wakeSpeakers(this.model.rate_hz);
  }

  speakClicked(values) {
    this.changed(values);
    this.speak();
  }

  speak(changes = {}) {
    const clickedAt = this.clickedAt ?? performance.now();
    this.clickedAt = null;
    try {
      const order = { ...this.order(), ...changes };
      this.player.speak(order, this.model.rate_hz, clickedAt);
    } catch (error) {
      this.player.notice.say(error.message, "error");
    }
  }

  stop() {
    this.player.stop();
  }
}

/** `value` as the type of `model`. The command line stores every setting as text. */
function like(model, value) {
  if (typeof model === "number") return Number(value);
  if (typeof model === "boolean") return /^(true|t|yes|y|on|1)$/i.test(value);
  return value;
}

export const forms = facts.forms.map((description) => new Form(description));
export const form = (name) => forms.find((candidate) => candidate.name === name);
export const visibleForm = () => forms.find((candidate) => candidate.root?.offsetParent);

/** Put a take's text and settings back in its model's tab, and open that. */
export function restoreTake(take) {
  const home = forms.find((candidate) => Object.values(candidate.engines).includes(take.model));
  openTab(home.tab);
  home.restore({ ...take, model: take.engine in home.engines ? take.engine : take.model });
}

/** A widget that belongs to the form named in its `form` attribute. */
export class FormWidget extends Widget {
  get form() { return form(this.getAttribute("form")); }
}
