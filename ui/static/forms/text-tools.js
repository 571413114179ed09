// Under the text box: inserting pauses and vocal events, opening a file, previewing the split.

import { api, post } from "../api.js";
import { button, fileButton, fill, h, notice } from "../dom.js";
import { facts } from "../facts.js";
import { Casting } from "./casting.js";
import { FormWidget } from "./form.js";
import { previewRow } from "./preview.js";

const CHINESE = /\p{Script=Han}/u;

class TextTools extends FormWidget {
  build() {
    const inserts = h("div", { class: "vb-row", role: "group", "aria-label": "Insert" });
    this.notice = notice(() => this.form.values);
    this.casting = new Casting(this.form, this.notice);
    this.earlier = h("div", { class: "vb-row vb-nowrap" });
    this.preview = h("ol", { class: "vb-segments", "aria-label": "Preview of the segments" });
    fill(this,
      h("div", { class: "vb-row vb-tools vb-scrolling" }, inserts,
        h("div", { class: "vb-row" },
          fileButton("Open a file", { accept: ".txt,.md,.markdown,.srt,.vtt,.ass,.ssa,.sbv,.docx,.html,.htm,.ssml,text/*" }, (file) => this.open(file)),
          button("Preview the split", () => this.togglePreview()))),
      this.earlier, this.casting.element, this.notice, this.preview);
    addEventListener("focus", () => this.visible && this.shown());
    this.form.watch(() => {
      this.offerUndo();
      const { text } = this.form.values;
      // The preview depends on the model and its settings too.
      const values = JSON.stringify(this.form.values);
      if (values !== this.previewed) fill(this.preview);
      this.previewed = values;
      if (text === this.text) return;
      this.text = text;
      this.casting.look();
      const chinese = CHINESE.test(text.slice(0, 200));
      if (chinese === this.chinese) return;
      this.chinese = chinese;
      const events = this.form.model.vocal_events.filter((tag) => CHINESE.test(tag) === chinese);
      const { clones, voices, switches_emotion } = this.form.model;
      const voice = clones ? Object.keys(facts.example_transcripts)[1] : voices[1]?.name;
      const switches = [voice && `[voice ${voice}]`, switches_emotion && `[emotion ${facts.emotions[0]}]`].filter(Boolean);
      fill(inserts, ["[pause 1s]", ...switches, ...events].map((tag) =>
        button(tag, () => this.insert(tag), { class: "vb-tag", title: `Insert ${tag}` })));
    });
  }

  offerUndo() {
    const { earlier } = this.form;
    if (earlier === this.offered) return;
    this.offered = earlier;
    fill(this.earlier, earlier.length > 0 && [
      h("span", { class: "vb-muted vb-replaced", dir: "auto" }, `Replaced: “${earlier.at(-1).text.slice(0, 120)}”`),
      button("Undo", () => this.form.undo(), { class: "vb-link" }),
      button("Discard", () => this.form.discardEarlier(), { class: "vb-link", "aria-label": "Discard the replaced draft" })]);
  }

  insert(tag) {
    const box = this.form.root.querySelector(".vb-text textarea");
    const { selectionStart: start, selectionEnd: end, value } = box;
    // A box that was never clicked has its caret at the start.
    const at = end === 0 && !box.matches(":focus") ? value.length : end;
    const spaced = (/\S/.test(value[at - 1] ?? "") ? " " : "") + tag + (/\s/.test(value[at] ?? "") ? "" : " ");
    box.focus();
    box.setRangeText(spaced, at, at, start === end ? "end" : "preserve");
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  open(file) {
    this.notice.during(`Reading ${file.name}`, async () => {
      const { text, left_out } = await api(`api/text/file?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });
      this.form.replace({ text }, { isOwnWork: true });
      if (left_out.length) this.notice.say(left_out.join(" "), "warning");
    });
  }

  /** A pronunciation may have been added meanwhile. */
  shown() {
    if (this.preview.children.length) this.showPreview();
  }

  togglePreview() {
    return this.preview.children.length ? fill(this.preview) : this.showPreview();
  }

  showPreview() {
    const { previewed } = this;
    return this.notice.during("Splitting", async () => {
      const { segments, warnings } = await post("api/text/segments", this.form.order());
      if (previewed !== this.previewed) return;
      fill(this.preview, segments.map(previewRow));
      if (warnings.length) this.notice.say(warnings.join(" "), "warning");
    });
  }
}

customElements.define("vb-text-tools", TextTools);
