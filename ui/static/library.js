// The Library tab: stored takes and saved voices.

import { api, me } from "./api.js";
import { Widget, button, clock, confirmButton, fill, h, iconButton, notice } from "./dom.js";
import { needingTranscripts } from "./facts.js";
import { restoreTake } from "./forms/form.js";
import { clipAudio, listVoices, listenButton, voicesChanged, watchVoices } from "./voices.js";
import "./player/player.js";

const PAGE = 30;
const NO_TRANSCRIPT = needingTranscripts.length
  ? `No transcript, which ${new Intl.ListFormat("en").format(needingTranscripts)} ${needingTranscripts.length > 1 ? "need" : "needs"}.`
  : "No transcript.";
const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

class Library extends Widget {
  build() {
    this.search = h("input", { type: "search", class: "vb-input", maxlength: 200, "aria-label": "Search", placeholder: "Search takes and voices", oninput: () => this.shown() });
    this.starred = h("input", { type: "checkbox", onchange: () => this.loadTakes() });
    this.notice = notice();
    this.player = h("vb-player", { hidden: true, ontake: ({ detail }) => this.refresh(detail) });
    this.takes = h("ul", { class: "vb-list", "aria-label": "Takes" });
    this.more = button("Show older takes", () => this.loadTakes(this.oldest), { hidden: true });
    this.voices = h("ul", { class: "vb-list", "aria-label": "Voices" });
    fill(this,
      h("div", { class: "vb-row vb-nowrap" }, this.search, h("label", { class: "vb-chip" }, this.starred, "Starred")),
      this.notice, this.player,
      h("div", { class: "vb-split" },
        h("section", {}, h("h2", {}, "Takes"), this.takes, this.more),
        h("section", {}, h("h2", {}, "Voices"), this.voices)));
    watchVoices(() => this.loadVoices());
  }

  shown() {
    this.loadTakes();
    this.loadVoices();
  }

  attempt(work) {
    return this.notice.during("", work);
  }

  async loadTakes(before) {
    const turn = (this.turn = Symbol());
    const query = new URLSearchParams({ search: this.search.value, starred: this.starred.checked, limit: PAGE, ...(before && { before }) });
    const takes = await this.attempt(() => api(`api/takes?${query}`));
    if (!takes || turn !== this.turn) return;
    const nothing = this.search.value || this.starred.checked ? "No take matches." : "Nothing yet. Whatever you speak on a model's tab is kept here.";
    const rows = takes.map((take) => this.takeRow(take));
    if (before) this.takes.append(...rows);
    else fill(this.takes, rows.length ? rows : h("li", { class: "vb-muted" }, nothing));
    this.oldest = takes.at(-1)?.created_at;
    this.more.hidden = takes.length < PAGE;
  }

  /** Bring one row up to date, after its take was resumed or remade in the player. */
  refresh({ id, status, duration_s }) {
    const row = [...this.takes.children].find(({ take }) => take?.id === id);
    if (row && (row.take.status !== status || row.take.duration_s !== duration_s)) {
      row.replaceWith(this.takeRow({ ...row.take, status, duration_s }));
    }
  }

  takeRow(take) {
    const path = `api/takes/${take.id}`;
    const play = () => {
      this.player.hidden = false;
      this.player.open(take);
      this.player.scrollIntoView({ block: "nearest", behavior: "smooth" });
    };
    const star = iconButton("star", "Star", () => this.attempt(async () => {
      await api(`${path}/starred`, { method: "PUT", json: { starred: !take.starred } });
      star.ariaPressed = take.starred = !take.starred;
    }), { "aria-pressed": String(take.starred) });
    const remove = () => this.attempt(async () => {
      await api(path, { method: "DELETE" });
      row.remove();
      if (this.player.take?.id !== take.id) return;
      this.player.reset();
      this.player.hidden = true;
    });
    const facts = [take.title, clock(Math.round(take.duration_s)), when.format(take.created_at * 1000)];
    const row = h("li", {},
      iconButton("play", "Play this take", play, { class: "vb-icon vb-round" }),
      h("div", { class: "vb-words" },
        h("p", { dir: "auto" }, take.opening),
        h("small", {}, facts.join(" · "), take.status !== "finished" && h("span", { class: "vb-doubt" }, take.status === "running" ? " · being made" : " · incomplete"))),
      star,
      iconButton("sliders", "Restore its settings", () => this.attempt(async () => restoreTake(await api(path)))),
      confirmButton("Delete this take", remove));
    return Object.assign(row, { take });
  }

  async loadVoices() {
    const [voices, person] = await Promise.all([this.attempt(listVoices), me()]);
    if (!voices) return;
    const words = this.search.value.toLowerCase().split(/\s+/);
    const found = voices.filter(({ name, transcript }) => words.every((word) => `${name} ${transcript}`.toLowerCase().includes(word)));
    fill(this.voices, found.length ? found.map((voice) => this.voiceRow(voice, person)) : h("li", { class: "vb-muted" }, "No voice matches."));
  }

  voiceRow(voice, person) {
    const change = (options) => this.attempt(async () => {
      await api(`api/voices/${voice.id}`, options);
      voicesChanged();
    });
    const edit = () => {
      const box = h("textarea", { class: "vb-input", rows: 3, "aria-label": `Transcript of ${voice.name}` }, voice.transcript);
      fill(transcript, box, button("Save", () => change({ method: "PATCH", json: { transcript: box.value } })));
      box.focus();
    };
    const transcript = h("small", { dir: "auto" }, voice.transcript || NO_TRANSCRIPT, " ",
      voice.mine && button("Edit", edit, { class: "vb-link", "aria-label": `Edit the transcript of ${voice.name}` }));
    const share = h("input", { type: "checkbox", checked: voice.shared, onchange: () => change({ method: "PATCH", json: { shared: share.checked } }) });
    return h("li", {},
      listenButton(`Play ${voice.name}`, () => clipAudio(voice.id), (message) => this.notice.say(message, "error")),
      h("div", { class: "vb-words" }, h("p", {}, voice.name), transcript),
      voice.mine && person.owner && person.public && h("label", { class: "vb-chip", title: "Let visitors use this voice" }, share, "Shared"),
      voice.mine && confirmButton(`Delete ${voice.name}`, () => change({ method: "DELETE" })));
  }
}

customElements.define("vb-library", Library);
