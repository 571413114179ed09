// Examples: one click fills the form and speaks.

import { button, fill, h } from "../dom.js";
import { FormWidget } from "./form.js";

class Examples extends FormWidget {
  build() {
    const chips = this.form.examples.map((example) =>
      button(example.title, (event) => {
        this.form.restore(example);
        this.form.expectSpeech(event.timeStamp);
        this.form.speak();
      }, { class: "vb-chip", "data-icon": "play" }));
    fill(this, h("div", { class: "vb-row", role: "group", "aria-label": "Examples" },
      h("span", { class: "vb-muted" }, "Try"), chips));
  }
}

customElements.define("vb-examples", Examples);
