// Keeping one row of a list where it is on the screen, while what is above it changes height.

export class Steady {
  /** @type {{ place: number, middle: number } | null} */
  held = null;

  /**
   * @param {HTMLElement} list
   * @param {HTMLElement} around
   */
  constructor(list, around) {
    this.list = list;
    new MutationObserver(() => this.restore()).observe(around, { childList: true, subtree: true });
    for (const type of ["wheel", "touchmove", "keydown", "pointerdown"]) {
      addEventListener(type, () => this.release(), { capture: true, passive: true });
    }
  }

  /** @param {number} place */
  middleOf(place) {
    const box = this.list.children[place]?.getBoundingClientRect();
    return box?.height ? box.top + box.height / 2 : null;
  }

  /**
   * It is held until the person does anything else.
   * @param {number} place
   */
  hold(place) {
    const middle = this.middleOf(place);
    this.held = middle === null ? null : { place, middle };
  }

  release() {
    this.held = null;
  }

  restore() {
    const { held } = this;
    if (!held) return;
    for (const scroller of [window, this.list]) {
      const moved = (this.middleOf(held.place) ?? held.middle) - held.middle;
      if (Math.abs(moved) >= 1) scroller.scrollBy({ top: moved, behavior: "instant" });
    }
  }
}
