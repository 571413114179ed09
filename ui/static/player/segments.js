// A take's segments: the one that is playing, what the checks found, remaking and versions.

import { button, fill, h, iconButton, notice } from "../dom.js";
import { draft, keepDraft } from "../drafts.js";
import { redraw } from "../lists.js";
import { Steady } from "./steady.js";

export class SegmentList {
  /** `actions` has `seek`, `remake` and `choose`, each called with a segment's position. */
  constructor(actions, player) {
    this.actions = actions;
    this.element = h("ol", { class: "vb-segments", "aria-label": "Segments" });
    this.steady = new Steady(this.element, player);
  }

  /** One sound segment needs no list. `editable` once the take is no longer being made. */
  show(segments, editable) {
    const plain = segments.length === 1 && !segments[0].findings.length && segments[0].seeds.length < 2
      && !segments[0].pronunciations.length;
    this.editable = editable;
    redraw(this.element, plain ? [] : segments.map((segment) => ({ ...segment, editable })), (segment) => this.row(segment));
  }

  update(segment) {
    if (!this.editable) this.element.children[segment.position]?.replaceWith(this.row(segment));
  }

  highlight(position) {
    const row = this.element.children[position];
    if (row === this.current) return;
    this.current?.removeAttribute("aria-current");
    this.current = row;
    row?.setAttribute("aria-current", "true");
    if (!row || this.steady.held || this.element.matches(":hover, :has(form)")) return;
    this.element.scrollTo({ top: row.offsetTop - 48, behavior: "smooth" });
  }

  row({ position, text, voice, emotion, made, findings, seeds, chosen, pronunciations }) {
    const { seek, remake, choose } = this.actions;
    const number = position + 1;
    const editable = this.editable && made;
    const steadily = (act) => (event) => {
      this.steady.hold(position);
      act(event);
    };
    const versions = editable && seeds.length > 1 && h("select", {
      class: "vb-input",
      "aria-label": `Version of segment ${number}`,
      onchange: steadily(async ({ target }) => (await choose(position, target.selectedIndex)) || (target.selectedIndex = chosen)),
    }, seeds.map((seed, version) => h("option", { selected: version === chosen, title: seed !== null && `Seed ${seed}` }, `Version ${version + 1}`)));
    const said = button(text, () => seek(position), { class: "vb-plain", dir: "auto" });
    const editor = h("div");
    return h("li", { "data-made": made, "data-doubtful": findings.length > 0 },
      h("div", { class: "vb-words" },
        (voice || emotion) && h("small", {}, [voice, emotion].filter(Boolean).join(" · ")),
        said, editor,
        pronunciations.length > 0 && h("small", {}, `Said ${pronunciations.map(({ word, say }) => `“${word}” as “${say}”`).join(", ")}`),
        findings.map(({ message }) => h("small", { class: "vb-doubt" }, message))),
      versions,
      editable && iconButton("pencil", `Edit the words of segment ${number}`, () => said.hidden || this.edit(position, said, editor)),
      editable && iconButton("again", `Remake segment ${number}`, steadily(() => remake(position))));
  }

  /** The box stays until the new version is made, so that a refusal loses nothing. */
  edit(position, said, editor) {
    const was = said.textContent;
    const kept = draft("segment");
    const oninput = () => keepDraft("segment", { was, words: box.value });
    const box = h("textarea", { class: "vb-input", rows: 3, dir: "auto", "aria-label": `Words of segment ${position + 1}`, oninput }, kept?.was === was ? kept.words : was);
    const progress = notice();
    const onsubmit = (event) => {
      event.preventDefault();
      this.actions.remake(position, box.value, progress);
    };
    const cancel = () => {
      keepDraft("segment", null);
      said.hidden = false;
      fill(editor);
      said.focus();
    };
    said.hidden = true;
    fill(editor, h("form", { onsubmit }, box,
      h("div", { class: "vb-row" }, h("button", { class: "vb-button vb-primary" }, "Remake with these words"), button("Cancel", cancel)),
      progress));
    box.focus();
  }
}
