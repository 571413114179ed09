// One sound or one recording at a time, and one Stop for all that the page has begun.

/** @type {{ pause(): void } | null} */
let holder = null;
/** @type {Array<() => void>} */
const stoppers = [];

/**
 * Call this before making a sound or opening the microphone.
 * @param {{ pause(): void }} next
 */
export function takeFloor(next) {
  const last = holder;
  holder = next;
  if (last !== next) last?.pause();
}

/** @param {() => void} stop */
export const whenStopped = (stop) => stoppers.push(stop);

export function stopEverything() {
  holder?.pause();
  for (const stop of stoppers) stop();
}

document.addEventListener("play", ({ target }) => target instanceof HTMLMediaElement && takeFloor(target), true);
