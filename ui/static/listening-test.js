// One listening test as its owner sees it: its clips while a draft, then its listeners and results.

import { api, post, request, url } from "./api.js";
import { counted, mayDelete } from "./deleting.js";
import { button, fill, h, iconButton, notice } from "./dom.js";
import { ClipList } from "./listening-clips.js";
import { reportView, save, saveReportButton } from "./listening-report.js";

const WHILE_MAKING_MS = 500;
const OTHERWISE_MS = 4000;
const primary = { class: "vb-button vb-primary" };
const toned = (tone) => (text) => h("p", { class: "vb-notice", "data-tone": tone }, text);

export class TestView {
  constructor(id, { changed, deleted, gone, edit }) {
    Object.assign(this, { id, changed, deleted, gone, edit, path: `api/listening/tests/${id}`, drawn: new Map() });
    this.notice = notice();
    this.clips = new ClipList(this.path, (item, leftOut) => this.setLeftOut(item, leftOut));
    [this.top, this.progress, this.people, this.results] = [0, 1, 2, 3].map(() => h("div", { class: "vb-stack" }));
    this.element = h("div", { class: "vb-stack" }, h("section", { class: "vb-card vb-stack" }, this.top, this.progress, this.notice, this.clips.element, this.people), this.results);
    this.notice.during("Loading the test", () => this.refresh());
  }

  close() {
    this.closed = true;
    clearTimeout(this.timer);
  }

  async refresh() {
    const turn = (this.turn = Symbol());
    try {
      const test = await api(this.path);
      if (turn === this.turn && !this.closed) this.draw(test);
    } catch (error) {
      if (error.status !== 404 || this.closed) throw error;
      this.gone();
    } finally {
      this.poll();
    }
  }

  poll() {
    clearTimeout(this.timer);
    if (this.closed) return;
    const again = () => (this.element.offsetParent ? this.refresh().catch(() => {}) : this.poll());
    this.timer = setTimeout(again, this.making ? WHILE_MAKING_MS : OTHERWISE_MS);
  }

  /** Redraws a part only when its facts change, so that focus and playing sound stay put. */
  whenChanged(part, facts, draw) {
    if (this.drawn.get(part) === JSON.stringify(facts)) return;
    this.drawn.set(part, JSON.stringify(facts));
    draw();
  }

  draw(test) {
    const { listeners, clips_tried: tried, clips_wanted: wanted, waiting, ...rest } = test;
    const finished = listeners.filter(({ done, total }) => done === total).length;
    this.making = test.making;
    this.whenChanged("top", rest, () => fill(this.top, this.heading(test), test.link ? this.running(test) : this.draft(test)));
    this.whenChanged("progress", [tried, waiting], () => fill(this.progress, tried < wanted && [
      h("progress", { value: tried, max: wanted, "aria-label": "Clips made" }),
      h("p", { class: "vb-muted" }, `${tried} of ${wanted} clips made. `, waiting)]));
    this.whenChanged("people", [listeners, test.link], () => fill(this.people, test.link && this.listeners(test)));
    this.whenChanged("list", [finished, test.status], this.changed);
    this.clips.element.hidden = Boolean(test.link) || test.making;
    this.whenChanged("clips", rest, () => this.clips.load());
    // Once it is closed, the results also hold what those who did not finish have rated.
    const lastRatings = test.status === "closed" && listeners.reduce((sum, { done }) => sum + done, 0);
    this.whenChanged("results", [finished, lastRatings], () => (finished || lastRatings) && this.loadResults());
  }

  setLeftOut(item, leftOut) {
    return this.act("", `${leftOut ? "leave-out" : "put-back"}?${new URLSearchParams({ item })}`);
  }

  act(waiting, action) {
    return this.notice.during(waiting, async () => {
      await post(`${this.path}/${action}`);
      await this.refresh();
    });
  }

  heading(test) {
    const remove = () => this.notice.during("", async () => {
      const { listeners, link } = await api(this.path);
      const ratings = listeners.length ? ` So do the ratings of ${counted(listeners.length, "listener")}, unless you save them first.` : "";
      if (!(await mayDelete(`Delete the test “${test.title}”?`, `Its clips go.${ratings}${link ? " Its link will stop working." : ""}`))) return;
      await api(this.path, { method: "DELETE" });
      this.deleted();
    });
    return h("div", { class: "vb-row vb-nowrap" },
      h("div", { class: "vb-words" },
        h("h2", { dir: "auto" }, test.title),
        h("p", { class: "vb-muted" }, [test.method.toUpperCase(), test.systems.join(", "), `“${test.question}”`].join(" · "))),
      iconButton("trash", "Delete this test and its ratings", remove));
  }

