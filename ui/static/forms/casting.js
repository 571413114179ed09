// The offer to turn a pasted script into tags, with one choice of voice for each character.

import { button, fill, h, option } from "../dom.js";
import { openEditor } from "../editor.js";
import { charactersIn, NOT_A_CHARACTER, withTags } from "./screenplay.js";
import { voiceMenu, voicesFor } from "./voice-menu.js";

const MOST_NAMED = 4;
const MOST_CHARACTERS = 100;

export class Casting {
  /** @type {HTMLElement} */
  element = h("div");
  /** @type {string[]} */
  names = [];

  /**
   * @param {any} form
   * @param {{ say(text: string, tone: string): void }} notice
   */
  constructor(form, notice) {
    this.form = form;
    this.notice = notice;
  }

  look() {
    const names = charactersIn(this.form.values.text).slice(0, MOST_CHARACTERS);
    if (String(names) === String(this.names)) return;
    this.names = names;
    this.offer();
  }

  offer() {
    const { names } = this;
    if (!names.length) return fill(this.element);
    const listed = names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? " and others" : "");
    const words = h(
      "span",
      { class: "vb-words" },
      `This looks like a script for ${listed}. As it is, the names will be read out.`,
    );
    fill(
      this.element,
      h(
        "div",
        { class: "vb-row vb-nowrap vb-update" },
        words,
        button("Cast it", () => this.ask()),
      ),
    );
  }

  async ask() {
    const { form, names } = this;
    const voices = await voicesFor(form.model);
    if (names !== this.names) return;
    const namesakes = names.map((name) => voices.find((voice) => voice.name.toUpperCase() === name));
    const others = voices.filter((voice) => !namesakes.includes(voice));
    const fields = names.map((name, place) => {
      const menu = voiceMenu(form.model, name, (namesakes[place] ?? others.shift())?.name ?? "");
      menu?.append(option(NOT_A_CHARACTER, "Not a character: read it out"));
      return menu && h("label", {}, h("small", {}, name), menu);
    });
    /** @param {Record<string, string>} cast */
    const save = async (cast) => {
      const { text, dropped } = withTags(form.values.text, cast, form.model.switches_emotion);
      form.replace({ text }, { isOwnWork: true });
      const lost = `${form.model.title} has no emotions, so these directions were left out: ${dropped.join("; ")}.`;
      if (dropped.length) this.notice.say(lost, "warning");
    };
    const alone = h("p", { class: "vb-muted" }, `${form.model.title} has one voice, so the names are only taken out.`);
    openEditor(this.element, {
      subject: `cast ${form.name} ${names}`,
      fields: [fields[0] ? h("div", { class: "vb-row" }, fields) : alone],
      action: "Turn it into tags",
      waiting: "",
      save,
      onclose: () => this.offer(),
    }).focus();
  }
}
