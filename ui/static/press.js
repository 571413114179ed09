// One press is one action, for every button and form on the page.

// What a first click does may put another button, or another meaning, under the second.
addEventListener(
  "click",
  (click) => {
    if (click.detail < 2 || !(click.target instanceof Element && click.target.closest("button:not([role=tab])")))
      return;
    click.preventDefault();
    click.stopPropagation();
  },
  true,
);

// A browser sends no form that has a wrong value, and says why only if it can show the field.
addEventListener(
  "invalid",
  ({ target }) => {
    for (const fold of document.querySelectorAll("details")) fold.open ||= fold.contains(/** @type {Node} */ (target));
  },
  true,
);

/**
 * While the promise that `act` returns is pending, presses are passed over.
 * @param {(event: Event) => unknown} act
 */
export function oneAtATime(act) {
  let isBusy = false;
  return async (/** @type {Event} */ event) => {
    if (event.type === "submit") event.preventDefault();
    if (isBusy) return;
    const outcome = act(event);
    if (!(outcome instanceof Promise)) return;
    isBusy = true;
    await outcome.finally(() => {
      isBusy = false;
    });
  };
}
