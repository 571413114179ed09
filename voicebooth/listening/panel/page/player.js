// One clip's button. It cannot seek, so only listening counts as having heard it.

import { say } from "./language.js";

const SHARE_TO_HEAR = 0.9;

export function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

export class Player {
  static #playing = null;
  #audio = new Audio();
  heard = false;

  constructor(label, blob, onHeard) {
    this.button = fromTemplate("player");
    this.button.querySelector(".label").textContent = label;
    this.button.addEventListener("click", () => this.toggle());
    this.#audio.src = URL.createObjectURL(blob);
    for (const type of ["play", "timeupdate", "pause", "ended"]) {
      this.#audio.addEventListener(type, () => this.#update(onHeard));
    }
  }

  toggle() {
    if (!this.#audio.paused) return this.#audio.pause();
    if (Player.#playing !== this) Player.#playing?.#audio.pause();
    Player.#playing = this;
    this.#audio.currentTime = 0;
    // Rejected only when another clip was started before this one began.
    this.#audio.play().catch(() => {});
  }

  close() {
    this.#audio.pause();
    URL.revokeObjectURL(this.#audio.src);
  }

  #update(onHeard) {
    const { played, duration, paused, currentTime } = this.#audio;
    this.button.setAttribute("aria-pressed", !paused);
    this.button.style.setProperty("--played", paused ? 0 : currentTime / duration || 0);
    let seconds = 0;
    for (let i = 0; i < played.length; i++) seconds += played.end(i) - played.start(i);
    if (!this.heard && seconds >= SHARE_TO_HEAR * duration) {
      this.heard = true;
      this.button.querySelector(".heard").textContent = say("heard");
      onHeard();
    }
  }
}
