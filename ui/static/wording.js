// The server names a setting as the API does. On the page, it goes by its control's label.

import { facts } from "./facts.js";

/** @type {Map<string, string>} */
const labels = new Map();
for (const { fields } of facts.forms.toReversed()) {
  for (const { name, setting = name, place, label } of fields) {
    if (!label) continue;
    labels.set(place === undefined ? setting : `${setting}.${place}`, label);
    if (place !== undefined) labels.set(setting, "Sliders");
  }
}

/** @param {string} setting */
const labelOf = (setting) => labels.get(setting) ?? setting.replaceAll("_", " ");

/** @param {string} message */
export function inPageWords(message) {
  return message.replace(/ \(`\w+`\)/g, "").replace(/`([a-z_]+(?:\.\d+)?)`/g, (_, setting) => {
    const label = labelOf(setting);
    return labels.has(setting) && setting !== "voice" ? `“${label}”` : label.toLowerCase();
  });
}
