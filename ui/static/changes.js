// Telling every list, in this window and in the others, that the library has changed.

/** @typedef {{ deleted?: string, ended?: string, state?: string, named?: string }} Change */
/** @typedef {{ id: string, status: string, revision: number, segments: Array<{ chosen: number | null }> }} Take */

const here = new EventTarget();
const elsewhere = new BroadcastChannel(`voicebooth:${location.pathname}`);
elsewhere.addEventListener("message", ({ data }) =>
  here.dispatchEvent(new CustomEvent(data.topic, { detail: data.detail })),
);

/**
 * @param {"takes" | "voices"} topic
 * @param {Change} detail
 */
export function tell(topic, detail = {}) {
  here.dispatchEvent(new CustomEvent(topic, { detail }));
  elsewhere.postMessage({ topic, detail });
}

/**
 * It differs whenever what is heard of the take does.
 * @param {Take} take
 */
export const stateOf = ({ status, revision, segments }) =>
  `${status} ${revision} ${segments.map(({ chosen }) => chosen)}`;

/** @param {Take} take */
export const tellEnded = (take) => tell("takes", { ended: take.id, state: stateOf(take) });

/**
 * @param {"takes" | "voices"} topic
 * @param {(change: Change) => void} listener
 */
export function watch(topic, listener) {
  here.addEventListener(topic, (event) => event instanceof CustomEvent && listener(event.detail));
}
