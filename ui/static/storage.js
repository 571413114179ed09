// What this browser remembers. In another site's frame, storage may be forbidden: the frame's
// name then stands in, which lasts as long as the frame does.

const PREFIX = "voicebooth:";

function named() {
  return window.name.startsWith(PREFIX) ? JSON.parse(window.name.slice(PREFIX.length)) : {};
}

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key));
  } catch {
    return named()[key] ?? null;
  }
}

export function remember(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    window.name = PREFIX + JSON.stringify({ ...named(), [key]: value });
  }
}

/** Whether what we remember will be lost with the frame. */
export function isForgetful() {
  try {
    return !localStorage;
  } catch {
    return true;
  }
}
