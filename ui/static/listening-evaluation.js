// One evaluation: its progress, then its report and the step on to a listening test.

import { api, post } from "./api.js";
import { mayDelete } from "./deleting.js";
import { button, fill, h, iconButton, notice } from "./dom.js";
import { reportView, saveReportButton } from "./listening-report.js";

export const EVALUATIONS = "api/listening/evaluations";

const WHILE_RUNNING_MS = 700;
const OTHERWISE_MS = 4000;
const USUAL_LINES = 20;
const primary = { class: "vb-button vb-primary" };

/** @typedef {{ stage: string, done: number, total: number }} Progress */
/**
 * @typedef {object} Evaluation
 * @property {string} id
 * @property {string} title
 * @property {number} created_at
 * @property {string | null} folder
 * @property {boolean} finished
 * @property {string | null} problem
 * @property {Progress | null} progress
 */
/** @typedef {{ lines: number, systems: { name: string }[] }} Sheet */
/** @typedef {{ changed(): void, deleted(): void, gone(): void, tested(id: string): void }} Hooks */

/** @param {Evaluation} evaluation */
export const stateOf = ({ finished, progress }) => (progress ? "running" : finished ? "finished" : "unfinished");

export class EvaluationView {
  /**
   * @param {string} id
   * @param {Hooks} hooks
   */
  constructor(id, hooks) {
    this.id = id;
    this.hooks = hooks;
    this.path = `${EVALUATIONS}/${id}`;
    this.notice = notice();
    this.top = h("div", { class: "vb-stack" });
    this.progress = h("div", { class: "vb-stack" });
    this.next = h("div", { class: "vb-stack" });
    this.report = h("div", { class: "vb-stack" });
    const card = h("section", { class: "vb-card vb-stack" }, this.top, this.progress, this.next, this.notice);
    this.element = h("div", { class: "vb-stack" }, card, this.report);
    this.drawn = "";
    this.timer = 0;
    this.isClosed = false;
    this.isRunning = false;
    this.notice.during("Loading the evaluation", () => this.refresh());
  }

  close() {
    this.isClosed = true;
    clearTimeout(this.timer);
  }

  async refresh() {
    try {
      const evaluation = await api(this.path);
      if (!this.isClosed) await this.draw(evaluation);
    } catch (error) {
      if (/** @type {{ status?: number }} */ (error).status !== 404 || this.isClosed) throw error;
      this.hooks.gone();
    } finally {
      this.poll();
    }
  }

  poll() {
    clearTimeout(this.timer);
    if (this.isClosed) return;
    const again = () => (this.element.offsetParent ? this.refresh().catch(() => {}) : this.poll());
    this.timer = setTimeout(again, this.isRunning ? WHILE_RUNNING_MS : OTHERWISE_MS);
  }

  /** @param {Evaluation} evaluation */
  async draw(evaluation) {
    const { progress } = evaluation;
    this.isRunning = Boolean(progress);
    const count = progress?.total ? `: ${progress.done} of ${progress.total}` : "";
    const bar = progress?.total ? { value: progress.done, max: progress.total } : {};
    fill(
      this.progress,
      progress && [
        h("progress", { ...bar, "aria-label": "Progress" }),
        h("p", { class: "vb-muted" }, progress.stage, count),
      ],
    );
    // The rest is left alone while it holds, so that focus and playing sound stay put.
    const facts = JSON.stringify({ ...evaluation, progress: this.isRunning });
    if (facts === this.drawn) return;
    this.drawn = facts;
    fill(this.top, this.heading(evaluation), !evaluation.finished && this.unfinished(evaluation));
    fill(this.next);
    fill(this.report);
    this.hooks.changed();
    if (evaluation.finished) await this.notice.during("Loading the report", () => this.showReport(evaluation));
  }

