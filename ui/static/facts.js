// What the server wrote into the page about its forms and models.

import { addedCheckpoints } from "./added-checkpoints.js";

export const facts = JSON.parse(document.getElementById("vb-facts").textContent);

// A checkpoint has whatever its model has.
for (const { name, model } of addedCheckpoints) {
  const { engines, fields, sections, examples } = facts.forms.find((form) => model in form.engines);
  const lists = [...fields.map(({ when }) => when.model), ...sections.map((when) => when.model), ...examples.map((example) => example.engines)];
  for (const list of lists) if (list?.includes(model)) list.push(name);
  engines[name] = model;
}

/** The titles of the models that cannot clone a clip without its words. */
export const needingTranscripts = Object.values(facts.models).filter((model) => model.needs_transcript).map(({ title }) => title);
