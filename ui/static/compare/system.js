// One system of a comparison: a model with its voice and settings, or a saved take.

import { api } from "../api.js";
import { removeButton } from "../deleting.js";
import { button, fill, h, iconButton, notice, openTab } from "../dom.js";
import { option } from "../listening-systems.js";
import { OutsideFields } from "./outside.js";
import { fromTab, homeOf, inWords, voiceOf, withVoice } from "./settings.js";

const SAVED = "";
const QUOTED_CHARS = 90;

const squeezed = (text) => text.replace(/\s+/g, " ").trim();
const when = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeStyle: "short" });

export class System {
  /** `tab` has the `choices`, the `text`, `useText`, `refresh` and `drop`. */
  constructor(tab, model, voice) {
    this.tab = tab;
    this.source = h("select", { class: "vb-input", "aria-label": "Model", onchange: () => this.sourceChanged() });
    this.voice = h("select", { class: "vb-input", "aria-label": "Voice", onchange: () => this.draw() });
    this.outside = new OutsideFields();
    this.takes = h("select", { class: "vb-input", "aria-label": "Saved take", onchange: () => this.loadTake() });
    this.open = iconButton("sliders", "Open its tab, to change its settings", () => openTab(homeOf(this.source.value).tab));
    this.remove = removeButton("Remove this system", () => tab.drop(this));
    this.about = h("p", { class: "vb-muted", dir: "auto" });
    this.notice = notice();
    this.element = h("li", {},
      h("div", { class: "vb-row vb-nowrap" }, h("div", { class: "vb-row vb-words" }, this.source, this.voice, this.takes), this.open, this.remove),
      this.about, this.notice);
    this.list(model);
    this.copyTab(voice);
  }

  get model() { return this.tab.choices.models.find(({ name }) => name === this.source.value); }
  get hasTab() { return Boolean(this.model) && !this.model.outside; }
  get settings() { return withVoice(this.source.value, this.copied.settings, this.voice.value); }
  get wish() { return this.hasTab ? { settings: this.settings, seed: this.copied.seed } : this.outside.read(); }
  get rateHz() { return (this.model ?? this.take)?.rate_hz ?? 0; }
  get kept() { return { source: this.source.value, voice: this.voice.value, copied: this.copied, take: this.takes.value, typed: this.outside.typed }; }

  restore({ source, voice, copied, take, typed }) {
    if (typed) this.outside.typed = typed;
    this.copied = copied;
    this.list(source, voice);
    this.takes.value = take;
    this.loadTake();
  }

  voicesOf(model) {
    const saved = model?.clones ? this.tab.choices.voices.map(({ id, name }) => ({ value: id, label: name })) : [];
    return [...(model?.voices ?? []), ...saved];
  }

  /** Offer what there is now, and keep what was chosen. */
  list(source = this.source.value, voice = this.voice.value) {
    const { models, takes } = this.tab.choices;
    fill(this.source, models.map(({ name, title, can_speak }) => option(name, can_speak ? title : `${title} (not available)`)), option(SAVED, "A saved take"));
    this.source.value = source;
    const [voices, copied] = [this.voicesOf(this.model), voiceOf(this.copied?.settings ?? {})];
    this.outside.offer(voices.map(({ label }) => label));
    const isListed = (wanted) => voices.some(({ value }) => value === wanted);
    fill(this.voice, !isListed(copied) && option("", "Voice from its tab"), voices.map(({ value, label }) => option(value, label)));
    this.voice.value = [voice, copied].find(isListed) ?? "";
    const offered = this.take && !takes.some(({ id }) => id === this.take.id) ? [{ ...this.take, opening: this.take.text.slice(0, QUOTED_CHARS) }, ...takes] : takes;
    fill(this.takes, option("", takes.length ? "Choose a take" : "No takes yet"),
      offered.map(({ id, title, opening, created_at }) => option(id, `${title} · ${opening} · ${when.format(created_at * 1000)}`)));
    this.takes.value = this.take?.id ?? "";
  }

  sourceChanged() {
    this.notice.say("");
    if (this.model) return this.copyTab();
    this.draw();
    this.tab.refresh();
  }

  /** Settings are copied, not followed, so that one model can meet itself with other settings. */
  copyTab(voice = "") {
    try {
      this.copied = this.hasTab ? fromTab(this.source.value) : { settings: {}, seed: null };
      this.notice.say("");
    } catch (error) {
      this.copied = { settings: {}, seed: null };
      this.notice.say(`Its tab's settings were not copied: ${error.message}`, "warning");
    }
    this.list(this.source.value, voice);
    this.draw();
  }

  tabHasChanged() {
    try {
      return JSON.stringify(fromTab(this.source.value)) !== JSON.stringify(this.copied);
    } catch {
      return false;
    }
  }

  /** A voice that was picked here stays, unless the tab's own has changed. */
  copyTabAgain() {
    const sameVoice = voiceOf(fromTab(this.source.value).settings) === voiceOf(this.copied.settings);
    this.copyTab(sameVoice ? this.voice.value : "");
    this.source.focus();
  }

  async loadTake() {
    const id = this.takes.value;
    this.take = null;
    this.loading = id && this.notice.during("Opening the take", () => api(`api/takes/${id}`));
    const take = await this.loading;
    if (id === this.takes.value) this.take = take || null;
    this.draw();
  }

  /** A warning if this is a saved take of another text than `text`. */
  otherText(text) {
    if (this.model || !this.take || squeezed(this.take.text) === squeezed(text)) return null;
    const said = squeezed(this.take.text);
    return `This take has another text: “${said.slice(0, QUOTED_CHARS)}${said.length > QUOTED_CHARS ? "…" : ""}”`;
  }

  draw() {
    const { model, hasTab, tab } = this;
    this.open.hidden = !hasTab;
    if (model?.outside) this.outside.show(this.source, this.about);
    else this.outside.hide();
    this.takes.hidden = Boolean(model);
    this.voice.hidden = !hasTab || !this.voicesOf(model).length;
    const other = this.otherText(tab.text);
    const link = (label, onclick) => [" ", button(label, onclick, { class: "vb-link" })];
    fill(this.about,
      hasTab && inWords(model.name, { ...this.copied, settings: this.settings }).join(" · "),
      hasTab && this.tabHasChanged() && link(`Use the ${homeOf(model.name).tab} tab's new settings`, () => this.copyTabAgain()),
      other && [h("span", { class: "vb-doubt" }, other), link("Use its text", () => tab.useText(this.take.text))]);
  }

  /** The system as it stands: an `order` to make, or the `takeId` of a saved one. */
  read(text) {
    const { model, take } = this;
    if (!model && !take) throw new Error("Choose a take for each saved take, or remove it.");
    const [name, { settings, seed }] = model ? [model.name, this.wish] : [take.engine, { settings: take.settings, seed: null }];
    const known = this.tab.choices.models.find((candidate) => candidate.name === name);
    const voice = this.voicesOf(known).find(({ value }) => value === voiceOf(settings))?.label.split(",")[0] ?? settings.voice;
    return {
      system: this,
      model: name,
      settings,
      seed: model ? seed : take.seed,
      title: [(model ?? take).title, voice, !model && "saved"].filter(Boolean).join(" · "),
      words: inWords(model?.outside ? "outside" : model?.name ?? take.model, { settings, seed }),
      order: model && { model: name, text, settings, seed },
      takeId: model ? null : take.id,
      otherText: this.otherText(text),
    };
  }
}
