// One trial: its clips, its scale and its keys.

import { say, sayEmotion } from "./language.js";
import { Player, fromTemplate } from "./player.js";

const LETTERS = "ABCDEFGHIJKL";
const byId = (id) => document.getElementById(id);

export class Trial {
  #keys = new Map();
  #required = [];
  #sliders = [];
  #open = true;
  #lastKey = null;

  constructor(test, view, clips, reference) {
    for (const id of ["reference", "clips"]) byId(id).replaceChildren();
    byId("scale").replaceChildren(byId("scale").firstElementChild);
    byId("clips").className = byId("scale").className = test.method;
    byId("hidden-reference").hidden = test.method !== "mushra";
    byId("sentence").textContent = view.text;
    byId("asked").hidden = !view.emotion;
    byId("asked").lastElementChild.textContent = sayEmotion(view.emotion ?? "", test.chinese_emotions);
    if (reference) {
      byId("reference").append(this.#player("R", say("Reference"), reference, view.must_hear_reference));
    }
    clips.forEach((blob, i) => {
      const label = clips.length > 1 ? LETTERS[i] : "Play";
      byId("clips").append(this.#player(label[0], clips.length > 1 ? label : say(label), blob, true));
      if (test.method === "mushra") byId("clips").append(this.#slider(test, label));
    });
    if (test.method === "mushra") this.#addBands(test);
    else this.#addChoices(test);
    this.#explainKeys(test, clips.length, reference);
    this.#refresh();
  }

  // Resolves with the scores, once, however often Next is pressed.
  answer() {
    return new Promise((resolve) => {
      byId("rating").oninput = () => this.#refresh();
      document.onkeydown = (event) => this.#onKey(event);
      byId("rating").onsubmit = (event) => {
        event.preventDefault();
        if (!this.#open || this.#missing()) return;
        this.#open = false;
        document.onkeydown = null;
        this.#refresh();
        for (const player of this.#keys.values()) player.close();
        resolve(this.#scores());
      };
    });
  }

  #player(key, label, blob, required) {
    const player = new Player(label, blob, () => {
      if (!this.#open) return;
      this.#refresh();
      this.#follow(this.#lastKey);
    });
    player.button.addEventListener("click", () => this.#follow(key));
    this.#keys.set(key, player);
    if (required) this.#required.push(player);
    return player.button;
  }

  #slider(test, label) {
    const row = fromTemplate("slider");
    const input = Object.assign(row.querySelector("input"), { min: test.low, max: test.high });
    input.setAttribute("aria-label", say("Score for {}", label));
    // A press that leaves the thumb where it was is a score too. A finger's makes no click.
    for (const type of ["input", "click", "pointerup"]) {
      input.addEventListener(type, () => {
        if (input.disabled) return;
        row.classList.add("set");
        row.querySelector("output").textContent = input.value;
        this.#refresh();
      });
    }
    this.#sliders.push(input);
    return row;
  }

  #addBands(test) {
    const bands = Object.assign(document.createElement("div"), { className: "bands" });
    for (const textContent of test.labels.map((label) => say(label))) {
      bands.append(Object.assign(document.createElement("span"), { textContent }));
    }
    byId("clips").prepend(bands);
  }

  #addChoices(test) {
    const add = (value, key, label) => {
      const choice = fromTemplate("choice");
      Object.assign(choice.querySelector("input"), { value }).dataset.key = key;
      choice.querySelector("b").textContent = key;
      choice.querySelector("span").textContent = label;
      byId("scale").append(choice);
    };
    test.labels.forEach((label, i) => add(test.low + i, i + 1, say(label)));
    test.emotions.forEach((name, i) => add(i + 1, i + 1, sayEmotion(name, test.chinese_emotions)));
    if (test.emotions.length) add(0, 0, say("Only noise"));
  }

  #explainKeys(test, clips, reference) {
    const letters = clips > 2 ? [say("A to {}", LETTERS[clips - 1])] : clips > 1 ? ["A", "B"] : ["P"];
    if (reference) letters.push("R");
    const rate = this.#sliders.length
      ? say("the arrows score the version last played")
      : test.emotions.length
        ? say("0 to {} answer", test.emotions.length)
        : say("1 to {} rate", test.labels.length);
    const either = letters.reduce((first, second) => say("{} or {}", first, second));
    byId("keys").textContent =
      say("Keys: Space plays the next clip, {} plays that one, {}, Enter moves on.", either, rate);
  }

  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const onButton = event.target instanceof HTMLButtonElement;
    const key = event.key.toUpperCase();
    if (this.#keys.has(key)) this.#play(key);
    else if (/^\d$/.test(key)) this.#choose(key);
    else if (key === " " && !onButton && event.target.type !== "radio") this.#playNext();
    else if (key === "ENTER" && !onButton) byId("rating").requestSubmit();
    else return;
    event.preventDefault();
  }

  #play(key) {
    this.#keys.get(key).button.click();
  }

  // The arrows go to whatever has the focus. A slider takes it once every clip has been heard.
  #follow(key) {
    this.#lastKey = key;
    this.#sliders[LETTERS.indexOf(key)]?.focus();
  }

  #playNext() {
    const keys = [...this.#keys.keys()];
    const unheard = this.#required.find((player) => !player.heard);
    if (unheard) unheard.button.click();
    else this.#play(keys[(keys.indexOf(this.#lastKey) + 1) % keys.length]);
  }

  #choose(key) {
    const input = byId("scale").querySelector(`[data-key="${key}"]`);
    input?.click();
    input?.focus();
  }

  #allHeard() {
    return this.#required.every((player) => player.heard);
  }

  #scores() {
    const inputs = this.#sliders.length
      ? this.#sliders.filter((input) => input.closest(".set"))
      : byId("scale").querySelectorAll(":checked");
    return [...inputs].map((input) => Number(input.value));
  }

  #missing() {
    if (!this.#allHeard()) return this.#required.length > 1 ? "Listen to each clip first." : "Listen to the clip first.";
    if (this.#scores().length >= Math.max(this.#sliders.length, 1)) return "";
    if (byId("scale").className === "emotion") return "Choose an answer.";
    return this.#sliders.length ? "Give every version a score." : "Choose a rating.";
  }

  #refresh() {
    const locked = !this.#open || !this.#allHeard();
    for (const control of [byId("scale"), ...this.#sliders]) control.disabled = locked;
    byId("next").disabled = !this.#open || Boolean(this.#missing());
    byId("hint").textContent = say(this.#open ? this.#missing() : "Saving…");
  }
}
