// Hearing an example or a sample: the take that the server made earlier, or else a new one.

import { api } from "../api.js";
import { whenStopped } from "../floor.js";

/** @typedef {{ use: string, name: string, take: string | null, model: string, text: string, settings: object }} Piece */

// On a slow line, whatever the person does while an example is being looked up wins over it.
let presses = 0;
whenStopped(() => presses++);
addEventListener("input", () => presses++, true);
addEventListener("click", ({ target }) => target instanceof Element && target.closest(".vb-speak") && presses++, true);

/**
 * @param {string} engine
 * @returns {Promise<Piece[]>}
 */
export const piecesOf = (engine) => api(`api/showcase/${encodeURIComponent(engine)}`);

/**
 * `prepare` is given the piece, and returns what a new take would change in the form's order.
 * @param {any} form
 * @param {Event} press
 * @param {{ engine: string, use: string, name: string }} wanted
 * @param {(piece: Piece) => object | undefined} prepare
 */
export async function hear(form, press, { engine, use, name }, prepare) {
  const turn = ++presses;
  form.expectSpeech(press.timeStamp);
  const pieces = await piecesOf(engine).catch((error) => form.player.refusal.say(error.message, "error"));
  const piece = pieces?.find((/** @type {Piece} */ each) => each.use === use && each.name === name);
  if (!piece || turn !== presses) return;
  const changes = prepare(piece);
  if (!piece.take) return form.speak(changes);
  form.clickedAt = null;
  form.player.open({ id: piece.take });
}

/**
 * @param {any} form
 * @param {Event} press
 * @param {string} engine
 * @param {string} name
 */
export const hearExample = (form, press, engine, name) =>
  hear(form, press, { engine, use: "example", name }, (piece) => form.restore(piece));
