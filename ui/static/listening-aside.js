// Forms for a new test that were being filled in when another took their place.

import { button, fill, h } from "./dom.js";
import { draft, keepDraft } from "./drafts.js";

const MOST_KEPT = 5;

/** @typedef {{values: {title?: string}, systems: {name: string}[]}} Form */

/** @returns {Form[]} */
const forms = () => draft("tests-aside") ?? [];

/** @param {Form} form */
const allBut = (form) => forms().filter((other) => JSON.stringify(other) !== JSON.stringify(form));

/** Clears the way for another form, and keeps the one that was being filled in. */
export function setFormAside() {
  const form = draft("test");
  if (form) keepDraft("tests-aside", [form, ...allBut(form)].slice(0, MOST_KEPT));
  keepDraft("test", null);
}

/** @param {() => void} reopen Shows the form again, once one has been brought back. */
export function formsAside(reopen) {
  const list = h("ul", { class: "vb-stack vb-aside", "aria-label": "Forms set aside" });
  /** @param {Form} form */
  const row = (form) => {
    const discard = () => {
      keepDraft("tests-aside", allBut(form));
      fill(list, forms().map(row));
    };
    const goBack = () => {
      discard();
      setFormAside();
      keepDraft("test", form);
      reopen();
    };
    const name = form.values.title?.trim() || form.systems.map((system) => system.name).join(", ");
    return h(
      "li",
      { class: "vb-row" },
      h("span", { class: "vb-muted vb-words" }, "You were filling in another form: ", h("bdi", {}, name)),
      button("Go back to it", goBack, { class: "vb-link" }),
      button("Discard it", discard, { class: "vb-link" }),
    );
  };
  return fill(list, forms().map(row));
}
