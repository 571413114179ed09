// Every clip of a draft, to hear before it is frozen.

import { api, request } from "./api.js";
import { button, fill, h, notice } from "./dom.js";
import { listenButton } from "./voices.js";

/**
 * @typedef {{number: number, system: string, made: boolean, fault: string}} Version
 * @typedef {{item: string, text: string, left_out: boolean, versions: Version[]}} Sentence
 */

export class ClipList {
  /**
   * @param {string} path The test's.
   * @param {(item: string, leftOut: boolean) => void} setLeftOut
   */
  constructor(path, setLeftOut) {
    this.path = path;
    this.setLeftOut = setLeftOut;
    this.turn = 0;
    this.notice = notice();
    this.list = h("ul", { class: "vb-flagged", "aria-label": "Every clip" });
    this.element = h(
      "details",
      { hidden: true, ontoggle: () => this.load() },
      h("summary", { class: "vb-muted" }, "Hear every clip"),
      this.notice,
      this.list,
    );
  }

  /** Nothing is fetched while the list is folded away. */
  async load() {
    if (this.element.hidden || !this.element.open) return;
    const turn = ++this.turn;
    /** @type {Sentence[] | undefined} */
    const sentences = await this.notice.during("", () => api(`${this.path}/clips`));
    if (!sentences || turn !== this.turn) return;
    fill(
      this.list,
      sentences.map((sentence) => this.row(sentence)),
    );
  }

  /** @param {Sentence} sentence */
  row({ item, text, left_out: leftOut, versions }) {
    /** @param {Version} version */
    const play = ({ number, system, made, fault }) =>
      h(
        "span",
        { class: `vb-row vb-nowrap ${fault ? "vb-doubt" : "vb-muted"}`, title: fault || null },
        made &&
          listenButton(
            `Hear ${system}, sentence ${item}`,
            async () => (await request(`${this.path}/clips/${number}`)).blob(),
            (/** @type {string} */ message) => this.notice.say(message, "error"),
          ),
        h("bdi", {}, system),
        made ? fault && "(doubtful)" : "(no clip)",
      );
    return h(
      "li",
      { class: "vb-row" },
      h(
        "div",
        { class: "vb-words" },
        h("p", { dir: "auto" }, h("b", {}, `${item}${leftOut ? ", left out" : ""}. `), text),
        h("div", { class: "vb-row" }, versions.map(play)),
      ),
      button(leftOut ? "Put back" : "Leave out", () => this.setLeftOut(item, !leftOut)),
    );
  }
}
