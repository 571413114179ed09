// A take's segments: the one that is playing, what the checks found, remaking and versions.

import { button, fill, h, iconButton } from "../dom.js";

export class SegmentList {
  /** `actions` has `seek`, `remake` and `choose`, each called with a segment's position. */
  constructor(actions) {
    this.actions = actions;
    this.element = h("ol", { class: "vb-segments", "aria-label": "Segments" });
  }

  /** One sound segment needs no list. `editable` once the take is no longer being made. */
  show(segments, editable) {
    const plain = segments.length === 1 && !segments[0].findings.length && segments[0].seeds.length < 2
      && !segments[0].pronunciations.length;
    this.editable = editable;
    this.current = null;
    fill(this.element, plain ? [] : segments.map((segment) => this.row(segment)));
  }

  update(segment) {
    if (this.element.children[segment.position] === this.current) this.current = null;
    this.element.children[segment.position]?.replaceWith(this.row(segment));
  }

  highlight(position) {
    const row = this.element.children[position];
    if (row === this.current) return;
    this.current?.removeAttribute("aria-current");
    this.current = row;
    row?.setAttribute("aria-current", "true");
    if (row && !this.element.matches(":hover")) this.element.scrollTo({ top: row.offsetTop - 48, behavior: "smooth" });
  }

  row({ position, text, voice, emotion, made, findings, seeds, chosen, pronunciations }) {
    const { seek, remake, choose } = this.actions;
    const number = position + 1;
    const editable = this.editable && made;
    const versions = editable && seeds.length > 1 && h("select", {
      class: "vb-input",
      "aria-label": `Version of segment ${number}`,
      onchange: (event) => choose(position, event.target.selectedIndex),
    }, seeds.map((_, version) => h("option", { selected: version === chosen }, `Version ${version + 1}`)));
    return h("li", { "data-made": made, "data-doubtful": findings.length > 0 },
      h("div", { class: "vb-words" },
        (voice || emotion) && h("small", {}, [voice, emotion].filter(Boolean).join(" · ")),
        button(text, () => seek(position), { class: "vb-plain", dir: "auto" }),
        pronunciations.length > 0 && h("small", {}, `Said ${pronunciations.map(({ word, say }) => `“${word}” as “${say}”`).join(", ")}`),
        findings.map(({ message }) => h("small", { class: "vb-doubt" }, message))),
      versions,
      editable && iconButton("again", `Remake segment ${number}`, () => remake(position)));
  }
}
