// One model tab's form: its values, which of its controls apply, and the order that they make.
// page/form.py describes it.

import { Widget, appears } from "../dom.js";
import { openTab } from "../gradio.js";
import { draft, keepDraft } from "../drafts.js";
import { facts } from "../facts.js";
import { stopEverything } from "../floor.js";
import { UNCHANGED, startingValue, takeOverResets } from "../gradio.js";
import { dropOutdated } from "../notices.js";
import { wakeSpeakers } from "../player/speakers.js";
import { nameOf, noteNames } from "../voices.js";
import { holds, inWords, orderOf, usualOf, valuesFor } from "./settings.js";

const MOST_EARLIER = 5;

class Form extends EventTarget {
  constructor(description) {
    super();
    Object.assign(this, description);
    this.controls = this.fields.filter((field) => "index" in field);
    const kept = draft(`form:${this.name}`) ?? { values: {}, edited: false };
    const start = (field) => ("index" in field ? startingValue(this.name, field.name) : kept.values[field.name]) ?? field.start;
    this.values = Object.fromEntries(this.fields.map((field) => [field.name, start(field)]));
    // The fields that somebody chose, and whether any was changed by hand since the last `replace`.
    Object.assign(this, { touched: new Set(Object.keys(kept.values)), edited: kept.edited, kept: JSON.stringify(kept) });
    this.earlier = draft(`earlier:${this.name}`) ?? [];
    // For each clip's field, the reasons why it cannot be used just now.
    this.holdUps = {};
    this.pending = {};
    this.hiding = document.head.appendChild(document.createElement("style"));
    this.announce();
  }

  get root() { return document.getElementById(`vb-${this.name}`); }
  get player() { return this.root.querySelector("vb-player"); }
  get engineName() { return this.values.model; }
  get model() { return facts.models[this.engines[this.engineName]]; }

  /** Call `listener` now, and whenever a value changes. */
  watch(listener) {
    this.addEventListener("change", listener);
    listener();
  }

  /** Gradio gives the value of every control when one of them changes. */
  changed(values) {
    const changed = this.controls.filter(({ name, index }) => !(name in this.pending) && this.values[name] !== values[index]);
    if (!changed.length) return;
    const changes = Object.fromEntries(changed.map(({ name, index }) => [name, values[index]]));
    const following = this.following(changes);
    Object.assign(this.values, changes);
    this.edit(following, Object.keys(changes));
  }

  /** The controls that go back to a start of their own when these changes switch a mode. */
  following(changes) {
    const moved = this.fields.filter(({ follows }) => follows && changes[follows[0]] in follows[1] && changes[follows[0]] !== this.values[follows[0]]);
    return Object.fromEntries(moved.map((field) => [field.name, usualOf(field, changes)]));
  }

  /** A change that the person made. */
  edit(changes, alsoTouched = []) {
    this.edited = true;
    for (const name of [...Object.keys(changes), ...alsoTouched]) this.touched.add(name);
    this.set({ ...this.following(changes), ...changes });
    this.dispatchEvent(new Event("edit"));
  }

  /** Overwrite what is there, so that `undo` brings back anything that was put there by hand. */
  replace(changes, { isOwnWork = false } = {}) {
    const overwrites = Object.entries(changes).some(([name, value]) => value !== this.values[name]);
    if (this.edited && overwrites) this.keepEarlier([...this.earlier, { ...this.values }]);
    this.edited = isOwnWork || (this.edited && !overwrites);
    for (const name of Object.keys(changes)) this.touched.add(name);
    this.set(changes);
    this.dispatchEvent(new Event("restore"));
  }

  /** What it overwrites in turn goes to the back of the line. */
  undo() {
    const last = this.earlier.at(-1);
    const values = Object.fromEntries(this.fields.map(({ name, start }) => [name, last[name] ?? start]));
    this.keepEarlier([...(this.edited ? [{ ...this.values }] : []), ...this.earlier.slice(0, -1)]);
    this.edited = false;
    this.replace(values, { isOwnWork: true });
  }

  discardEarlier() {
    this.keepEarlier(this.earlier.slice(0, -1));
    this.announce();
  }

  keepEarlier(earlier) {
    this.earlier = earlier.slice(-MOST_EARLIER);
    keepDraft(`earlier:${this.name}`, this.earlier);
  }

  set(changes) {
    Object.assign(this.values, changes);
    Object.assign(this.pending, changes);
    this.announce();
    if (Object.keys(changes).length) appears(() => document.getElementById(`vb-${this.name}-fill`)).then((fill) => fill.click());
  }

  keep() {
    const own = this.fields.filter(({ name, start }) => this.touched.has(name) || this.values[name] !== start);
    const kept = { values: Object.fromEntries(own.map(({ name }) => [name, this.values[name]])), edited: this.edited };
    if (this.kept !== (this.kept = JSON.stringify(kept))) keepDraft(`form:${this.name}`, kept);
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
    this.keep();
    dropOutdated();
    this.dispatchEvent(new Event("change"));
  }

  order() {
    return orderOf(this);
  }

  inWords(settings) {
    return inWords(this, settings);
  }

  /** Set every control from an example or a stored take. */
  restore({ model, text, settings, seed }) {
    this.replace(valuesFor(this, this.asControls(settings), { text, model: model ?? this.engineName, seed: String(seed ?? "") }));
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
      this.player.refusal.say(error.message, "error");
    }
  }

  stop() {
    stopEverything();
  }
}

export const forms = facts.forms.map((description) => new Form(description));
export const form = (name) => forms.find((candidate) => candidate.name === name);
export const visibleForm = () => forms.find((candidate) => candidate.root?.offsetParent);

takeOverResets((formName, fieldName) => {
  const home = form(formName);
  home.edit({ [fieldName]: usualOf(home.fields.find(({ name }) => name === fieldName), home.values) });
});

/** Put a take's text and settings back in its model's tab, and open that. */
export function restoreTake(take) {
  const home = forms.find((candidate) => Object.values(candidate.engines).includes(take.model));
  openTab(home.tab);
  if (take.settings.ref_audio && !nameOf(take.settings.ref_audio)) noteNames([{ id: take.settings.ref_audio, name: take.voices[0] }]);
  home.restore({ ...take, seed: take.heard_seed, model: take.engine in home.engines ? take.engine : take.model });
}

/** A widget that belongs to the form named in its `form` attribute. */
export class FormWidget extends Widget {
  get form() { return form(this.getAttribute("form")); }
}
