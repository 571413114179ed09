// Calling our routes as the person at this browser.

import { becomeOwner, currentKey, ownerKey, ownerKeyFailed, ownerKeyWorks } from "./identity.js";
import { inPageWords } from "./wording.js";

/** The app's root, wherever a proxy has put it. */
export const url = (path) => new URL(`../${path}`, import.meta.url).href;

/** `status` is 0 when the server was not reached. */
export class ApiError extends Error {
  constructor(message, status = 0, param = null) {
    super(message);
    Object.assign(this, { status, param });
  }
}

/** Resolves with the response, or throws an ApiError. Give `json` or a raw `body`. */
export async function request(path, { json, key = currentKey(), ...options } = {}) {
  const headers = { "X-Voicebooth-Key": encodeURIComponent(key), ...options.headers };
  if (json !== undefined) {
    headers["Content-Type"] = "application/json";
    options = { method: "POST", body: JSON.stringify(json), ...options };
  }
  let response;
  try {
    response = await fetch(url(path), { ...options, headers });
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new ApiError("Voicebooth does not answer. Check your connection, and that it is running.");
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  if (error?.code === "not_signed_in" && key === ownerKey) {
    const left = leaving(ownerKeyFailed);
    // A recording has to fail, so that whoever stays for it can download it.
    if (!(options.body instanceof Blob)) return left;
  }
  const message = error?.message ?? `The server answered ${response.status}.`;
  // A test's form takes settings by the API's names.
  throw new ApiError(path.startsWith("api/listening") ? message : inPageWords(message), response.status, error?.param);
}

/** `request`, for a route that answers with JSON or nothing. */
export async function api(path, options = {}) {
  const response = await request(path, options);
  return response.status === 204 ? null : response.json();
}

export const post = (path, json = {}) => api(path, { json });

/** The events of a streaming route, in order. */
export async function* events(response) {
  if (!response.headers.get("Content-Type")?.startsWith("text/event-stream")) {
    throw new ApiError("Something between you and Voicebooth answered with a page, not audio.", 502);
  }
  const reader = response.body.getReader();
  const decoder = new TextDecoder();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + decoder.decode(read.value, { stream: true })).split("\n");
    rest = lines.pop();
    for (const line of lines) if (line.startsWith("data: ")) yield JSON.parse(line.slice(6));
  }
}

/** Have the browser save what an expiring link points to. */
export function download(path) {
  Object.assign(document.createElement("a"), { href: url(path), download: "" }).click();
}

let asked;

/** Who we are here, and what this server can do. */
export function me() {
  asked ??= api("api/me").then((person) => {
    if (ownerKey && !person.owner) return leaving(ownerKeyFailed);
    if (ownerKey) ownerKeyWorks();
    return person;
  }).catch((error) => {
    asked = null;
    return { owner: false, public: error.status === 401, closed: error.status === 401, refusal: error.message };
  });
  return asked;
}

export async function signIn(key) {
  const asKey = () => api("api/me", { key }).catch((error) => (error.status === 401 ? {} : Promise.reject(error)));
  if (!(await asKey()).owner) throw new ApiError("That is not the owner's key.", 401);
  becomeOwner(key);
}

/** For what reloads the page: nothing that waits for this goes on. */
function leaving(reload) {
  if (!leaving.begun) reload();
  leaving.begun = true;
  return new Promise(() => {});
}
