// Following the takes that this window began but no player shows, since the server stops a take that
// nobody follows. They are picked up again after a reload.

import { tell } from "../changes.js";
import { draft, keepDraft } from "../drafts.js";
import { whenStopped } from "../floor.js";
import { Feed } from "./feed.js";

/** @type {Set<string>} */
const beingMade = new Set(draft("making"));
/** @type {Set<Feed>} */
const feeds = new Set();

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

/** @param {Feed} feed */
export function followUnseen(feed) {
  feeds.add(feed);
  feed.on = {
    end: () => {
      feeds.delete(feed);
      noteMaking(feed.id, false);
      tell("takes");
    },
  };
}

for (const id of beingMade) {
  const feed = new Feed({});
  followUnseen(feed);
  feed.run({ id }).catch((error) => error.status && noteMaking(id, false));
}

whenStopped(() => {
  for (const feed of feeds) feed.stop();
});
