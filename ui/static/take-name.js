// Giving a take a name.

import { api } from "./api.js";
import { tell } from "./changes.js";
import { h } from "./dom.js";
import { openEditor } from "./editor.js";

/**
 * @param {HTMLElement} holder
 * @param {{ id: string, name: string }} take
 * @param {(name: string) => void} onnamed
 */
export function askForTakeName(holder, take, onnamed) {
  const label = "Name for this take";
  const box = h("input", {
    class: "vb-input",
    name: "name",
    maxlength: 80,
    value: take.name,
    "aria-label": label,
    placeholder: label,
  });
  /** @param {Record<string, string>} values */
  const save = async ({ name }) => {
    await api(`api/takes/${take.id}/name`, { method: "PUT", json: { name } });
    take.name = name.trim();
    tell("takes", { named: take.id });
    onnamed(take.name);
  };
  openEditor(holder, { subject: `name of ${take.id}`, fields: [box], action: "Save", waiting: "Saving", save }).focus();
}
