// A model's own voices by language, each with a sentence in that language to try it on.

import { button, fill, h } from "../dom.js";
import { FormWidget } from "./form.js";
import { hear } from "./showcase.js";

class PresetVoices extends FormWidget {
  build() {
    const { languages } = this.form;
    this.radios = [];
    this.sample = h("q", { dir: "auto" });
    const rows = languages.map((language) =>
      h("div", { class: "vb-language" }, h("span", {}, language.name),
        h("div", { class: "vb-row" }, language.voices.map((voice) => this.option(voice, language)))));
    fill(this,
      h("fieldset", {}, h("legend", { class: "vb-label" }, "Voice"), rows),
      h("p", { class: "vb-sample" }, this.sample,
        button("Hear this sample", (event) => this.hearSample(event))));
    this.form.watch(() => this.draw());
  }

  hearSample(event) {
    const { engineName: engine, values } = this.form;
    return hear(this.form, event, { engine, use: "sample", name: values.voice }, ({ text }) => ({ text }));
  }

  option(voice, language) {
    const radio = h("input", {
      type: "radio",
      name: `${this.form.name}-voice`,
      value: voice.name,
      "aria-label": `${language.name}, ${voice.label.toLowerCase()}`,
      onchange: () => this.choose(voice, language),
    });
    this.radios.push(radio);
    return h("label", { class: "vb-chip" }, radio, voice.label);
  }

  /** The sample replaces only a text of ours, never one that somebody typed. */
  choose(voice, language) {
    const { languages, examples, values } = this.form;
    const ours = ["", ...languages.map(({ sample }) => sample), ...examples.map(({ text }) => text)];
    this.form.edit({ voice: voice.name, ...(ours.includes(values.text.trim()) && { text: language.sample }) });
  }

  draw() {
    const { languages, values, status } = this.form;
    for (const radio of this.radios) {
      radio.checked = radio.value === values.voice;
      radio.disabled = Boolean(status?.voices?.length) && !status.voices.includes(radio.value);
    }
    fill(this.sample, languages.find(({ voices }) => voices.some(({ name }) => name === values.voice))?.sample);
  }
}

customElements.define("vb-preset-voices", PresetVoices);
