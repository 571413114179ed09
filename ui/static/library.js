// The Library tab: stored takes, saved voices and unsaved clips.

import { api, me } from "./api.js";
import { tell, watch } from "./changes.js";
import { restoreInCompare } from "./compare/compare.js";
import { counted, mayDelete } from "./deleting.js";
import { Widget, button, clock, fill, h, iconButton, notice } from "./dom.js";
import { isBeingEdited, openEditor } from "./editor.js";
import { needingTranscripts } from "./facts.js";
import { stopEverything } from "./floor.js";
import { restoreTake } from "./forms/form.js";
import { redraw } from "./lists.js";
import { clipAudio, listVoices, listenButton, titleOf, voicesChanged, watchVoices } from "./voices.js";
import "./player/player.js";
import { unsavedClips } from "./unsaved-clips.js";

const PAGE = 30;
const MOST_AT_ONCE = 200;
const REFRESH_MS = 4000;
const NO_TRANSCRIPT = needingTranscripts.length
  ? `No transcript, which ${new Intl.ListFormat("en").format(needingTranscripts)} ${needingTranscripts.length > 1 ? "need" : "needs"}.`
  : "No transcript.";
const UNFINISHED = { running: "being made", damaged: "damaged: play it, then Resume" };
const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

class Library extends Widget {
  build() {
    const searchAnew = () => {
      this.wanted = PAGE;
      this.shown();
    };
    Object.assign(this, { wanted: PAGE, found: [] });
    this.search = h("input", { type: "search", class: "vb-input", maxlength: 200, "aria-label": "Search", placeholder: "Search takes and voices", oninput: searchAnew });
    this.starred = h("input", { type: "checkbox", onchange: searchAnew });
    this.notice = notice();
    this.player = h("vb-player");
    this.playerRow = h("li", { class: "vb-playing", hidden: true, onswitch: () => this.drawTakes() }, this.player);
    this.takes = h("ul", { class: "vb-list", "aria-label": "Takes" }, this.playerRow);
    this.more = button("Show older takes", () => this.loadTakes(PAGE), { hidden: true });
    this.voices = h("ul", { class: "vb-list", "aria-label": "Voices" });
    this.unsaved = unsavedClips();
    fill(this,
      h("div", { class: "vb-row vb-nowrap" }, this.search, h("label", { class: "vb-chip" }, this.starred, "Starred"), button("Stop", stopEverything)),
      this.notice,
      h("div", { class: "vb-split" },
        h("section", {}, h("h2", {}, "Takes"), this.takes, this.more),
        h("section", {}, h("h2", {}, "Voices"), this.voices, this.unsaved.element)));
    const refresh = () => this.visible && !document.hidden && this.load();
    watchVoices(refresh);
    watch("takes", refresh);
    setInterval(refresh, REFRESH_MS);
  }

  async shown() {
    await this.load();
    this.leftFrom?.scrollIntoView({ block: "center" });
    this.leftFrom = null;
  }

  load() {
    return Promise.all([this.loadTakes(), this.loadVoices(), this.fetched(() => this.unsaved.load(this.search.value))]);
  }

  attempt(work) {
    return this.notice.during("", work);
  }

  /** A list that cannot be loaded says so until it can, and leaves any other message alone. */
  async fetched(work) {
    try {
      const found = await work();
      if (this.notice.said === this.unreachable) this.notice.say("");
      return found;
    } catch (error) {
      this.notice.say((this.unreachable = error.message), "error");
    }
  }

  async loadTakes(more = 0) {
    const turn = (this.turn = Symbol());
    const wanted = (this.wanted += more);
    const takes = await this.fetched(async () => {
      const all = [];
      for (let asked = 0; all.length === asked && asked < wanted; asked += MOST_AT_ONCE) {
        const limit = Math.min(MOST_AT_ONCE, wanted - asked);
        const query = new URLSearchParams({ search: this.search.value, starred: this.starred.checked, limit, ...(asked && { before: all.at(-1).created_at }) });
        all.push(...await api(`api/takes?${query}`));
      }
      return all;
    });
    if (!takes || turn !== this.turn) return;
    this.found = takes;
    this.more.hidden = takes.length < wanted;
    this.drawTakes();
  }

  /** The player stands under its take's row, so that playing one never moves the list. */
  drawTakes() {
    const nothing = this.search.value || this.starred.checked ? "No take matches." : "Nothing yet. Whatever you speak on a model's tab is kept here.";
    const rows = this.found.length ? [...this.found] : [h("li", { class: "vb-muted" }, nothing)];
    this.playerRow.hidden = this.player.isEmpty;
    rows.splice(this.player.isEmpty ? rows.length : this.found.findIndex(({ id }) => id === this.player.takeId) + 1, 0, this.playerRow);
    redraw(this.takes, rows, (take) => this.takeRow(take));
  }

