// IndexTTS's named emotions, and a live picture of the vector that the sliders really send.

import { button, fill, h } from "../dom.js";
import { folded } from "../folded.js";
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
    if (given.emo_vector) given.emo_alpha ??= given.vector_alpha;
    return given;
  };
  const plainWords = form.inWords.bind(form);
  form.inWords = (settings) => {
    const vector = form.asControls(settings).emo_vector;
    if (!vector) return plainWords(settings);
    const named = Object.keys(form.emotions.presets).find((name) => String(vectorOf(form.emotions, name)) === String(vector));
    const mix = Object.keys(form.emotions.axes).flatMap((axis, place) => (Number(vector[place]) ? `${axis} ${vector[place]}` : []));
    return { ...plainWords(settings), emo_vector: named ?? mix.join(", ") };
  };
}

const slidersOf = ({ values, emotions }) => Object.keys(emotions.axes).map((axis) => values[axis] || 0);

class NamedEmotions extends FormWidget {
  build() {
    const { emotions } = this.form;
    const chips = Object.keys(emotions.presets).map((name) => button(name, () => this.choose(name), { class: "vb-chip" }));
    fill(this, h("div", { class: "vb-row vb-scrolling", role: "group", "aria-label": "Named emotions" }, h("span", { class: "vb-muted" }, "Emotion"), chips));
    this.form.watch(() => {
      const vector = this.form.values.source === "vector" && String(slidersOf(this.form));
      for (const chip of chips) chip.setAttribute("aria-pressed", String(vectorOf(emotions, chip.textContent)) === vector);
    });
  }

  choose(name) {
    const { emotions } = this.form;
    const vector = vectorOf(emotions, name);
    this.form.edit({ source: "vector", ...Object.fromEntries(Object.keys(emotions.axes).map((axis, place) => [axis, vector[place]])) });
  }
}

class Emotion extends FormWidget {
  build() {
    this.axes = Object.keys(this.form.emotions.axes);
    this.picture = h("figure", { class: "vb-vector" });
    fill(this, folded(this.picture));
    this.form.watch(() => this.draw());
  }

  draw() {
    const { values, emotions } = this.form;
    const sliders = slidersOf(this.form);
    const sent = values.balance_emotion ? balanced(sliders, emotions) : sliders;
    const own = 1 - sum(sent) * values.emo_alpha;
    const bars = sent.map((value, place) => h("div", { "data-axis": this.axes[place] },
      h("span", {}, this.axes[place]),
      h("i", { style: `width: ${Math.min(1, value) * 100}%` }),
      h("b", {}, value.toFixed(2))));
    const share = own > 0
      ? `The speaker's own feeling keeps ${Math.round(own * 100)}%.`
      : "At this strength it erases the speaker's voice.";
    fill(this.picture, h("div", {}, bars), h("figcaption", {}, `The vector that is sent, with a strength of ${values.emo_alpha}. ${share}`));
  }
}

customElements.define("vb-named-emotions", NamedEmotions);
customElements.define("vb-emotion", Emotion);
