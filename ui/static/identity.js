// Who this page acts as. That holds for as long as it is loaded: any change reloads every window.
// A person may refuse the reload, to save a recording. After a sign-out that page acts as nobody.

import { fromAddress, putInAddress } from "./address.js";
import { clearDrafts, draftsWereCleared } from "./drafts.js";
import { recall, remember } from "./storage.js";

const WRONG_LINK = "The key in that sign-in link is not the owner's, so nothing was changed.";
const OLD_KEY = "The owner's key has changed, so you were signed out. Sign in again.";
const SIGNED_OUT = "You are signed out. Download any recording that you want to keep, then reload this page.";

const offered = fromAddress("key");
if (offered !== null) putInAddress("key", null);
// A link that carried a visitor's key would put all that we make in its sender's library.
const linked = offered && !offered.startsWith("visitor-") ? offered : null;

/** @type {string | null} */
let stored = recall("owner-key");
export const ownerKey = linked ?? stored;

/** What the person has yet to be told about signing in. */
export const news = offered && !linked ? WRONG_LINK : history.state?.news;
if (news) history.replaceState(null, "");

function visitorKey() {
  if (!recall("visitor-key")) {
    const bytes = [...crypto.getRandomValues(new Uint8Array(20))];
    remember("visitor-key", `visitor-${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`);
  }
  return String(recall("visitor-key"));
}

const key = ownerKey ?? visitorKey();
let isSignedOut = false;
let wasReloaded = false;

export function currentKey() {
  if (isSignedOut) throw new Error(SIGNED_OUT);
  return key;
}

/** A link's key replaces the stored one only once the server has taken it. */
export function ownerKeyWorks() {
  if (stored === ownerKey) return;
  stored = ownerKey;
  remember("owner-key", ownerKey);
}

export function ownerKeyFailed() {
  const wasStored = ownerKey === stored;
  // Not a draft, since those go with the key.
  history.replaceState({ news: wasStored ? OLD_KEY : WRONG_LINK }, "");
  // Another window may already have signed in with the new key.
  if (wasStored && recall("owner-key") === ownerKey) signOut();
  else reload();
}

/** @param {string} checkedKey */
export function becomeOwner(checkedKey) {
  remember("owner-key", checkedKey);
  reload();
}

export function signOut() {
  remember("owner-key", null);
  startAfresh();
}

export function startAfresh() {
  clearDrafts();
  reload();
}

function reload() {
  wasReloaded = true;
  isSignedOut ||= Boolean(ownerKey) && recall("owner-key") !== ownerKey;
  if (isSignedOut) addEventListener("beforeunload", warnIfStaying, { once: true });
  location.reload();
}

const warning = Object.assign(document.createElement("p"), { className: "vb-callout", role: "alert" });

/** @param {Event} unloading */
function warnIfStaying(unloading) {
  if (!unloading.defaultPrevented) return;
  warning.textContent = SIGNED_OUT;
  document.body.prepend(warning);
}

/** @param {Event} event */
function reloadIfOutdated(event) {
  // Whoever has stayed is not asked again each time that another window keeps a draft.
  if (event.type === "storage" && wasReloaded && (isSignedOut || !ownerKey)) return;
  const isSame = recall("owner-key") === stored && (ownerKey || recall("visitor-key") === key);
  if (!isSame || draftsWereCleared() || fromAddress("key") !== null) reload();
}

for (const type of ["storage", "pageshow", "hashchange"]) addEventListener(type, reloadIfOutdated);
