// The voice and settings that are typed for an outside server. It has no tab to copy them from.

import { settingLines } from "../system-picker.js";

/** @typedef {{voice: string, lines: string}} Typed */

/**
 * What would have been typed to make a take.
 * @param {{settings: Record<string, unknown>, heard_seed: number | null}} take
 * @param {{id: string}[]} savedVoices
 * @returns {Typed}
 */
export function typedFor({ settings: { voice, ...settings }, heard_seed: seed }, savedVoices) {
  const saved = savedVoices.find(({ id }) => id === settings.ref_audio);
  const lines = settingLines({ ...settings, ...(saved && { ref_audio: null, ref_text: null }), seed });
  return { voice: saved?.id ?? String(voice ?? ""), lines };
}

/**
 * Values stay text, and the server gives each its type. Throws at a line that it cannot read.
 * @param {Typed} typed
 * @returns {{settings: Record<string, string>, seed: number | null}}
 */
export function readTyped({ voice, lines }) {
  const given = new Map(voice ? [["voice", voice]] : []);
  for (const line of lines.split("\n").filter((each) => each.trim())) {
    const [, name, value] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(line) ?? [];
    if (!name) throw new Error(`Write each setting as name=value. “${line.slice(0, 60)}” is not one.`);
    if (given.has(name)) throw new Error(`The setting “${name}” is given twice. Keep one.`);
    if (value.trim()) given.set(name, value.trim());
  }
  const { seed, ...settings } = Object.fromEntries(given);
  if (seed && !/^\d{1,15}$/.test(seed)) throw new Error("A seed is a whole number of up to 15 digits.");
  return { settings, seed: seed ? Number(seed) : null };
}
