// What stands after the # in the page's address: the open tab, and for a moment a sign-in key.

const parts = () => new URLSearchParams(location.hash.slice(1));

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
  history.replaceState(null, "", location.pathname + location.search + (all.size ? `#${all}` : ""));
}
