// Who this page acts as. That holds for as long as it is loaded: any change reloads every window.

import { fromAddress, putInAddress } from "./address.js";
import { clearDrafts, draft, draftsWereCleared, keepDraft } from "./drafts.js";
import { recall, remember } from "./storage.js";

const WRONG_LINK = "The key in that sign-in link is not the owner's, so nothing was changed.";
const OLD_KEY = "The owner's key has changed, so you were signed out. Sign in again.";

const offered = fromAddress("key");
if (offered !== null) putInAddress("key", null);
// A link that carried a visitor's key would put all that we make in its sender's library.
const linked = offered && /^[!-~]+$/.test(offered) && !offered.startsWith("visitor-") ? offered : null;

/** @type {string | null} */
let stored = recall("owner-key");
export const ownerKey = linked ?? stored;

/** What the person has yet to be told about signing in. */
export const news = offered && !linked ? WRONG_LINK : draft("news");
if (news) keepDraft("news", null, { forNewWindows: false });

function visitorKey() {
  if (!recall("visitor-key")) {
    const bytes = [...crypto.getRandomValues(new Uint8Array(20))];
    remember("visitor-key", `visitor-${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`);
  }
  return String(recall("visitor-key"));
}

const key = ownerKey ?? visitorKey();
export const currentKey = () => key;

/** A link's key replaces the stored one only once the server has taken it. */
export function ownerKeyWorks() {
  stored = ownerKey;
  remember("owner-key", ownerKey);
}

export function ownerKeyFailed() {
  const wasStored = ownerKey === stored;
  if (wasStored) remember("owner-key", null);
  keepDraft("news", wasStored ? OLD_KEY : WRONG_LINK, { forNewWindows: false });
  location.reload();
}

/** @param {string} checkedKey */
export function becomeOwner(checkedKey) {
  remember("owner-key", checkedKey);
  location.reload();
}

export function signOut() {
  remember("owner-key", null);
  startAfresh();
}

export function startAfresh() {
  clearDrafts();
  location.reload();
}

function reloadIfOutdated() {
  const isSame = recall("owner-key") === stored && (ownerKey || recall("visitor-key") === key);
  if (!isSame || draftsWereCleared() || fromAddress("key") !== null) location.reload();
}

for (const type of ["storage", "pageshow", "hashchange"]) addEventListener(type, reloadIfOutdated);
