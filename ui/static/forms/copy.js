// "Share", "Copy as curl" and "Copy as Python", for the form as it stands.

import { me, url } from "../api.js";
import { currentKey } from "../identity.js";
import { button, fill, h, notice } from "../dom.js";
import { FormWidget } from "./form.js";
import { linkTo } from "./share.js";
import { asCurl, asPython } from "./snippets.js";

class CopyAs extends FormWidget {
  build() {
    const link = { class: "vb-link" };
    this.notice = notice();
    this.code = h("div");
    fill(this,
      h("div", { class: "vb-row" },
        button("Share", () => this.share(), link),
        button("Copy as curl", () => this.copy(asCurl), link),
        button("Copy as Python", () => this.copy(asPython), link),
        h("a", { ...link, href: url("docs"), target: "_blank" }, "API reference")),
      this.notice, this.code);
    this.form.addEventListener("change", () => {
      if (JSON.stringify(this.form.values) === this.copied) return;
      this.notice.say("");
      fill(this.code);
    });
  }

  copy(write) {
    return this.notice.during("", async () => {
      const order = this.repeating(this.form.order());
      const key = (await me()).public ? currentKey() : null;
      const snippet = write(order, url("v1"), key);
      const caution = key ? " It holds your key, which opens your library, so keep it private." : "";
      await this.offer(snippet, "Copied.", caution);
    });
  }

  share() {
    return this.notice.during("", async () => {
      const { link, caution } = await linkTo(this.form, this.repeating(this.form.order()));
      await this.offer(link, "Copied a link with this text, these settings and the seed.", caution);
    });
  }

  async offer(text, copied, caution) {
    this.copied = JSON.stringify(this.form.values);
    fill(this.code);
    const done = (await this.toClipboard(text)) ? copied : "Copy it from the box below.";
    this.notice.say(done + caution, caution ? "warning" : "");
  }

  /** An order with no seed gets that of the take just heard, if the form still asks for that take. */
  repeating(order) {
    const { take } = this.form.player;
    if (order.seed !== null || !take?.settings || take.text !== order.text || take.engine !== order.model) return order;
    // A take also holds the transcript that came with its clip.
    const names = Object.keys({ ...take.settings, ...order.settings }).filter((name) => name !== "ref_text" || name in order.settings);
    const isSame = names.every((name) => String(take.settings[name]).trim() === String(order.settings[name]).trim());
    return isSame ? { ...order, seed: take.heard_seed } : order;
  }

  /** Plain http and many frames have no clipboard, so the snippet is shown there instead. */
  async toClipboard(snippet) {
    try {
      await navigator.clipboard.writeText(snippet);
      return true;
    } catch {
      const box = h("textarea", { class: "vb-input", readonly: true, rows: 10, "aria-label": "Snippet" }, snippet);
      fill(this.code, box);
      box.select();
      return false;
    }
  }
}

customElements.define("vb-copy", CopyAs);
