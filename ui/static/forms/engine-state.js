// A model tab's heading: what the model is, its licence, and how its engine is.

import { api } from "../api.js";
import { button, fill, h, openTab } from "../dom.js";
import { FormWidget, forms } from "./form.js";

const POLL_MS = 4000;
const LABELS = {
  ready: "Ready",
  idle: "Loads when you speak",
  starting: "Starting",
  busy: "GPU busy",
  failed: "Not working",
  absent: "No engine",
};
const CANNOT_SPEAK = ["busy", "failed", "absent"];

// The page opens on a tab that can speak, but never moves under somebody's hands.
let untouched = true;
for (const type of ["pointerdown", "keydown", "click"]) {
  addEventListener(type, () => (untouched = false), { capture: true, once: true });
}

const statusOf = (engine) => api(`api/status/${encodeURIComponent(engine)}`);

/** The first tab with an engine that can speak, and that engine. */
async function firstThatSpeaks() {
  const all = forms.flatMap((form) => Object.keys(form.engines).map((engine) => ({ form, engine })));
  const statuses = await Promise.all(all.map(({ engine }) => statusOf(engine)));
  return all.find((_, place) => !CANNOT_SPEAK.includes(statuses[place].state));
}

async function goWhereItSpeaks(stillWanted = () => true) {
  const found = await firstThatSpeaks();
  if (!found || !stillWanted()) return;
  openTab(found.form.tab);
  found.form.set({ model: found.engine });
}

/** Text, with what stands between backticks as code. */
const withCode = (text) => text.split("`").map((piece, place) => (place % 2 ? h("code", {}, piece) : piece));

class EngineState extends FormWidget {
  build() {
    this.form.watch(() => {
      if (this.engine === this.form.engineName) return;
      this.engine = this.form.engineName;
      this.draw(null);
      if (this.visible) this.shown();
    });
    setInterval(() => this.visible && !document.hidden && this.shown(), POLL_MS);
  }

  async shown() {
    const engine = this.engine;
    const status = await statusOf(engine).catch((error) => ({ state: "failed", message: error.message }));
    if (engine !== this.engine || JSON.stringify(status) === JSON.stringify(this.form.status)) return;
    this.draw(status);
    this.form.announce();
    if (untouched && CANNOT_SPEAK.includes(status.state)) goWhereItSpeaks(() => untouched).catch(() => {});
  }

  draw(status) {
    this.form.status = status;
    const { title, about, licence } = this.form.model;
    const stuck = CANNOT_SPEAK.includes(status?.state);
    fill(this,
      h("div", { class: "vb-heading" },
        h("h2", {}, title),
        h("span", { class: "vb-state", "data-state": status?.state, title: status?.message }, LABELS[status?.state] ?? "Checking"),
        h("a", { href: licence.url, target: "_blank", rel: "noopener" }, `Licence: ${licence.name}`)),
      h("p", { class: "vb-about" }, about, " ", h("span", {}, licence.note)),
      (stuck || status?.state === "starting") && h("div", { class: "vb-callout" },
        h("p", {}, withCode(status.message)),
        stuck && button("Go to a model that is ready", () => goWhereItSpeaks().catch(() => {}))));
  }
}

customElements.define("vb-engine-state", EngineState);
