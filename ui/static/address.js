// What stands after the # in the page's address: the open tab, and for a moment a sign-in key.

// People paste a key in as it is. So a + is no space here, and only the tab can follow a key.
const KEY = /([#&]key=)(.*?)(?=&tab=|$)/;

function parts() {
  const escaped = location.hash.replace(KEY, (_, name, key) => name + key.replaceAll("&", "%26"));
  return new URLSearchParams(escaped.slice(1).replaceAll("+", "%2B"));
}

/** @param {string} name */
export const fromAddress = (name) => parts().get(name);

/**
 * @param {string} name
 * @param {string | null} value
 */
export function putInAddress(name, value) {
  const all = parts();
  if (value === null) all.delete(name);
  else all.set(name, value);
  const fragment = all.size ? `#${all}`.replaceAll("+", "%20") : "";
  history.replaceState(history.state, "", location.pathname + location.search + fragment);
}
