// Between a form's values and an order's settings, in both directions.

import { facts } from "../facts.js";
import { nameOf } from "../voices.js";

/**
 * @typedef {Record<string, any>} Values
 * @typedef {Record<string, any>} Field As page/form.py describes it.
 * @typedef {{ fields: Field[], values: Values, holdUps: Values, model: Values, engineName: string }} Form
 */

const isBlank = (/** @type {unknown} */ value) => value == null || String(value).trim() === "";

/**
 * @param {Record<string, unknown[]>} when
 * @param {Values} values
 */
export const holds = (when, values) => Object.entries(when).every(([name, any]) => any.includes(values[name]));

/**
 * @param {Field} field
 * @param {Values} values
 */
export const usualOf = ({ follows, start }, values) => follows?.[1][values[follows[0]]] ?? start;

/**
 * What the form asks for as it stands. Throws if something that it needs is missing.
 * @param {Form} form
 */
export function orderOf({ fields, values, holdUps, model, engineName }) {
  /** @type {Values} */
  const settings = {};
  for (const field of fields.filter(({ setting, when }) => setting && holds(when, values))) {
    const value = values[field.name];
    const holdUp = Object.values(holdUps[field.name] ?? {}).find(Boolean);
    if (holdUp) throw new Error(holdUp);
    const isTranscript = fields.some(({ transcript }) => transcript === field.name);
    const ifBlank = isTranscript ? model.needs_transcript && "Type exactly what is said in the clip." : field.if_blank;
    if (ifBlank && isBlank(value)) throw new Error(`“${field.label}” is empty. ${ifBlank}`);
    if ("place" in field)
      settings[field.setting] = Object.assign(settings[field.setting] ?? [], { [field.place]: value });
    else if (!isBlank(value) && value !== field.usual) settings[field.setting] = value;
    // Left out, it would be taken from the stored clip. A space is sent as none.
    else if (isTranscript) settings[field.setting] = " ";
  }
  const seed = isBlank(values.seed) ? null : String(values.seed).trim();
  if (seed && !/^\d+$/.test(seed)) throw new Error("A seed is a whole number, such as 42. Or leave it empty.");
  return { model: engineName, text: values.text, settings, seed: seed && Number(seed) };
}

/**
 * The controls' values that give these settings.
 * @param {Form} form
 * @param {Values} settings
 * @param {Values} values Those that are not settings.
 */
export function valuesFor({ fields }, settings, values) {
  for (const field of fields.filter(({ modes }) => modes)) values[field.name] = modeFor(fields, field, settings);
  for (const field of fields.filter(({ setting, when }) => setting && holds(when, values))) {
    const value = "place" in field ? settings[field.setting]?.[field.place] : settings[field.setting];
    const isWords = typeof field.start === "string" && field.name !== "voice" && !field.clip && !field.usual;
    values[field.name] = value == null ? (isWords ? "" : usualOf(field, values)) : like(field.start, value);
  }
  for (const { name, transcript } of fields) {
    if (values[transcript] === "") values[transcript] = facts.example_transcripts[values[name]] ?? "";
  }
  return values;
}

/**
 * Each of a take's settings in a few words, by its name. The voice's are left out.
 * @param {Form} form
 * @param {Values} settings
 * @returns {Record<string, string>}
 */
export function inWords({ fields, model }, settings) {
  const shown = Object.entries(settings).flatMap(([name, given]) => {
    const field = fields.find(({ setting }) => setting === name);
    if (!field?.label || model.voice_fields.includes(name)) return [];
    if (field.clip) return [[name, nameOf(given) ?? field.label]];
    const value = like(field.start, given);
    if (typeof value === "boolean") return [[name, `${field.label}: ${value ? "on" : "off"}`]];
    if (field.choices) return [[name, `${field.label}: ${field.choices[value] ?? value}`]];
    return [[name, typeof value === "string" ? value : `${field.label} ${value}`]];
  });
  return Object.fromEntries(shown);
}

/**
 * The mode whose controls cover most of the settings, and of those, the simplest.
 * @param {Field[]} fields
 * @param {Field} field
 * @param {Values} settings
 */
function modeFor(fields, { name, modes }, settings) {
  const score = (/** @type {string} */ mode) => {
    const used = new Set(fields.filter(({ when }) => when[name]?.includes(mode)).map(({ setting }) => setting));
    return 100 * Object.keys(settings).filter((setting) => used.has(setting)).length - used.size;
  };
  return /** @type {string[]} */ (modes).reduce((best, mode) => (score(mode) > score(best) ? mode : best));
}

/**
 * `value` as the type of `model`. The command line stores every setting as text.
 * @param {unknown} model
 * @param {any} value
 */
function like(model, value) {
  if (typeof model === "number") return Number(value);
  if (typeof model === "boolean") return /^(true|t|yes|y|on|1)$/i.test(value);
  return value;
}
