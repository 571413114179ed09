// The Listening tests tab: the list of tests, beside a new test, an existing one, or a report.

import { api, me } from "./api.js";
import { Widget, appears, button, fileButton, fill, h, notice } from "./dom.js";
import { openTab } from "./gradio.js";
import { draft, keepDraft } from "./drafts.js";
import { formsAside, setFormAside } from "./listening-aside.js";
import { EVALUATIONS, EvaluationView, stateOf } from "./listening-evaluation.js";
import { testForm } from "./listening-form.js";
import { reportView, saveReportButton } from "./listening-report.js";
import { TestView } from "./listening-test.js";

class Listening extends Widget {
  build() {
    this.ready = this.layOut();
  }

  async layOut() {
    if (!(await me()).owner) {
      fill(this, h("p", { class: "vb-card" },
        "Only the owner can make listening tests and see their results. To take a test, open the link that you were sent."));
      return false;
    }
    this.notice = notice();
    this.list = h("ul", { class: "vb-tests", "aria-label": "Tests" });
    this.panel = h("div", { class: "vb-stack" });
    fill(this,
      h("nav", { class: "vb-stack", "aria-label": "Listening tests" },
        button("New test", () => this.showForm()),
        this.list,
        fileButton("Report on a ratings file", { accept: ".csv,.tsv,.txt,.xlsx,.json,.jsonl" }, (file) => this.showReportOn(file))),
      h("div", { class: "vb-stack" }, this.notice, this.panel));
    addEventListener("focus", () => this.visible && this.loadList());
    const tests = await this.loadList();
    if (!this.hasChosen) await this.showFirst(tests ?? []);
    return true;
  }

  showFirst(tests) {
    const edited = tests.find(({ id, status }) => id === draft("test-edited") && status === "draft");
    if (edited) return this.showEditor(edited.id);
    return tests.length && !draft("test") ? this.open(tests[0]) : this.showForm();
  }

  async shown() {
    if (await this.ready) this.loadList();
  }

  async loadList() {
    const lists = await Promise.all([api("api/listening/tests"), api(EVALUATIONS)]).catch((error) => this.notice.say(error.message, "error"));
    const tests = lists?.flat().sort((a, b) => b.created_at - a.created_at);
    // A row that is drawn again under a click loses it.
    const facts = JSON.stringify([tests, this.current]);
    if (tests && facts !== this.listed) fill(this.list, tests.map((test) => this.row(test)));
    this.listed = facts;
    return tests;
  }

  row(test) {
    const state = test.status === "draft" ? "draft" : `${test.status} · ${test.finished} finished`;
    const words = [h("span", { dir: "auto" }, test.title), h("small", {}, test.method ? `${test.method.toUpperCase()} · ${state}` : `Scores · ${stateOf(test)}`)];
    const attributes = { class: "vb-words", "aria-current": String(test.id === this.current) };
    return h("li", {}, button(words, () => this.open(test), attributes));
  }

  /** `test` is a view with a `close()`, and `current` the id that the list marks. */
  show(content, test = null, current = test?.id) {
    this.test?.close();
    Object.assign(this, { test, current, hasChosen: true });
    keepDraft("test-edited", test ? null : (current ?? null), { forNewWindows: false });
    this.notice.say("");
    fill(this.panel, content);
    this.loadList();
  }

  async showForm(start) {
    this.hasChosen = true;
    // A zip that was chosen in a form which is about to be replaced would be lost.
    this.panel.querySelector("form[aria-label='New test']")?.remove();
    const opening = (this.opening = this.notice.during("Loading the models", () => api("api/listening/choices")));
    const choices = await opening;
    if (!choices || opening !== this.opening) return;
    if (start) setFormAside();
    const reopen = () => {
      form.leave();
      this.showForm();
    };
    const startAgain = () => {
      setFormAside();
      reopen();
    };
    const form = testForm(choices, { start, onDone: (id) => this.showTest(id), onScoring: (id) => this.showEvaluation(id), actions: button("Start again", startAgain) });
    this.show([formsAside(reopen), form]);
  }

  async showEditor(id) {
    const loaded = await this.notice.during("Loading the draft", () => Promise.all([api("api/listening/choices"), api(`api/listening/tests/${id}/plan`)]));
    if (!loaded) return;
    const [choices, plan] = loaded;
    const cancel = () => {
      form.forget();
      this.showTest(id);
    };
    const form = testForm(choices, { edited: { id, plan }, onDone: () => this.showTest(id), actions: button("Cancel", cancel) });
    this.show(form, null, id);
  }

  open({ id, method }) {
    return method ? this.showTest(id) : this.showEvaluation(id);
  }

  hooks(kind) {
    const gone = () => this.show(h("p", { class: "vb-card", role: "status" }, `This ${kind} has been deleted.`));
    return { changed: () => this.loadList(), deleted: () => this.showForm(), gone };
  }

  showEvaluation(id) {
    const view = new EvaluationView(id, { ...this.hooks("evaluation"), tested: (test) => this.showTest(test) });
    this.show(view.element, view);
  }

  showTest(id) {
    const test = new TestView(id, { ...this.hooks("test"), edit: () => this.showEditor(id) });
    this.show(test.element, test);
  }

  async showReportOn(file) {
    const path = `api/listening/report?${new URLSearchParams({ title: file.name })}`;
    const report = await this.notice.during("Working out the report", () => api(path, { method: "POST", body: file }));
    if (report) this.show([h("div", { class: "vb-row" }, saveReportButton(async () => report.html, "report")), reportView(report.html)]);
  }
}

customElements.define("vb-listening", Listening);

// The Compare tab hands over a comparison: {sentences: [text], systems: [{name, model, settings, seed}]}.
document.addEventListener("voicebooth:make-test", async ({ detail }) => {
  openTab("Listening tests");
  const tab = await appears(() => document.querySelector("vb-listening"));
  if (await tab.ready) tab.showForm(detail);
});
