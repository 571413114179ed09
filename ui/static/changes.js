// Telling every list, in this window and in the others, that the library has changed.

/** @typedef {{ deleted?: string }} Change */

const here = new EventTarget();
const elsewhere = new BroadcastChannel(`voicebooth:${location.pathname}`);
elsewhere.onmessage = ({ data }) => here.dispatchEvent(new CustomEvent(data.topic, { detail: data.detail }));

/**
 * @param {"takes" | "voices"} topic
 * @param {Change} detail
 */
export function tell(topic, detail = {}) {
  here.dispatchEvent(new CustomEvent(topic, { detail }));
  elsewhere.postMessage({ topic, detail });
}

/**
 * @param {"takes" | "voices"} topic
 * @param {(change: Change) => void} listener
 */
export function watch(topic, listener) {
  here.addEventListener(topic, (event) => event instanceof CustomEvent && listener(event.detail));
}
