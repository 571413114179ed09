// A system's settings: reading them from its model's tab, changing their voice, putting them in words.

import { facts } from "../facts.js";
import { forms } from "../forms/form.js";

const LONGEST_VALUE = 60;

const without = (settings, names) => Object.fromEntries(Object.entries(settings).filter(([name]) => !names.includes(name)));

export const homeOf = (model) => forms.find((form) => model in form.engines);
// `model` is the name of an engine, or a model's id.
const factsOf = (model) => facts.models[homeOf(model)?.engines[model] ?? model];
export const voiceOf = (settings) => settings.voice ?? settings.ref_audio;

/** What the model's tab would ask for with that model chosen in it. The tab is left as it is. */
export function fromTab(model) {
  const home = homeOf(model);
  const { settings, seed } = Object.create(home, { values: { value: { ...home.values, model } } }).order();
  return { settings, seed };
}

/** A description that made up the old voice says nothing about the new one, so it goes too. */
export function withVoice(model, settings, voice) {
  if (!voice || voice === voiceOf(settings)) return settings;
  const { voice_fields, design_fields } = factsOf(model);
  return { ...without(settings, settings.ref_audio ? voice_fields : [...voice_fields, ...design_fields]), voice };
}

/** Each setting but the voice, as in "speed 1.2". */
export function inWords(model, { settings, seed }) {
  return Object.entries({ ...without(settings, factsOf(model).voice_fields), ...(seed != null && { seed }) }).map(([name, value]) => {
    const text = String(value);
    return `${name.replaceAll("_", " ")} ${text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text}`;
  });
}

/** Names that differ: by the settings that set two systems apart, or else by their numbers. */
export function distinctNames(systems, maxChars) {
  const names = systems.map(({ title, words }) => {
    const namesakes = systems.filter((other) => other.title === title);
    const own = words.filter((word) => !namesakes.every((other) => other.words.includes(word)));
    return [title, ...own].join(" · ").slice(0, maxChars - " (1)".length);
  });
  return names.map((name, place) => (names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} (${place + 1})`));
}
