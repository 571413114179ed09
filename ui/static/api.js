// Calling our routes as the person at this browser.

import { recall, remember } from "./storage.js";

/** The app's root, wherever a proxy has put it. */
export const url = (path) => new URL(`../${path}`, import.meta.url).href;

/** `status` is 0 when the server was not reached. */
export class ApiError extends Error {
  constructor(message, status = 0, param = null) {
    super(message);
    Object.assign(this, { status, param });
  }
}

const linkedKey = new URLSearchParams(location.hash.slice(1)).get("key");
if (linkedKey) {
  // A link that carried a visitor's key would put all that we make in its sender's library.
  if (/^[!-~]+$/.test(linkedKey) && !linkedKey.startsWith("visitor-")) remember("owner-key", linkedKey);
  history.replaceState(null, "", location.pathname + location.search);
}

function visitorKey() {
  if (!recall("visitor-key")) {
    const bytes = [...crypto.getRandomValues(new Uint8Array(20))];
    remember("visitor-key", `visitor-${bytes.map((b) => b.toString(16).padStart(2, "0")).join("")}`);
  }
  return recall("visitor-key");
}

export const currentKey = () => recall("owner-key") ?? visitorKey();

/** Resolves with the response, or throws an ApiError. Give `json` or a raw `body`. */
export async function request(path, { json, key = currentKey(), ...options } = {}) {
  const headers = { "X-Voicebooth-Key": key, ...options.headers };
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
  throw new ApiError(error?.message ?? `The server answered ${response.status}.`, response.status, error?.param);
}

/** `request`, for a route that answers with JSON or nothing. */
export async function api(path, options) {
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
    if (!person.owner && recall("owner-key")) throw new ApiError("That is not the owner's key.", 401);
    return person;
  }).catch((error) => {
    asked = null;
    if (error.status === 401 && recall("owner-key")) {
      remember("owner-key", null);
      return me();
    }
    return { owner: false, public: error.status === 401, refusal: error.message };
  });
  return asked;
}

export async function signIn(key) {
  const valid = /^[ -~]+$/.test(key) && (await api("api/me", { key })).owner;
  if (!valid) throw new ApiError("That is not the owner's key.", 401);
  remember("owner-key", key);
  location.reload();
}

export function signOut() {
  remember("owner-key", null);
  location.reload();
}
