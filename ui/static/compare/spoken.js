// The sentences that every model has already said, so that there is something to compare at once.

import { api } from "../api.js";
import { button, fill, h, notice } from "../dom.js";
import { whenStopped } from "../floor.js";

const QUOTED_WORDS = 4;

export class Spoken {
  sentence = "";
  turn = 0;
  stops = 0;
  chips = h("div", { class: "vb-row vb-scrolling", role: "group", "aria-label": "Sentences spoken earlier" });
  quote = h("q");
  notice = notice();

  /**
   * @param {any} results
   * @param {HTMLInputElement} blind
   */
  constructor(results, blind) {
    this.results = results;
    this.blind = blind;
    whenStopped(() => this.stops++);
    const heading = h("h2", { class: "vb-label" }, "Made earlier by each model");
    const playBlind = button("Play blind", () => this.playBlind(), { class: "vb-button vb-primary" });
    const caption = h("div", { class: "vb-row vb-caption" }, heading, playBlind);
    this.element = h("section", { class: "vb-spoken", hidden: true }, caption, this.chips, this.quote, this.notice);
  }

  /** @param {string[]} sentences */
  offer(sentences) {
    this.sentences = sentences;
    this.element.hidden = !sentences.length;
    this.draw();
    if (sentences.length && !this.turn) this.show(sentences[0]);
  }

  /** The results are about to be somebody's own. */
  leave() {
    this.turn++;
    this.sentence = "";
    this.notice.say("");
    this.draw();
  }

  /**
   * Resolves with whether it is shown.
   * @param {string} text
   */
  async show(text) {
    const turn = ++this.turn;
    const path = `api/compare/spoken?sentence=${encodeURIComponent(text)}`;
    const all = await this.notice.during("Fetching the clips", () => api(path));
    if (!all || turn !== this.turn) return false;
    const clips = all
      .filter((/** @type {any} */ { error }) => !error)
      .map((/** @type {any} */ clip) => {
        const { title, engine, settings, heard_seed } = clip.take;
        return { ...clip, name: title, model: engine, settings, seed: heard_seed };
      });
    this.sentence = text;
    this.element.after(this.results.element);
    this.results.show(clips.length ? { text, clips } : null, this.blind.checked);
    this.draw();
    return true;
  }

  /** @param {string} text */
  async play(text) {
    const { stops } = this;
    if ((await this.show(text)) && stops === this.stops) this.results.play(0);
  }

  playBlind() {
    this.blind.checked = true;
    return this.play(this.sentence || String(this.sentences?.[0]));
  }

  draw() {
    const chips = this.sentences?.map((text) => {
      const label = `${text.split(" ").slice(0, QUOTED_WORDS).join(" ")}…`;
      const pressed = String(text === this.sentence);
      return button(label, () => this.play(text), { class: "vb-chip", "data-icon": "play", "aria-pressed": pressed });
    });
    const focused = [...this.chips.children].indexOf(document.activeElement);
    fill(this.chips, chips).children[focused]?.focus();
    fill(this.quote, this.sentence).hidden = !this.sentence;
  }
}
