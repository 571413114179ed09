// A model tab's heading: what the model is, its licence, and how its engine is. Why that cannot
// speak now is said in the player.

import { api } from "../api.js";
import { button, fill, h, withCode } from "../dom.js";
import { isUntouched, openTab } from "../gradio.js";
import { FormWidget, forms } from "./form.js";
import { hearExample, piecesOf } from "./showcase.js";

const POLL_MS = 4000;
const LABELS = {
  ready: "Ready",
  idle: "Loads when you speak",
  starting: "Starting",
  busy: "GPU busy",
  failed: "Not working",
  absent: "No engine",
  silent: "Not answering",
};
const CANNOT_SPEAK = ["busy", "failed", "absent"];

const statusOf = (engine) => api(`api/status/${encodeURIComponent(engine)}`);

/** Each tab's engines that can speak, now or after a load, with their states. */
async function thoseThatSpeak() {
  const { models } = await api("api/engines").catch(() => ({ models: [] }));
  const states = new Map(models.map(({ name, state }) => [name, state]));
  return forms
    .flatMap((form) => Object.keys(form.engines).map((engine) => ({ form, engine, state: states.get(engine) })))
    .filter(({ state }) => state && !CANNOT_SPEAK.includes(state));
}

const isReady = ({ state }) => state === "ready";

function goTo({ form, engine }) {
  openTab(form.tab);
  form.set({ model: engine });
}

class EngineState extends FormWidget {
  build() {
    this.elsewhere = button("Go to a model that is ready", async () => {
      const ready = (await this.lookElsewhere()).find(isReady);
      if (ready) goTo(ready);
    }, { hidden: true });
    this.stored = button("Hear an example made earlier", (event) => hearExample(this.form, event, this.engine, this.example.name), { hidden: true, "data-icon": "play" });
    this.callout = h("div", { class: "vb-callout vb-engine-news" });
    this.form.addEventListener("take", ({ detail }) => detail.error && this.shown());
    this.form.watch(() => {
      if (this.engine === this.form.engineName) return;
      this.engine = this.form.engineName;
      this.stored.hidden = true;
      this.draw(null);
      if (this.visible) this.shown();
    });
    this.form.addEventListener("silence", ({ detail }) => {
      this.silent = detail;
      this.draw(this.form.status);
    });
    setInterval(() => this.visible && !document.hidden && this.shown(), POLL_MS);
  }

  async shown() {
    const engine = this.engine;
    // A limit on asking says nothing of the engine.
    const status = await statusOf(engine).catch((error) =>
      (error.status === 429 ? this.form.status ?? { state: "unknown" } : { state: "failed", message: error.message }));
    if (engine !== this.engine) return;
    const changed = JSON.stringify(status) !== JSON.stringify(this.form.status);
    if (changed) {
      this.draw(status);
      this.form.announce();
    }
    if (!CANNOT_SPEAK.includes(status.state)) return;
    const [[first], pieces] = await Promise.all([this.lookElsewhere(), piecesOf(engine).catch(() => [])]);
    if (engine !== this.engine) return;
    this.example = pieces.find(({ use, take }) => use === "example" && take);
    this.stored.hidden = !this.example;
    // The page opens on a tab that can speak, but never moves under somebody's hands.
    if (first && changed && isUntouched()) goTo(first);
  }

  async lookElsewhere() {
    const others = await thoseThatSpeak();
    this.elsewhere.hidden = !others.some(isReady);
    return others;
  }

  draw(status) {
    this.form.status = status;
    if (this.silent && status?.state === "ready") status = { ...status, state: "silent", message: null };
    const { title, about, licence } = this.form.model;
    const stuck = CANNOT_SPEAK.includes(status?.state);
    fill(this,
      h("div", { class: "vb-heading" },
        h("h2", {}, title),
        h("span", { class: "vb-state", "data-state": status?.state, title: status?.message }, status?.label ?? LABELS[status?.state] ?? "Checking"),
        h("a", { href: licence.url, target: "_blank", rel: "noopener" }, `Licence: ${licence.name}`)),
      h("p", { class: "vb-about" }, about, " ", h("span", {}, licence.note)));
    if (!stuck && status?.state !== "starting") return this.callout.remove();
    fill(this.callout, h("p", {}, withCode(status.message)), stuck && [this.stored, this.elsewhere]);
    this.callout.dataset.state = status.state;
    if (!this.callout.isConnected) this.form.player.refusal.after(this.callout);
  }
}

customElements.define("vb-engine-state", EngineState);