  draft(test) {
    if (test.making) return h("div", {}, button("Stop", () => this.act("Stopping", "stop")));
    const failed = test.flagged.some((clip) => clip.failed);
    const unfinished = test.clips_tried < test.clips_wanted;
    const freeze = () => this.act("Matching loudness and freezing", `open?leave_out_failed=${failed}`);
    return [
      test.problem && toned("error")(test.problem),
      !unfinished && !test.flagged.length && h("p", {}, this.allClear(test)),
      !unfinished && test.unchecked && h("p", {}, test.unchecked),
      test.flagged.length > 0 && h("ul", { class: "vb-flagged", "aria-label": "Failed and doubtful clips" }, test.flagged.map((clip) => this.flagged(clip))),
      test.left_out.length > 0 && h("ul", { class: "vb-flagged", "aria-label": "Sentences left out" }, test.left_out.map((sentence) => this.leftOut(sentence))),
      test.outlook.map((line) => h("p", {}, line)),
      test.warnings.map(toned("warning")),
      h("div", { class: "vb-row" },
        unfinished
          ? button("Carry on making clips", () => this.act("", "make"), primary)
          : button(failed ? "Leave out failed sentences and open" : "Freeze and open", freeze, primary),
        button("Edit", this.edit),
        test.flagged.length > 1 && button("Make them all again", () => this.act("", "make?again=all")),
        !unfinished && h("span", { class: "vb-muted" }, failed ? "They are left out for every system, and the report says so." : "Once it is open, the clips cannot change.")),
    ];
  }

  allClear({ clips_wanted: wanted, unchecked, left_out: leftOut }) {
    if (unchecked) return `All ${wanted} clips are read.`;
    return leftOut.length ? "No clip of the sentences that are left is doubtful." : `All ${wanted} clips are made, and none is doubtful.`;
  }

  leftOut({ item, text, versions }) {
    return h("li", { class: "vb-row" },
      h("div", { class: "vb-words" },
        h("p", { dir: "auto" }, h("b", {}, `Left out for every system: sentence ${item}. `), text),
        versions.map(({ system, fault }) => fault && h("p", { class: "vb-muted" }, `${system}: ${fault}`))),
      button("Put back", () => this.setLeftOut(item, false)));
  }

  flagged(clip) {
    const listen = button("Listen", () => this.notice.during("", async () => {
      const sound = await (await request(`${this.path}/clips/${clip.number}`)).blob();
      listen.replaceWith(h("audio", { controls: true, autoplay: true, src: URL.createObjectURL(sound), "aria-label": `${clip.system}, sentence ${clip.item}` }));
    }));
    return h("li", { class: "vb-row" },
      h("div", { class: "vb-words" },
        h("p", { dir: "auto" }, h("b", {}, `${clip.failed ? "Failed" : "Doubtful"}: ${clip.system}, sentence ${clip.item}. `), clip.text),
        h("p", { class: "vb-muted" }, clip.reason)),
      !clip.failed && listen,
      button("Make again", () => this.act("", `make?again=${clip.number}`)),
      button("Leave out", () => this.setLeftOut(clip.item, true), { title: "Leave this sentence out for every system" }));
  }

  running(test) {
    const link = h("input", { class: "vb-input", readonly: true, value: url(test.link), "aria-label": "Listeners' link", onfocus: () => link.select() });
    const copy = () => this.notice.during("", async () => {
      link.select();
      // A page on plain http has no clipboard API.
      await (navigator.clipboard?.writeText(link.value) ?? document.execCommand("copy"));
      this.notice.say("Copied.");
    });
    const preview = () => this.notice.during("", async () => {
      // Opened within the click, or the browser would block it.
      const tab = window.open("", "_blank");
      if (!tab) throw new Error("The browser blocked the new tab. Allow pop-ups for this page.");
      tab.location = url((await post(`${this.path}/preview`)).link);
    });
    const isOpen = test.status === "open";
    const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
    return [
      isOpen ? h("div", { class: "vb-row vb-nowrap" }, link, button("Copy link", copy, primary)) : h("p", {}, "This test is closed and takes no more ratings."),
      isOpen && test.listener_id && h("p", {}, `Each listener's link must end in ?${test.listener_id}= and their id.`),
      isOpen && h("p", { class: "vb-muted" }, test.outlook.join(" "),
        isLocal && " This link works on this machine only: for others, serve with --host 0.0.0.0 and use the machine's address."),
      test.warnings.map(toned("warning")),
      h("div", { class: "vb-row" }, button("Preview", preview), button(isOpen ? "Close the test" : "Reopen", () => this.act("", isOpen ? "close" : "open"))),
    ];
  }

  listeners({ listeners }) {
    if (!listeners.length) return h("p", { class: "vb-muted" }, "Nobody has started yet.");
    const chip = ({ name, done, total }) => h("li", { "data-finished": done === total }, h("bdi", {}, name), h("small", {}, done === total ? "finished" : `${done} of ${total}`));
    const saveRatings = () => this.notice.during("", async () => save(await (await request(`${this.path}/ratings`)).blob(), `ratings-${this.id}.csv`));
    return [
      h("h3", { class: "vb-label" }, "Listeners"),
      h("ul", { class: "vb-row vb-listeners", "aria-label": "Listeners" }, listeners.map(chip)),
      h("div", { class: "vb-row" },
        button("Update results", () => this.loadResults()),
        button("Save ratings (CSV)", saveRatings),
        saveReportButton(() => this.loadResults(), `report-${this.id}`)),
    ];
  }

  async loadResults() {
    const turn = (this.resultsTurn = Symbol());
    const report = await this.notice.during("Working out the results", () => api(`${this.path}/report`));
    if (report && turn === this.resultsTurn) fill(this.results, reportView(report.html));
    return report?.html;
  }
}
