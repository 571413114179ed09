// One system of a comparison: a model with its voice and settings, or a saved take.

import { api } from "../api.js";
import { button, fill, h, iconButton, notice, option } from "../dom.js";
import { openTab } from "../gradio.js";
import { SystemPicker } from "../system-picker.js";
import { readTyped } from "./outside.js";
import { fromTab, homeOf, inWords, voiceOf, withVoice } from "./settings.js";

const SAVED = "";
const QUOTED_CHARS = 90;

const squeezed = (text) => text.replace(/\s+/g, " ").trim();
const when = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeStyle: "short" });

export class System {
  /** `tab` has the `choices`, the `text`, `useText`, `refresh` and `drop`. */
  constructor(tab, model, voice) {
    this.tab = tab;
    this.takes = h("select", { class: "vb-input", "aria-label": "Saved take", onchange: () => this.loadTake() });
    this.open = iconButton("sliders", "Open its tab, to change its settings", () => openTab(homeOf(this.source.value).tab));
    this.about = h("p", { class: "vb-muted", dir: "auto" });
    this.notice = notice();
    this.picker = new SystemPicker(
      { label: "Model", onsource: () => this.sourceChanged(), onvoice: () => this.draw(), onremove: () => tab.drop(this) },
      { fields: [this.takes], buttons: [this.open], below: [this.about, this.notice] });
    this.list(model);
    this.copyTab(voice);
  }

  get source() { return this.picker.source; }
  get model() { return this.picker.model; }
  get hasTab() { return Boolean(this.model) && !this.model.outside; }
  get settings() { return withVoice(this.source.value, this.copied.settings, this.picker.voices.value); }
  get wish() { return this.hasTab ? { settings: this.settings, seed: this.copied.seed } : readTyped(this.typed); }
  get rateHz() { return (this.model ?? this.take)?.rate_hz ?? 0; }
  get typed() { return { voice: this.picker.voice, lines: this.picker.lines.value }; }
  get kept() { return { source: this.source.value, voice: this.picker.voices.value, copied: this.copied, take: this.takes.value, typed: this.typed }; }

  restore({ source, voice, copied, take, typed }) {
    this.copied = copied;
    this.list(source, voice);
    if (this.model?.outside) this.picker.voice = typed?.voice ?? "";
    this.picker.lines.value = typed?.lines ?? "";
    this.takes.value = take;
    this.loadTake();
  }

  /** Offer what there is now, and keep what was chosen. */
  list(source = this.source.value, voice = this.picker.voices.value) {
    const { models, takes } = this.tab.choices;
    this.picker.offerSources(models, source, option(SAVED, "A saved take"));
    const copied = voiceOf(this.copied?.settings ?? {});
    const isListed = (wanted) => this.model?.voices.some(({ value }) => value === wanted);
    this.picker.offerVoices(!isListed(copied) && option("", "Voice from its tab"));
    this.picker.voices.value = [voice, copied].find(isListed) ?? "";
    const offered = this.take && !takes.some(({ id }) => id === this.take.id) ? [{ ...this.take, opening: this.take.text.slice(0, QUOTED_CHARS) }, ...takes] : takes;
    fill(this.takes, option("", takes.length ? "Choose a take" : "No takes yet"),
      offered.map(({ id, title, opening, created_at }) => option(id, `${title} · ${opening} · ${when.format(created_at * 1000)}`)));
    this.takes.value = this.take?.id ?? "";
  }

  sourceChanged() {
    this.notice.say("");
    if (this.model) return this.copyTab();
    this.list();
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
    this.copyTab(sameVoice ? this.picker.voices.value : "");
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
    this.picker.settings.hidden = !model?.outside;
    this.takes.hidden = Boolean(model);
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
    const voice = known?.voices.find(({ value }) => value === voiceOf(settings))?.label.split(",")[0] ?? settings.voice;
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
