// For the owner of a public server: visitors' takes, waits and refusals by model and day.

import { api, me } from "./api.js";
import { fill, h, notice, Widget } from "./dom.js";
import { redraw } from "./lists.js";

/**
 * @typedef {object} Counts
 * @property {string} day
 * @property {string} model
 * @property {number} takes
 * @property {number} visitors
 * @property {number} wait_s
 * @property {number} longest_wait_s
 * @property {number} refused_busy
 * @property {number} refused_limit
 */

const REFRESH_MS = 5000;
const TITLE = "Visitors in the last 30 days";
const HEADINGS = [
  "Day (UTC)",
  "Model",
  "Takes",
  "Visitors",
  "Mean wait",
  "Longest wait",
  "Refused: GPU busy",
  "Refused: at a limit",
];
const NOTE = "A wait lasts until the first sound. A request over the rate limit is refused before its model is known.";

/** @param {Counts} counts */
function row({ day, model, takes, visitors, wait_s, longest_wait_s, refused_busy, refused_limit }) {
  const waits = [wait_s / takes, longest_wait_s].map((seconds) => (takes ? `${seconds.toFixed(2)} s` : "–"));
  const cells = [day, model || "Not known", takes, model ? visitors : "–", ...waits, refused_busy, refused_limit];
  return h(
    "tr",
    {},
    cells.map((cell) => h("td", {}, cell)),
  );
}

class Usage extends Widget {
  problem = notice();
  rows = h("tbody");

  async build() {
    const person = await me();
    if (!(person.owner && person.public)) return;
    const headings = h(
      "thead",
      {},
      h(
        "tr",
        {},
        HEADINGS.map((heading) => h("th", { scope: "col" }, heading)),
      ),
    );
    const table = h(
      "div",
      { class: "vb-card", role: "region", "aria-label": TITLE, tabindex: 0 },
      h("table", {}, headings, this.rows),
    );
    fill(this, h("h2", {}, TITLE), this.problem, table, h("p", { class: "vb-muted" }, NOTE));
    setInterval(() => this.shown(), REFRESH_MS);
    this.shown();
  }

  async shown() {
    if (!this.rows.offsetParent || document.hidden) return;
    await this.problem.during("", async () => {
      const counts = await api("api/engines/usage");
      const nothing = h(
        "tr",
        {},
        h("td", { colspan: HEADINGS.length, class: "vb-muted" }, "No visitor has spoken yet."),
      );
      redraw(this.rows, counts.length ? counts : [nothing], row);
    });
  }
}

customElements.define("vb-usage", Usage);
