// The Listening tests tab: the list of tests, beside a new test, an existing one, or a report.

import { api, me } from "./api.js";
import { Widget, appears, button, fileButton, fill, h, notice, openTab } from "./dom.js";
import { draft } from "./drafts.js";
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
        fileButton("Report on a ratings file", { accept: ".csv,.tsv,.txt" }, (file) => this.showReportOn(file))),
      h("div", { class: "vb-stack" }, this.notice, this.panel));
    const tests = await this.loadList();
    if (!this.hasChosen) await (tests?.length && !draft("test") ? this.showTest(tests[0].id) : this.showForm());
    return true;
  }

  async shown() {
    if (await this.ready) this.loadList();
  }

  async loadList() {
    const tests = await api("api/listening/tests").catch((error) => this.notice.say(error.message, "error"));
    if (tests) fill(this.list, tests.map((test) => this.row(test)));
    return tests;
  }

  row(test) {
    const state = test.status === "draft" ? "draft" : `${test.status} · ${test.finished} finished`;
    const words = [h("span", { dir: "auto" }, test.title), h("small", {}, `${test.method.toUpperCase()} · ${state}`)];
    const attributes = { class: "vb-words", "aria-current": String(test.id === this.test?.id) };
    return h("li", {}, button(words, () => this.showTest(test.id), attributes));
  }

  show(content, test = null) {
    this.test?.close();
    this.test = test;
    this.notice.say("");
    fill(this.panel, content);
    this.loadList();
  }

  async showForm(start) {
    this.hasChosen = true;
    const choices = await this.notice.during("Loading the models", () => api("api/listening/choices"));
    if (choices) this.show(testForm(choices, start, (id) => this.showTest(id)));
  }

  showTest(id) {
    const test = new TestView(id, { changed: () => this.loadList(), deleted: () => this.showForm() });
    this.show(test.element, test);
  }

  async showReportOn(file) {
    const path = `api/listening/report?${new URLSearchParams({ title: file.name })}`;
    const report = await this.notice.during("Working out the report", () => api(path, { method: "POST", body: file }));
    if (report) this.show([h("div", { class: "vb-row" }, saveReportButton(async () => report.html, "report")), reportView(report.html)]);
  }
}

customElements.define("vb-listening", Listening);

// The Compare tab hands over a comparison: {sentences: [text], systems: [{name, model, settings}]}.
document.addEventListener("voicebooth:make-test", async ({ detail }) => {
  openTab("Listening tests");
  const tab = await appears(() => document.querySelector("vb-listening"));
  if (await tab.ready) tab.showForm(detail);
});
