// The Engines tab: each model's state, and GPU memory, controls and logs.

import { api, post } from "./api.js";
import { removeButton } from "./checkpoints.js";
import { Widget, button, fill, h, notice, withCode } from "./dom.js";
import "./usage.js";

const REFRESH_MS = 1500;
const COLOURS = 6;
const STATES = { ready: "Ready", idle: "Not loaded", starting: "Starting", busy: "GPU busy", failed: "Not working", absent: "No engine" };
const PLACES = { attached: "Attached engine", outside: "Visitors cannot see or use it", cpu: "On the processor" };

const gib = (amount) => `${amount.toFixed(1)} GiB`;

/** Leave unchanged text alone, so that a selection in it survives a refresh. */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function memoryPicture(card, models) {
  const parts = Object.entries(card.models_gib).map(([name, amount]) => {
    const index = models.findIndex((model) => model.name === name);
    return { label: models[index]?.title ?? name, amount, colour: Math.max(index, 0) % COLOURS };
  });
  const others = parts.reduce((left, part) => left - part.amount, card.total_gib - card.free_gib);
  if (others >= 0.15) parts.push({ label: "Other programs", amount: others, colour: "others" });
  parts.push({ label: "Free", amount: card.free_gib, colour: "free" });
  return h("section", { class: "vb-card vb-gpu" },
    h("h2", { class: "vb-label" }, `GPU ${card.id}: ${card.name}`, h("span", { class: "vb-muted" }, gib(card.total_gib))),
    h("div", { class: "vb-memory", role: "img", "aria-label": `${gib(card.free_gib)} of ${gib(card.total_gib)} free` },
      parts.map((part) => h("span", { "data-colour": part.colour, style: `flex-grow: ${part.amount}` }))),
    h("ul", { class: "vb-row" },
      parts.map((part) => h("li", {}, h("i", { "data-colour": part.colour }), `${part.label} ${gib(part.amount)}`))));
}

function details(model) {
  const { speaking, waiting } = model.counters ?? {};
  return [
    PLACES[model.where],
    model.added,
    model.budget_gib && (model.measured ? `${gib(model.budget_gib)}, measured` : `About ${gib(model.budget_gib)}`),
    model.card && `GPU ${model.card}`,
    speaking && `${speaking} speaking`,
    waiting && `${waiting} waiting`,
  ].filter(Boolean).join(" · ");
}

/** One model's line. It is updated in place, so that focus and an open log stay as they are. */
class Row {
  constructor({ name, title, added }, act) {
    this.state = h("span", { class: "vb-state" });
    this.message = h("p", { class: "vb-muted" });
    this.details = h("small");
    this.problem = notice();
    const ask = (action) => this.problem.during("", () => act(name, action));
    this.load = button("Load", () => ask(this.model.active ? "unload" : "load"));
    this.pin = button("Pin", () => ask(this.model.pinned ? "unpin" : "pin"), {
      class: "vb-chip", "aria-label": `Pin ${title}`, title: "Keep it loaded, whatever else is asked for",
    });
    this.controls = h("div", { class: "vb-row" }, this.pin, this.load);
    this.lines = h("pre", { tabindex: 0, role: "region", "aria-label": `Log of ${title}` });
    this.log = h("details", { ontoggle: () => this.lines.scrollTo(0, this.lines.scrollHeight) },
      h("summary", { class: "vb-muted" }, "Recent log"), this.lines);
    this.element = h("li", { "data-engine": name },
      h("div", { class: "vb-words" }, h("div", { class: "vb-row" }, h("strong", {}, title), this.state), this.message, this.details),
      this.controls, added && removeButton(name, this.problem), this.problem, this.log);
  }

  show(model, explained) {
    // A refusal was about how things stood when the button was pressed.
    if (model.message !== this.model?.message) this.problem.say("");
    this.model = model;
    this.state.dataset.state = model.state;
    write(this.state, model.label ?? STATES[model.state]);
    const plain = model.message === STATES[model.state] || (explained && model.state === "absent");
    write(this.message, plain ? "" : model.message.replace(`${STATES[model.state]}. `, "").replaceAll("`", ""));
    write(this.details, details(model));
    this.controls.hidden = !model.budget_gib;
    write(this.load, model.active ? "Unload" : "Load");
    this.load.setAttribute("aria-label", `${this.load.textContent} ${model.title}`);
    this.pin.setAttribute("aria-pressed", model.pinned);
    this.showLog(model.log);
  }

  showLog(log) {
    const { scrollHeight, scrollTop, clientHeight } = this.lines;
    this.log.hidden = !log.length;
    write(this.lines, log.join("\n"));
    if (scrollHeight - scrollTop - clientHeight < 20) this.lines.scrollTo(0, this.lines.scrollHeight);
  }
}

class Engines extends Widget {
  build() {
    this.rows = new Map();
    this.problem = notice();
    this.top = h("div", { class: "vb-gpus" });
    this.list = h("ul", { class: "vb-list", "aria-label": "Models", hidden: true });
    fill(this, this.problem, this.top, this.list);
  }

  async shown() {
    if (this.following) return;
    this.following = true;
    while (this.offsetParent !== null) {
      if (!document.hidden) await this.refresh();
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    }
    this.following = false;
  }

  async refresh() {
    try {
      this.show(await api("api/engines"));
      this.problem.say("");
    } catch (error) {
      this.problem.say(error.message, "error");
    }
  }

  show({ cards, models, obstacle, has_gpu }) {
    const explained = obstacle && models.some((model) => model.state === "absent");
    const top = JSON.stringify([cards, explained && obstacle]);
    if (top !== this.drawn) fill(this.top, this.explanation(explained && obstacle, has_gpu), cards.map((card) => memoryPicture(card, models)));
    this.drawn = top;
    for (const [name, row] of this.rows) {
      if (!models.some((model) => model.name === name && model.title === row.model.title) && this.rows.delete(name)) row.element.remove();
    }
    for (const model of models) {
      if (!this.rows.has(model.name)) {
        const row = new Row(model, async (name, action) => this.show(await post(`api/engines/${name}`, { action })));
        this.rows.set(model.name, row);
        this.list.append(row.element);
      }
      this.rows.get(model.name).show(model, explained);
    }
    this.list.hidden = false;
  }

  explanation(obstacle, hasGpu) {
    return obstacle && h("div", { class: "vb-callout" },
      h("p", {}, withCode(`${obstacle} ${hasGpu ? "Or" : "Run `make run-gpu` on a machine with one, or"} attach an engine with \`--engine MODEL=URL\`.`)));
  }
}

customElements.define("vb-engines", Engines);
