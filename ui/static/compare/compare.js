// The Compare tab: one text, the systems that are to say it, and what they made of it.

import { api, me } from "../api.js";
import { Widget, button, fill, h, notice } from "../dom.js";
import { openTab } from "../gradio.js";
import { draft, keepDraft } from "../drafts.js";
import { stopEverything, whenStopped } from "../floor.js";
import { wakeSpeakers } from "../player/speakers.js";
import { listVoices } from "../voices.js";
import { typedFor } from "./outside.js";
import { Results } from "./results.js";
import { Run } from "./run.js";
import { distinctNames } from "./settings.js";
import { Spoken } from "./spoken.js";
import { System } from "./system.js";

const EXAMPLE = "The ferry leaves at a quarter past six. Shall we walk down to the harbour, or wait here for the rain to stop?";
const TAKES_OFFERED = 200;

const isTyping = (target) => target.matches?.("textarea, select, input:not([type=checkbox], [type=radio])");

/** What can speak here, the most unlike first: each model, and then each one's other voices. */
function suggestions({ models, voices: saved }) {
  const isOwn = ({ value }) => !saved.some(({ id }) => id === value);
  const able = models.filter((model) => model.can_speak);
  const offered = able.length ? able : models;
  return [
    ...offered.map(({ name }) => [name]),
    ...offered.filter(({ outside }) => !outside).flatMap(({ name, voices }) => voices.filter(isOwn).slice(1).map(({ value }) => [name, value])),
  ];
}

let toRestore = null;

/** An outside server has no tab, so its take's text and settings come here. */
export async function restoreInCompare(take) {
  const { models } = await api("api/compare/choices");
  if (!models.some(({ name, outside }) => outside && name === take.engine)) {
    throw new Error(`The outside server ${take.engine} is not attached now. Start Voicebooth with --engine ${take.engine}=URL.`);
  }
  toRestore = take;
  openTab("Compare");
}

class Compare extends Widget {
  get text() { return this.box.value; }

  build() {
    this.systems = [];
    this.box = h("textarea", { class: "vb-input", id: "vb-compare-text", rows: 4, dir: "auto", oninput: () => this.draw() }, draft("compare")?.text ?? EXAMPLE);
    for (const type of ["input", "change", "click"]) this.addEventListener(type, () => this.keep());
    this.undo = h("div", { class: "vb-row" });
    this.count = h("span", { class: "vb-muted" });
    this.start = button("Compare", () => this.compare(), { class: "vb-button vb-primary" });
    this.halt = button("Stop", stopEverything);
    this.blind = h("input", { type: "checkbox", onchange: () => (this.blind.checked ? this.results.arrange(true) : this.results.reveal()) });
    this.list = h("ul", { class: "vb-list vb-systems", "aria-label": "Systems" });
    this.more = button("Add a system", () => this.add().source.focus());
    this.notice = notice();
    fill(this, this.notice);
    addEventListener("keydown", (event) => this.results && this.offsetParent && this.pressed(event));
    whenStopped(() => this.run?.stop());
  }

  shown() {
    if (!this.results) this.notice.say("Loading the models", "busy");
    this.refresh();
  }

  /** Engines, voices, takes and the other tabs' settings all change while we are out of view. */
  async refresh() {
    try {
      const [choices, voices, takes, person] = await Promise.all([api("api/compare/choices"), listVoices(), api(`api/takes?limit=${TAKES_OFFERED}`), me()]);
      this.choices = { ...choices, voices, takes: takes.filter(({ status }) => status === "finished") };
      if (!this.results) this.layOut(person);
      this.spoken.offer(choices.spoken);
      for (const system of this.systems) system.list();
      if (toRestore) this.restore(toRestore);
      this.draw();
    } catch (error) {
      this.notice.say(error.message, "error");
    }
  }

  layOut({ owner }) {
    this.results = new Results({ onpick: () => (this.blind.checked = false), makeTest: owner && ((comparison) => this.makeTest(comparison)) });
    this.spoken = new Spoken(this.results, this.blind);
    const isOffered = ({ source }) => !source || this.choices.models.some(({ name }) => name === source);
    for (const kept of draft("compare")?.systems.filter(isOffered) ?? []) this.add().restore(kept);
    while (this.systems.length < this.choices.fewest_systems) this.add();
    this.notice.say("");
    fill(this,
      this.spoken.element,
      h("div", { class: "vb-setup" },
        h("section", {},
          h("div", { class: "vb-row vb-caption" }, h("label", { class: "vb-label", for: this.box.id }, "Text"), this.count),
          this.box, this.undo,
          h("div", { class: "vb-row vb-go" }, this.start, this.halt, h("label", { class: "vb-chip" }, this.blind, "Hide names")),
          this.notice),
        h("section", {}, h("div", { class: "vb-row vb-caption" }, h("h2", { class: "vb-label" }, "Systems"), this.more), this.list)),
      this.results.element);
  }