  /** @param {Evaluation} evaluation */
  heading({ title, folder }) {
    const remove = async () => {
      const loss = folder ? "It leaves this list. Its folder stays as it is." : "Its clips and scores go.";
      if (!(await mayDelete(`Delete the evaluation “${title}”?`, loss))) return;
      await api(this.path, { method: "DELETE" });
      this.hooks.deleted();
    };
    return h(
      "div",
      { class: "vb-row vb-nowrap" },
      h(
        "div",
        { class: "vb-words" },
        h("h2", { dir: "auto" }, title),
        h("p", { class: "vb-muted" }, folder ? `An evaluation in ${folder}` : "An evaluation"),
      ),
      iconButton("trash", "Delete this evaluation", () => this.notice.during("", remove)),
    );
  }

  /** @param {Evaluation} evaluation */
  unfinished({ progress, problem, folder }) {
    if (progress) return h("div", {}, button("Stop", this.action("Stopping", "stop")));
    if (folder)
      return h("p", {}, "Its folder holds no results now. They come back when its command has run to the end.");
    return [
      h("p", { class: "vb-notice", "data-tone": problem ? "error" : "" }, problem ?? "It stopped before its end."),
      h("div", {}, button("Carry on", this.action("", "run"), primary)),
    ];
  }

  /**
   * @param {string} waiting
   * @param {string} name
   */
  action(waiting, name) {
    return () =>
      this.notice.during(waiting, async () => {
        await post(`${this.path}/${name}`);
        await this.refresh();
      });
  }

  /** @param {Evaluation} evaluation */
  async showReport({ folder }) {
    const drawn = this.drawn;
    const { html, sheet, history, most_lines: mostLines, has_emotions: hasEmotions } = await api(`${this.path}/report`);
    if (drawn !== this.drawn) return;
    const others = [
      hasEmotions && h("button", { class: "vb-button", value: "emotion" }, "Ask which emotion they hear"),
      saveReportButton(async () => html, `scores-${this.id}`),
      !folder && button("Run again", this.action("", "run")),
      !folder && button("Make what is missing", this.action("", "run?reuse=true")),
    ];
    fill(this.next, this.handover(sheet, mostLines, others));
    fill(this.report, reportView(html), history && reportView(history));
  }

  /**
   * @param {Sheet} sheet
   * @param {number} mostLines
   * @param {unknown[]} others
   */
  handover(sheet, mostLines, others) {
    const boxes = sheet.systems.map(({ name }) => h("input", { type: "checkbox", value: name, checked: true }));
    const most = Math.min(sheet.lines, mostLines);
    const lines = h("input", {
      class: "vb-input",
      type: "number",
      required: true,
      min: 1,
      max: most,
      value: Math.min(USUAL_LINES, most),
    });
    const submit = h("button", primary, "Make it a listening test");
    const make = async (/** @type {string | null} */ method) => {
      const systems = boxes.filter((box) => box.checked).map((box) => box.value);
      if (!systems.length) throw new Error("Choose the systems that listeners are to hear.");
      const test = await post(`${this.path}/test`, { systems, lines: lines.valueAsNumber, method });
      this.hooks.tested(test.id);
    };
    /** @param {SubmitEvent} event */
    const onsubmit = async (event) => {
      submit.disabled = true;
      await this.notice.during("Drawing the lines", () => make(event.submitter?.getAttribute("value") ?? null));
      submit.disabled = false;
    };
    const chips = boxes.map((box) => h("label", { class: "vb-chip" }, box, h("bdi", {}, box.value)));
    return h(
      "form",
      { class: "vb-stack", "aria-label": "On to listeners", onsubmit },
      h(
        "fieldset",
        {},
        h("legend", { class: "vb-label" }, "Have listeners hear these same clips"),
        h("div", { class: "vb-row" }, chips),
        h("label", { class: "vb-row" }, "Lines to draw at random", lines),
      ),
      h("div", { class: "vb-row" }, submit, others),
    );
  }
}