  takeRow(take) {
    const path = `api/takes/${take.id}`;
    const star = iconButton("star", "Star", () => this.attempt(async () => {
      const starred = star.ariaPressed !== "true";
      await api(`${path}/starred`, { method: "PUT", json: { starred } });
      star.ariaPressed = starred;
      tell("takes");
    }), { "aria-pressed": String(take.starred) });
    const restore = () => this.attempt(async () => {
      await (take.model === "outside" ? restoreInCompare : restoreTake)(await api(path));
      this.leftFrom = row;
    });
    const remove = () => this.attempt(async () => {
      const quoted = `“${take.opening.slice(0, 60)}${take.opening.length > 60 ? "…" : ""}”`;
      if (!(await mayDelete("Delete this take?", `${quoted} goes, with its sound and every version of its segments.`))) return;
      await api(path, { method: "DELETE" });
      tell("takes", { deleted: take.id });
    });
    const facts = [take.title, ...take.voices, clock(Math.round(take.duration_s)), when.format(take.created_at * 1000)];
    const row = h("li", { "data-take": take.id },
      iconButton("play", "Play this take", () => this.player.open(take), { class: "vb-icon vb-round" }),
      h("div", { class: "vb-words" },
        h("p", { dir: "auto" }, take.name && h("strong", {}, `${take.name} · `), take.opening),
        h("small", {}, facts.join(" · "), take.status !== "finished" && h("span", { class: "vb-doubt" }, ` · ${UNFINISHED[take.status] ?? "incomplete"}`))),
      star,
      iconButton("sliders", "Restore its settings", restore),
      iconButton("trash", "Delete this take", remove));
    return row;
  }

  async loadVoices() {
    const [voices, person] = await Promise.all([this.fetched(listVoices), me()]);
    if (!voices) return;
    const words = this.search.value.toLowerCase().split(/\s+/);
    const found = voices.filter(({ name, transcript }) => words.every((word) => `${name} ${transcript}`.toLowerCase().includes(word)));
    redraw(this.voices, found.length ? found : [h("li", { class: "vb-muted" }, "No voice matches.")], (voice) => this.voiceRow(voice, person));
  }

  voiceRow(voice, person) {
    const path = `api/voices/${voice.id}`;
    const problem = notice();
    const patch = (json) => api(path, { method: "PATCH", json }).then(voicesChanged);
    const change = (json) => problem.during("", () => patch(json).then(() => true));
    const remove = () => problem.during("", async () => {
      const { takes } = await api(`${path}/uses`);
      const used = takes ? ` The ${counted(takes, "take")} made with it will still play, but cannot be resumed or remade.` : " No take of yours uses it.";
      if (!(await mayDelete(`Delete the voice “${voice.name}”?`, `Its clip and its transcript go. So do its unsaved stretches, and its recording if no other voice was cut from that.${used}${voice.shared ? " Visitors lose it too." : ""}`))) return;
      await api(path, { method: "DELETE" });
      voicesChanged();
    });
    const subject = `voice ${voice.id}`;
    const edit = () => openEditor(about, {
      subject, action: "Save", waiting: "Saving", save: patch, onclose: () => fill(about, shown),
      fields: [
        h("input", { class: "vb-input", name: "name", required: true, value: voice.name, "aria-label": `Name of ${voice.name}` }),
        h("textarea", { class: "vb-input", name: "transcript", rows: 3, "aria-label": `Transcript of ${voice.name}` }, voice.transcript)],
    });
    const shown = [h("p", { dir: "auto" }, voice.mine ? voice.name : titleOf(voice)), h("small", { dir: "auto" }, voice.transcript || NO_TRANSCRIPT)];
    const about = h("div", {}, shown);
    if (isBeingEdited(subject)) edit();
    const share = h("input", { type: "checkbox", checked: voice.shared, onchange: async () => (await change({ shared: share.checked })) || (share.checked = voice.shared) });
    return h("li", {},
      listenButton(`Play ${voice.name}`, () => clipAudio(voice.id), (message) => problem.say(message, "error")),
      h("div", { class: "vb-words" }, about, problem),
      voice.mine && person.owner && person.public && h("label", { class: "vb-chip", title: "Let visitors use this voice" }, share, "Shared"),
      voice.mine && iconButton("pencil", `Rename or edit ${voice.name}`, () => about.querySelector("form") || edit().focus()),
      voice.mine && iconButton("trash", `Delete ${voice.name}`, remove));
  }
}

customElements.define("vb-library", Library);
