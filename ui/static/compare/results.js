// A comparison's clips side by side, and the controls that play them.

import { button, clock, fill, h, iconButton } from "../dom.js";
import { takeFloor } from "../floor.js";
import { wakeSpeakers } from "../player/speakers.js";
import { card } from "./card.js";
import { Deck } from "./deck.js";
import { pictureOf, soundOf } from "./media.js";

function shuffled(items) {
  return items.map((item) => [Math.random(), item]).sort(([a], [b]) => a - b).map(([, item]) => item);
}

export class Results {
  /** `onpick` is called when a pick has shown the names. `makeTest` is given only for the owner. */
  constructor({ onpick, makeTest }) {
    this.onpick = onpick;
    this.toggle = iconButton("play", "Play", () => this.playOrPause(), { class: "vb-icon vb-round vb-primary" });
    this.time = h("span", { class: "vb-time" });
    this.hint = h("p", { class: "vb-muted vb-words", role: "status" });
    this.loop = h("input", { type: "checkbox", onchange: () => (this.playback.loops = this.loop.checked) });
    this.makeTest = makeTest && button("Make it a listening test", () => makeTest(this.comparison));
    this.cards = h("ol", { class: "vb-clips", "aria-label": "Clips" });
    this.element = h("section", { "aria-label": "Comparison", hidden: true },
      h("div", { class: "vb-row vb-transport" }, this.toggle, this.time, this.hint,
        h("div", { class: "vb-row" }, h("label", { class: "vb-chip" }, this.loop, "Loop"), this.makeTest)),
      this.cards);
  }

  /** `comparison` is `{text, clips}`, or null to show nothing. */
  show(comparison, blind) {
    const clips = comparison?.clips.map((clip) => ({ ...clip, sound: soundOf(clip), picture: pictureOf(clip), pcm: null }));
    this.comparison = comparison && { ...comparison, clips };
    this.element.hidden = !comparison;
    this.arrange(blind);
  }

  /** Hiding the names shuffles the clips and goes back to the start. */
  arrange(blind) {
    this.stop();
    if (!this.comparison) return void (this.playback = null);
    const { clips } = this.comparison;
    this.clips = blind ? shuffled(clips) : clips;
    this.playback = new Deck(this.clips.map(({ sound }) => sound), () => wakeSpeakers(clips[0].rate_hz), () => this.draw());
    this.playback.loops = this.loop.checked;
    this.layOut(blind);
  }

  /** Show the names, and leave each clip under the key at which it was heard. */
  reveal(picked) {
    if (this.comparison) this.layOut(false, picked);
  }

  layOut(blind, picked) {
    const { clips, playback: deck } = this;
    const longestS = Math.max(...clips.map(({ sound }) => sound.duration));
    this.blind = blind;
    this.cards.dataset.count = clips.length;
    fill(this.cards, clips.map((clip, index) => card(clip, {
      number: index + 1, longestS, blind, deck, picked: clip === picked,
      play: (place) => this.play(index, place),
      pick: () => this.pick(index),
    })));
    const keys = clips.length > 1 ? `Matched in loudness. Tap a name, or press 1 ${clips.length > 2 ? "to" : "or"} ${clips.length}, to switch.` : "";
    fill(this.hint, picked ? `You picked ${picked.name}.` : [keys, blind && " Pick the best to see which is which."]);
    if (this.makeTest) this.makeTest.hidden = clips.length < 2;
    this.draw();
  }

  pick(index) {
    this.reveal(this.clips[index]);
    this.cards.children[index].querySelector("button").focus();
    this.onpick();
  }

  play(index, place) {
    if (!this.playback || index >= this.clips.length) return;
    takeFloor(this.playback);
    this.playback.play(index, place);
  }

  playOrPause() {
    if (this.playback?.playing) this.stop();
    else this.play();
  }

  stop() {
    this.playback?.pause();
  }

  draw() {
    cancelAnimationFrame(this.frame);
    if (!this.playback) return;
    const { playing, chosen, place, durationS } = this.playback;
    this.element.dataset.state = playing ? "playing" : "paused";
    this.toggle.dataset.icon = playing ? "pause" : "play";
    this.toggle.ariaLabel = this.toggle.title = playing ? "Pause" : "Play";
    this.time.textContent = this.blind ? "" : `${clock(place * durationS)} / ${clock(durationS)}`;
    this.cards.style.setProperty("--vb-place", place);
    [...this.cards.children].forEach((element, index) => {
      element.setAttribute("aria-current", index === chosen);
      element.querySelector(".vb-strip").setAttribute("aria-valuenow", Math.floor(100 * place));
    });
    if (playing) this.frame = requestAnimationFrame(() => this.draw());
  }
}