  add() {
    const offered = suggestions(this.choices);
    const system = new System(this, ...offered[this.systems.length % offered.length]);
    this.systems.push(system);
    this.list.append(system.picker.element);
    this.draw();
    return system;
  }

  /** It takes a new row, or the last one if there is no room. */
  restore(take) {
    toRestore = null;
    const system = this.systems.length < this.choices.most_systems ? this.add() : this.systems.at(-1);
    system.restore({ source: take.engine, copied: { settings: {}, seed: null }, take: "", typed: typedFor(take, this.choices.voices) });
    this.useText(take.text);
    this.keep();
  }

  keep() {
    if (this.results) keepDraft("compare", { text: this.text, systems: this.systems.map((system) => system.kept) });
  }

  drop(system) {
    this.systems = this.systems.filter((other) => other !== system);
    system.picker.element.remove();
    this.draw();
    this.more.focus();
  }

  /** Undo swaps the two texts, so neither is lost. */
  useText(text) {
    const replaced = this.text;
    fill(this.undo, button("Undo", () => this.useText(replaced), { class: "vb-link" }));
    this.box.value = text;
    this.draw();
    this.start.focus();
  }

  draw() {
    const { systems, choices, text } = this;
    fill(this.count, `${text.length} / ${choices.max_text_chars}`);
    this.count.classList.toggle("vb-doubt", text.length > choices.max_text_chars);
    this.start.disabled = this.list.inert = Boolean(this.run);
    this.more.disabled = Boolean(this.run) || systems.length >= choices.most_systems;
    for (const system of systems) {
      system.picker.remove.disabled = systems.length <= choices.fewest_systems;
      system.draw();
    }
  }

  pressed(event) {
    const { key, code, target, ctrlKey, metaKey, altKey, repeat } = event;
    if (key === "Enter" && (ctrlKey || metaKey)) {
      event.preventDefault();
      return this.compare();
    }
    if (ctrlKey || metaKey || altKey || repeat || isTyping(target)) return;
    // By its place too, since some layouts need Shift for a digit.
    const digit = /^[1-9]$/.exec(key)?.[0] ?? /^Digit([1-9])$/.exec(code)?.[1];
    if (digit) this.results.play(digit - 1);
    if (key === " " && target.matches(".vb-strip")) {
      event.preventDefault();
      this.results.playOrPause();
    }
  }

  /** Throws if something is missing. */
  entries() {
    const { text, choices } = this;
    const entries = this.systems.map((system) => system.read(text));
    if (entries.some(({ order }) => order)) {
      if (!text.trim()) throw new Error("Type a text for the systems to say.");
      if (text.length > choices.max_text_chars) {
        throw new Error(`This text has ${text.length} characters, and a comparison holds ${choices.max_text_chars}. Shorten it to a sentence or two.`);
      }
    }
    const names = distinctNames(entries, choices.max_name_chars);
    return entries.map((entry, place) => ({ ...entry, name: names[place] }));
  }

  async compare() {
    const rateHz = Math.max(...this.systems.map((system) => system.rateHz));
    if (rateHz) wakeSpeakers(rateHz);
    await Promise.all(this.systems.map(({ loading }) => loading));
    if (this.run) return;
    const { text } = this;
    try {
      const run = this.begin(this.entries());
      this.present(text, run.entries, await run.clips());
    } catch (error) {
      this.notice.say(error.message, "error");
    }
    this.run = null;
    this.draw();
  }

  begin(entries) {
    this.run = new Run(entries, (message) => this.notice.say(message, "busy"));
    this.results.stop();
    for (const system of this.systems) system.notice.say("");
    this.halt.focus();
    this.draw();
    return this.run;
  }

  present(text, entries, clips) {
    if (!clips) return this.notice.say("Stopped. Compare again to make the clips that are missing.", "warning");
    const failed = entries.filter(({ name }) => !clips.some((clip) => clip.name === name)).map(({ name }) => name);
    this.notice.say(failed.length ? `No clip from ${failed.join(" or ")}: see why under Systems. Compare again to retry.` : "", clips.length ? "warning" : "error");
    // Saved takes alone may all have another text than the one in the box.
    const said = entries.some(({ otherText }) => !otherText) ? text : clips[0]?.take.text;
    this.spoken.leave();
    this.append(this.results.element);
    this.results.show(clips.length ? { text: said, clips } : null, this.blind.checked);
    if (!clips.length || !this.offsetParent) return;
    this.results.play(0);
    if (isTyping(document.activeElement)) return;
    this.results.toggle.focus({ preventScroll: true });
    this.results.element.scrollIntoView({ block: "nearest" });
  }

  makeTest({ text, clips }) {
    this.results.stop();
    const systems = clips.map(({ name, model, settings, seed, take }) => ({ name, model, settings, seed: take.heard_seed ?? seed }));
    document.dispatchEvent(new CustomEvent("voicebooth:make-test", { detail: { sentences: [text], systems } }));
  }
}

customElements.define("vb-compare", Compare);
