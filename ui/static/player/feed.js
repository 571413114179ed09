// Reading a take's events from the server, and picking them up again after a dropped connection.

import { ApiError, events, post, request } from "../api.js";
import { inPageWords } from "../wording.js";

const RETRIES = 40;
const RETRY_MS = 750;
const GATEWAY_ERRORS = [502, 503, 504];

export class Feed {
  /** `on` has a method for each type of event, and `lost` for when the connection drops. */
  constructor(on) {
    this.on = on;
    this.received = 0;
    this.leaving = new AbortController();
  }

  /** Resolves after the `end` event. Give an `order` for a new take, the take to make `again`, or the `id` of one. */
  async run({ order = null, again = "", id = "" }) {
    this.id = id;
    for (this.failures = 0; ; this.failures++) {
      try {
        const { signal } = this.leaving;
        const response = this.id
          ? await request(`api/takes/${this.id}/stream?start=${this.received}`, { signal })
          : await request(again ? `api/takes/${again}/again` : "api/takes", { json: order ?? {}, signal });
        if (await this.read(response)) return;
      } catch (error) {
        if (this.leaving.signal.aborted) return;
        if (!this.id || (error.status && !GATEWAY_ERRORS.includes(error.status))) throw error;
      }
      if (!this.id || this.failures >= RETRIES) {
        throw new ApiError("The connection was lost. What was made is kept, and can be resumed once you are back online.");
      }
      this.on.lost?.();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  async read(response) {
    for await (const event of events(response)) {
      this.failures = 0;
      if (event.type === "take") this.opened(event.id);
      if (event.type === "audio") this.received += event.samples;
      if (event.type === "end") this.ended = true;
      if (event.take?.error) event.take.error = inPageWords(event.take.error);
      if (!this.left) this.on[event.type]?.(event);
      if (this.ended) return true;
    }
    return false;
  }

  opened(id) {
    this.id = id;
    if (this.stopWanted) this.stop();
    if (this.left) this.leaving.abort();
  }

  /** End the making of the take. Its events go on, to say how it ended. */
  stop() {
    this.stopWanted = true;
    // If this is lost, the server stops the take anyway once nobody follows it.
    if (this.id && !this.ended) post(`api/takes/${this.id}/stop`).catch(() => {});
  }

  /** Hear no more of it. One that has no id yet is read that far, so that it can be stopped. */
  leave() {
    this.left = true;
    if (this.id) this.leaving.abort();
  }
}
