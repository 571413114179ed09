// Links that open a tab with a text, its settings and its seed. All of it is after the #, which a
// browser sends to no server.

import { fromAddress, putInAddress } from "../address.js";
import { api } from "../api.js";
import { appears } from "../dom.js";
import { listVoices } from "../voices.js";
import { forms } from "./form.js";

const CLIP_ID = /^[\w-]+$/;
const VOICE_TAG = /\[ ?voice[\s:="“]+([^\]"”]*)/gi;
const BROKEN = "This link is cut short, or is for a model that is not here. Ask for it again.";

/** @typedef {{ model: string, text: string, settings: Record<string, any>, seed: number | null }} Order */

/**
 * A recording that others cannot use gives way to the example voice, and its transcript goes with it.
 * @param {any} form
 * @param {Order} order
 */
export async function linkTo(form, order) {
  const settings = { ...order.settings };
  let caution = "";
  for (const { setting, start, transcript } of form.fields.filter((/** @type {any} */ field) => field.clip)) {
    const clip = settings[setting] && (await api(`api/clips/${settings[setting]}`));
    if (!clip || clip.shared || clip.example) continue;
    caution = " Your recording stays with you, so the link has an example voice in its place.";
    settings[setting] = start;
    delete settings[transcript];
  }
  const tagged = [...order.text.matchAll(VOICE_TAG)].map(([, name]) => name.trim().toLowerCase());
  for (const { name, shared, mine } of tagged.length ? await listVoices() : []) {
    if (mine && !shared && tagged.includes(name.toLowerCase())) caution += ` Others do not have your voice “${name}”.`;
  }
  const shared = encodeURIComponent(JSON.stringify({ ...order, settings }));
  return { caution, link: `${location.origin}${location.pathname}#tab=${form.name}&share=${shared}` };
}

/** @param {string} shared */
function fillFrom(shared) {
  /** @type {Order} */
  const { model, text, settings, seed } = JSON.parse(shared);
  const home = forms.find((/** @type {any} */ form) => Object.hasOwn(form.engines, model));
  const isPlain = (/** @type {unknown} */ value) => typeof value !== "object";
  const isUsable = (/** @type {any} */ { setting, clip }) => !clip || CLIP_ID.test(settings[setting] ?? "none");
  if (typeof text !== "string" || !Object.values(settings).flat().every(isPlain) || !home.fields.every(isUsable)) {
    throw new TypeError(BROKEN);
  }
  home.restore({ model, text, settings, seed });
}

async function openShared() {
  const shared = fromAddress("share");
  if (shared === null) return;
  // Or a reload would undo what was changed since.
  putInAddress("share", null);
  try {
    fillFrom(shared);
  } catch {
    (await appears(() => Reflect.get(document.querySelector("vb-header") ?? {}, "banner"))).say(BROKEN, "error");
  }
}

addEventListener("hashchange", openShared);
// Once every script has taught its form what it knows.
setTimeout(openShared);
