// A message that is about something that can change goes when that does.

/** @type {Map<{ say(text: string): void }, () => boolean>} */
const standing = new Map();

/**
 * @param {{ say(text: string): void }} notice
 * @param {(() => unknown) | null} cause Gives what the notice's message is about, or is null if that cannot change.
 */
export function tieTo(notice, cause) {
  const then = cause && JSON.stringify(cause());
  if (cause) standing.set(notice, () => JSON.stringify(cause()) === then);
  else standing.delete(notice);
}

export function dropOutdated() {
  for (const [notice, holds] of standing) if (!holds()) notice.say("");
}

addEventListener("input", dropOutdated);
