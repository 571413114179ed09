// IndexTTS's named emotions, and a live picture of the vector that the sliders really send.

import { button, fill, h } from "../dom.js";
import { FormWidget, forms } from "./form.js";

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** As `balanced` in engines/models/indextts.py, which makes what is sent. */
function balanced(vector, { axes, largest_sum }) {
  const weighted = Object.values(axes).map((weight, place) => weight * vector[place]);
  return weighted.map((value) => (value * largest_sum) / Math.max(sum(weighted), largest_sum));
}

const vectorOf = ({ axes, presets }, name) => Object.keys(axes).map((axis) => presets[name][axis] ?? 0);

// An example or a stored take may name its emotion, or hold the vector as text.
for (const form of forms.filter(({ emotions }) => emotions)) {
  form.asControls = (settings) => {
    const given = { ...settings };
    if (given.emotion) given.emo_vector = vectorOf(form.emotions, given.emotion.toLowerCase());
    if (typeof given.emo_vector === "string") given.emo_vector = given.emo_vector.match(/[\d.]+/g);
    return given;
  };
}

class Emotion extends FormWidget {
  build() {
    this.axes = Object.keys(this.form.emotions.axes);
    this.chips = Object.keys(this.form.emotions.presets).map((name) =>
      button(name, () => this.choose(name), { class: "vb-chip" }));
    this.picture = h("figure", { class: "vb-vector" });
    fill(this, h("div", { class: "vb-row", role: "group", "aria-label": "Named emotions" }, this.chips), this.picture);
    this.form.watch(() => this.draw());
  }

  choose(name) {
    const vector = vectorOf(this.form.emotions, name);
    this.form.set(Object.fromEntries(this.axes.map((axis, place) => [axis, vector[place]])));
  }

  draw() {
    const { values, emotions } = this.form;
    const sliders = this.axes.map((axis) => values[axis] || 0);
    for (const chip of this.chips) {
      chip.setAttribute("aria-pressed", String(vectorOf(emotions, chip.textContent)) === String(sliders));
    }
    const sent = values.balance_emotion ? balanced(sliders, emotions) : sliders;
    const own = 1 - sum(sent) * values.emo_alpha;
    const bars = sent.map((value, place) => h("div", { "data-axis": this.axes[place] },
      h("b", {}, value.toFixed(2)),
      h("i", { style: `height: ${Math.min(1, value) * 56}px` }),
      h("span", {}, this.axes[place])));
    const share = own > 0
      ? `The speaker's own feeling keeps ${Math.round(own * 100)}%.`
      : "At this strength it erases the speaker's voice.";
    fill(this.picture, h("div", {}, bars), h("figcaption", {}, `The vector that is sent. ${share}`));
  }
}

customElements.define("vb-emotion", Emotion);
