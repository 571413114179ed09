// Following the takes that this window began but no player shows, since the server stops a take that
// nobody follows. They are picked up again after a reload.

import { tellEnded } from "../changes.js";
import { draft, keepDraft } from "../drafts.js";
import { whenStopped } from "../floor.js";
import { Feed } from "./feed.js";

/** @type {Set<string>} */
const beingMade = new Set(draft("making"));
/** @type {Set<Feed>} */
const feeds = new Set();
/**
 * By a take's id, or by its feed while it has none.
 * @type {Map<string | Feed, EventTarget>}
 */
const homes = new Map();

/**
 * @param {string} id
 * @param {boolean} isMade
 */
export function noteMaking(id, isMade) {
  if (isMade) beingMade.add(id);
  else if (!beingMade.delete(id)) return;
  keepDraft("making", [...beingMade], { forNewWindows: false });
}

/** @param {string} id */
export const isOurs = (id) => beingMade.has(id);

/**
 * @param {Feed} feed
 * @param {EventTarget} [home] The form whose take it is.
 */
export function followUnseen(feed, home) {
  // A browser opens only six connections to a server.
  for (const other of feeds) if (feed.id && other.id === feed.id && feeds.delete(other)) other.leave();
  feeds.add(feed);
  if (home) homes.set(feed.id || feed, home);
  feed.on = {
    end: (/** @type {{ take: import("../changes.js").Take }} */ { take }) => {
      feeds.delete(feed);
      noteMaking(feed.id, false);
      for (const key of [feed, feed.id]) {
        homes.get(key)?.dispatchEvent(new CustomEvent("take", { detail: take }));
        homes.delete(key);
      }
      tellEnded(take);
    },
  };
}

/**
 * @param {string} id
 * @param {EventTarget} [home]
 */
export function followById(id, home) {
  const feed = new Feed({});
  feed.run({ id }).catch((error) => error.status && noteMaking(id, false));
  followUnseen(feed, home);
}

for (const id of beingMade) followById(id);

whenStopped(() => {
  for (const feed of feeds) feed.stop();
});
