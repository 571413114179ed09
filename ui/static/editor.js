// The small forms that open in place. What is typed in one is kept for its own subject, through a
// redraw or a reload, until it is saved or cancelled.

import { button, fill, h, notice, option } from "./dom.js";
import { draft, keepDraft } from "./drafts.js";

const MOST_KEPT = 20;

/** @typedef {Record<string, string>} Values */

/** @returns {Map<string, Values>} */
const drafts = () => new Map(draft("editors"));

/**
 * @param {string} subject
 * @param {Values | null} typed
 */
function keep(subject, typed) {
  const all = drafts();
  all.delete(subject);
  if (typed) all.set(subject, typed);
  keepDraft("editors", [...all].slice(-MOST_KEPT), { forNewWindows: false });
}

/** @param {string} subject */
export const isBeingEdited = (subject) => drafts().has(subject);

/**
 * @param {HTMLElement} holder
 * @param {object} options
 * @param {string} options.subject
 * @param {unknown[]} options.fields Elements, among which those with a `name` give the values.
 * @param {string} options.action The button's label.
 * @param {string} options.waiting
 * @param {(values: Values, form: HTMLFormElement) => Promise<unknown>} options.save Given the values as they were at the press.
 * @param {() => void} [options.onclose]
 */
export function openEditor(holder, { subject, fields, action, waiting, save, onclose }) {
  const typed = drafts().get(subject) ?? {};
  const values = () => Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  const progress = notice(values);
  const close = () => {
    keep(subject, null);
    form.remove();
    onclose?.();
  };
  /** @type {HTMLFormElement} */
  const form = h(
    "form",
    {
      class: "vb-editor",
      oninput: (/** @type {{ target: HTMLInputElement }} */ { target }) => {
        typed[target.name] = target.value;
        keep(subject, typed);
      },
      onsubmit: () => progress.during(waiting, () => save(values(), form).then(close)),
    },
    fields,
    h("div", { class: "vb-row" }, h("button", { class: "vb-button vb-primary" }, action), button("Cancel", close)),
    progress,
  );
  for (const [name, value] of Object.entries(typed)) {
    const field = form.elements.namedItem(name);
    // A menu may not have its options yet.
    if (field instanceof HTMLSelectElement && ![...field.options].some((each) => each.value === value)) {
      field.append(option(value, value));
    }
    Object.assign(field ?? {}, { value });
  }
  keep(subject, typed);
  fill(holder, form);
  return { focus: () => /** @type {HTMLElement} */ (form.elements[0]).focus() };
}
