// Asking before anything is deleted for good.

import { button, h, iconButton } from "./dom.js";

/**
 * Resolves with whether to go ahead.
 * @param {string} question
 * @param {string} consequences
 * @returns {Promise<boolean>}
 */
export function mayDelete(question, consequences) {
  if (document.querySelector(".vb-dialog")) return Promise.resolve(false);
  const answer = (/** @type {string} */ value) => () => dialog.close(value);
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: "vb-card vb-dialog", role: "alertdialog", "aria-label": question },
    h("h2", { dir: "auto" }, question),
    h("p", {}, consequences, " This cannot be undone."),
    h(
      "div",
      { class: "vb-row" },
      button("Keep", answer(""), { autofocus: true }),
      button("Delete", answer("delete"), { class: "vb-button vb-danger" }),
    ),
  );
  document.querySelector("vb-header")?.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "delete");
    };
  });
}

/**
 * A bin for what is cheap to add again.
 * @param {string} label
 * @param {() => void} remove
 */
export const removeButton = (label, remove) => iconButton("trash", label, () => remove());

/**
 * @param {number} number
 * @param {string} noun
 */
export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
