// What a person has typed and chosen, kept through a reload. Each window has drafts of its own, and
// a new window starts from the latest.

import { forget, recall, remember } from "./storage.js";

const OWN = "voicebooth:drafts:";

// It rises whenever the drafts are cleared, which is how the other windows learn of that.
const eraNow = () => recall("era") ?? 0;
const era = eraNow();
const prefix = `${OWN}${era}:`;

/**
 * Storage may be forbidden, or full.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function inThisWindow(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

inThisWindow((storage) => {
  for (const key of Object.keys(storage)) if (key.startsWith(OWN) && !key.startsWith(prefix)) storage.removeItem(key);
});

export const draftsWereCleared = () => eraNow() !== era;

/** @param {string} name */
export function draft(name) {
  const own = inThisWindow((storage) => storage.getItem(prefix + name));
  if (own) return JSON.parse(own);
  const latest = recall(`draft:${name}`);
  inThisWindow((storage) => storage.setItem(prefix + name, JSON.stringify(latest)));
  return latest;
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function keepDraft(name, value, { forNewWindows = true } = {}) {
  if (draftsWereCleared()) return;
  const failed = inThisWindow((storage) => storage.setItem(prefix + name, JSON.stringify(value))) === null;
  if (failed || forNewWindows) remember(`draft:${name}`, value);
}

export function clearDrafts() {
  forget("draft:");
  remember("era", eraNow() + 1);
}
