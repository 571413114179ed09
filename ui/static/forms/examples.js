// Examples: one click fills the form and plays.

import { button, fill, h } from "../dom.js";
import { FormWidget } from "./form.js";
import { hearExample } from "./showcase.js";

class Examples extends FormWidget {
  build() {
    const { form } = this;
    const chips = form.examples.map(({ title, model, engines }) =>
      button(title, (event) => hearExample(form, event, engines.includes(form.engineName) ? form.engineName : model, title),
        { class: "vb-chip", "data-icon": "play" }));
    fill(this, h("div", { class: "vb-row vb-scrolling", role: "group", "aria-label": "Examples" },
      h("span", { class: "vb-muted" }, "Try"), chips));
  }
}

customElements.define("vb-examples", Examples);
