// What this browser remembers. In another site's frame, storage may be forbidden. The frame's name
// then stands in, which lasts as long as the frame does, and for the visitor's key a partitioned
// cookie, which browsers allow even when they block third-party cookies.

const PREFIX = "voicebooth:";
const LASTING = "visitor-key";
const YEAR_S = 365 * 24 * 3600;

function named() {
  return window.name.startsWith(PREFIX) ? JSON.parse(window.name.slice(PREFIX.length)) : {};
}

const fromCookie = () => document.cookie.match(/(?:^|; )__Host-voicebooth=([\w-]+)/)?.[1] ?? null;

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key));
  } catch {
    return named()[key] ?? (key === LASTING ? fromCookie() : null);
  }
}

export function remember(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    window.name = PREFIX + JSON.stringify({ ...named(), [key]: value });
    if (key !== LASTING) return;
    document.cookie = `__Host-voicebooth=${value}; Path=/; Max-Age=${YEAR_S}; SameSite=None; Secure; Partitioned`;
  }
}

/** Drop everything whose key begins with `start`. */
export function forget(start) {
  const kept = Object.entries(named()).filter(([key]) => !key.startsWith(start));
  if (window.name.startsWith(PREFIX)) window.name = PREFIX + JSON.stringify(Object.fromEntries(kept));
  try {
    for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX + start)) localStorage.removeItem(key);
  } catch {
    // Then the frame's name held it all.
  }
}

/** Whether the visitor's key will be lost with the frame. */
export function isForgetful() {
  try {
    return !localStorage;
  } catch {
    return !fromCookie();
  }
}
