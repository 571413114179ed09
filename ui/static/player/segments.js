// A take's segments: the one that is playing, what the checks found, remaking and versions.

import { button, h, iconButton } from "../dom.js";
import { isBeingEdited } from "../editor.js";
import { redraw } from "../lists.js";
import { editLine, subjectOf } from "./line-editor.js";
import { Steady } from "./steady.js";

export class SegmentList {
  /** `actions` has `seek`, `remake` and `choose`, each called with a segment's position, and `update`. */
  constructor(actions, player) {
    Object.assign(this, { actions, player });
    this.element = h("ol", { class: "vb-segments", "aria-label": "Segments" });
    this.steady = new Steady(this.element, player);
  }

  /** `editable` once the take is no longer being made. */
  show(segments, editable) {
    this.editable = editable;
    redraw(this.element, segments.map((segment) => ({ ...segment, editable, take: this.player.takeId })), (segment) => this.row(segment));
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

  row(line) {
    const { position, text, voice, emotion, made, findings, seeds, chosen, pronunciations } = line;
    const { seek, remake, choose, update } = this.actions;
    const { take } = this.player;
    const number = position + 1;
    const editable = this.editable && made;
    const steadily = (act) => (event) => {
      this.steady.hold(position);
      return act(event);
    };
    const versions = editable && seeds.length > 1 && h("select", {
      class: "vb-input",
      "aria-label": `Version of segment ${number}`,
      onchange: steadily(async ({ target }) => (await choose(position, target.selectedIndex)) || (target.selectedIndex = chosen)),
    }, seeds.map((seed, version) => h("option", { selected: version === chosen, title: seed !== null && `Seed ${seed}` }, `Version ${version + 1}`)));
    const said = button(text, () => seek(position), { class: "vb-plain", dir: "auto" });
    const editor = h("div");
    const edit = () => {
      said.hidden = true;
      return editLine(editor, take, line, update, () => {
        said.hidden = false;
        said.focus();
      });
    };
    if (editable && isBeingEdited(subjectOf(take, line))) edit();
    return h("li", { "data-made": made, "data-doubtful": findings.length > 0 },
      h("div", { class: "vb-words" },
        (voice || emotion) && h("small", {}, [voice, emotion].filter(Boolean).join(" · ")),
        said, editor,
        pronunciations.length > 0 && h("small", {}, `Said ${pronunciations.map(({ word, say }) => `“${word}” as “${say}”`).join(", ")}`),
        findings.map(({ message }) => h("small", { class: "vb-doubt" }, message))),
      versions,
      editable && iconButton("pencil", `Edit segment ${number}`, () => said.hidden || edit().focus()),
      editable && iconButton("again", `Remake segment ${number}`, steadily(() => remake(position))));
  }
}
