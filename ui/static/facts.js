// What the server wrote into the page about its forms and models.

export const facts = JSON.parse(document.getElementById("vb-facts").textContent);

/** The titles of the models that cannot clone a clip without its words. */
export const needingTranscripts = Object.values(facts.models).filter((model) => model.needs_transcript).map(({ title }) => title);
