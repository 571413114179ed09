// Talking to the app. Every address is relative, so the page works under any path prefix.

import { say, sayMessage } from "./language.js";

const RETRY_MS = 1000;
const TIMEOUT_MS = 20000;
const CLIP_TIMEOUT_MS = 120000;

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function showTrouble(message) {
  const banner = document.getElementById("trouble");
  banner.textContent = message;
  banner.hidden = !message;
}

// Keeps trying while the app is out of reach. It stores a repeated answer only once.
async function persist(path, options, read, timeoutMs) {
  for (let troubled = false; ; troubled = true) {
    let trouble = say("The connection was lost. Trying again… Your ratings so far are safe.");
    try {
      const response = await fetch(path, { ...options, signal: AbortSignal.timeout(timeoutMs) });
      if (response.ok) {
        const result = await read(response);
        if (troubled) showTrouble("");
        return result;
      }
      // A proxy's own error page is not JSON, and so counts as a lost connection.
      const { error } = await response.json();
      if (response.status < 500 && response.status !== 429) {
        throw new Refusal(response.status, sayMessage(error.message));
      }
      trouble = `${sayMessage(error.message)} ${say("Trying again…")}`;
    } catch (error) {
      if (error instanceof Refusal) throw error;
    }
    showTrouble(trouble);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

export function ask(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  return persist(path, options, (response) => response.json(), TIMEOUT_MS);
}

export async function download(path) {
  const bytes = await persist(path, {}, (response) => response.arrayBuffer(), CLIP_TIMEOUT_MS);
  return new Blob([bytes], { type: "audio/wav" });
}
