// The form for a new listening test, or for a draft that is edited.

import { api } from "./api.js";
import { button, fill, h, notice, option } from "./dom.js";
import { draft, keepDraft } from "./drafts.js";
import { EVALUATIONS } from "./listening-evaluation.js";
import { SentencesField, capitalised, suggestedSentences } from "./listening-sentences.js";
import { referencePicker, systemRow } from "./listening-systems.js";

const OWN = "own";
const field = (legend, ...parts) => h("fieldset", {}, h("legend", { class: "vb-label" }, legend), parts);
// The form that was opened last under each draft's name. An upload may end in an earlier one.
const latest = new Map();

function chips(name, labelled) {
  const chip = ([value, label], i) =>
    h("label", { class: "vb-chip" }, h("input", { type: "radio", name, value, checked: i === 0 }), label);
  return h("div", { class: "vb-row" }, labelled.map(chip));
}

/** Two voices of a model that can speak here, so that the form works as it stands. */
function exampleSystems({ models }) {
  const model = models.find((m) => m.can_speak && m.voices.length > 1) ?? models[0];
  return [0, 1].map((i) => ({ model: model.name, settings: { voice: model.voices[i]?.value } }));
}

const fromComparison = (choices, { systems, sentences }) => ({
  values: {},
  systems: systems.map((system) => ({ ...system, suggested: system.name })),
  sentences: suggestedSentences(choices.sets, sentences),
});

function fromPlan(choices, { systems, reference, sentences, question, ...values }) {
  const isOurs = Object.hasOwn(choices.questions, question.toLowerCase());
  const asked = isOurs ? { question: question.toLowerCase() } : { question: OWN, ownQuestion: question };
  const vouched = [...systems, reference].some((part) => part?.folder);
  // Such a name came from Compare, and may tell of a voice or a seed that is about to change.
  const rows = systems.map((system) => (system.name.includes(" · ") ? { ...system, suggested: system.name } : system));
  return { values: { ...values, ...asked }, systems: rows, reference: reference && { ...reference, planned: true }, sentences: { text: sentences.text, list: sentences.kept, notes: sentences.notes, ours: [], vouched } };
}

/**
 * `start` may hold a comparison's systems and sentences. With `edited`, the `id` and `plan` of a draft, the form
 * changes that draft. `onDone` is given the test's id, and `onScoring` an evaluation's. `actions` stand beside the buttons.
 * `.plan()` gives what the form holds, and throws if something is missing.
 */
export function testForm(choices, { start, edited, onDone, onScoring, actions }) {
  const draftName = edited ? `test:${edited.id}` : "test";
  const kept = start ? fromComparison(choices, start) : draft(draftName);
  const first = kept ?? (edited ? fromPlan(choices, edited.plan) : { values: {}, systems: exampleSystems(choices) });
  const status = notice();
  const title = h("input", { class: "vb-input", maxlength: 200, placeholder: "Listening test", "aria-label": "Title" });
  const ownQuestion = h("input", { class: "vb-input", maxlength: 200, "aria-label": "Your question", placeholder: "Which version is easier to follow?" });
  const trials = h("input", { class: "vb-input", type: "number", min: 1, max: choices.max_trials });
  const listenerId = h("input", { class: "vb-input", maxlength: 60, placeholder: "PROLIFIC_PID" });
  const completion = h("input", { class: "vb-input", maxlength: 2000 });
  const control = h("textarea", { class: "vb-input", rows: 3, placeholder: "happy\nangry" });
  const language = h("select", { class: "vb-input" }, option("", "That of each listener's browser"), option("en", "English"), option("zh", "Chinese"));
  const [summary, asked] = [0, 1].map(() => h("p", { class: "vb-muted" }));
  const systems = fill(h("ul", { class: "vb-list vb-systems", "aria-label": "Systems" }), first.systems.map((system) => systemRow(choices, system)));
  const reference = referencePicker(choices, first.reference);
  const sentences = new SentencesField(choices, first.sentences ?? suggestedSentences(choices.sets, []), status, changed);
  const submit = h("button", { class: "vb-button vb-primary" }, edited ? "Save and make the clips" : "Make the clips");
  const score = h("button", { class: "vb-button", title: "Have models score word errors, likeness and quality, with no listeners" }, "Score them");
  const say = (element, text) => element.textContent !== text && fill(element, text);

  function refresh() {
    const method = form.elements.method.value;
    const suits = (key) => key === OWN || Boolean(choices.questions[key][method]);
    if (!suits(form.elements.question.value)) form.elements.question.value = Object.keys(choices.questions).find(suits);
    const question = form.elements.question.value;
    say(summary, choices.methods[method].summary);
    const told = question === "emotion" && choices.told_questions[method];
    say(asked, question === OWN ? "" : `“${choices.questions[question][method]}”${told ? " Where a line asks for an emotion, listeners are told which." : ""}`);
    for (const chip of form.elements.question) chip.parentNode.hidden = !suits(chip.value);
    ownQuestion.hidden = !(ownQuestion.required = question === OWN);
    reference.hidden = method === "emotion" || (method !== "mushra" && question !== "likeness" && !reference.wasPlanned);
    trials.placeholder = choices.methods[method].trials;
    reference.offer(sentences.list?.references ?? [], method === "mushra" ? "true" : "prompt");
    sentences.draw([...systems.children].some((row) => row.isZip()) || (method === "mushra" && reference.isZip()));
  }

  const plan = () => ({
    title: title.value.trim() || null,
    method: form.elements.method.value,
    question: ownQuestion.hidden ? form.elements.question.value : ownQuestion.value,
    systems: [...systems.children].map((row) => row.read()),
    reference: reference.hidden ? null : reference.read(),
    ...sentences.read(),
    trials: trials.valueAsNumber || null,
    listener_id: listenerId.value.trim() || null,
    completion: completion.value,
    language: language.value || null,
  });

  async function create(event) {
    const scoring = event.submitter === score;
    submit.disabled = score.disabled = true;
    const [method, path] = edited ? ["PUT", `api/listening/tests/${edited.id}`] : ["POST", scoring ? EVALUATIONS : "api/listening/tests"];
    const made = await status.during("Checking the plan", () => api(path, { method, json: { ...plan(), ...(scoring && { control: control.value }) } }));
    submit.disabled = score.disabled = false;
    if (!made) return;
    if (latest.get(draftName) === form) form.forget();
    (scoring ? onScoring : onDone)(made.id);
  }

  const stacked = (label, control) => h("label", { class: "vb-field" }, label, control);
  const length = h("details", {}, h("summary", { class: "vb-muted" }, "Length"),
    h("label", { class: "vb-row" }, `Most trials for one listener, besides ${choices.attention_checks} attention checks`, trials));
  const panel = h("details", {}, h("summary", { class: "vb-muted" }, "For a paid panel"),
    stacked("The part of the link that holds each listener's id", listenerId),
    stacked("Completion code, or the address to go to at the end", completion),
    stacked("Language of the listeners' page", language));
  const check = h("details", {}, h("summary", { class: "vb-muted" }, "A control check, with the scores"),
    stacked("The emotions to try on every sentence, one on each line", control));
  const form = h("form", { class: "vb-card vb-stack", "aria-label": edited ? "Edit the draft" : "New test", onsubmit: create },
    field("Title, which listeners never see", title),
    field("Method", chips("method", Object.keys(choices.methods).map((method) => [method, method === "emotion" ? "Name the emotion" : method.toUpperCase()])), summary),
    field("Question", chips("question", [...Object.keys(choices.questions).map((key) => [key, capitalised(key)]), [OWN, "Your own"]]), asked, ownQuestion),
    field("Systems", systems, h("div", {}, button("Add a system", () => systems.append(systemRow(choices, { model: exampleSystems(choices)[0].model }))))),
    reference,
    sentences.element,
    length,
    panel,
    onScoring && check,
    edited?.plan.has_scores && h("p", { class: "vb-muted" }, "If a system changes, or a sentence is added or changed, the report will no longer show the evaluation's scores."),
    status,
    h("div", { class: "vb-row" }, submit, onScoring && score, actions,
      h("span", { class: "vb-muted" }, edited ? "Clips that do not change are kept." : "You check them before anyone listens.")));
  const { method, question } = form.elements;
  const boxes = { title, method, question, ownQuestion, trials, listener_id: listenerId, completion, language, control };
  for (const [name, box] of Object.entries(boxes)) box.value = first.values[name] ?? box.value;
  check.open = Boolean(control.value);
  length.open = Boolean(trials.value);
  panel.open = Boolean(listenerId.value || completion.value || language.value);
  const state = () => ({
    values: Object.fromEntries(Object.entries(boxes).map(([name, box]) => [name, box.value])),
    systems: [...systems.children].map((row) => row.kept()),
    reference: reference.kept(),
    sentences: sentences.kept(),
  });
  refresh();
  const untouched = kept ? null : JSON.stringify(state());

  function changed() {
    refresh();
    if (latest.get(draftName) === form) keepDraft(draftName, JSON.stringify(state()) === untouched ? null : state());
  }

  form.plan = plan;
  form.leave = () => latest.delete(draftName);
  form.forget = () => {
    form.leave();
    keepDraft(draftName, null);
  };
  latest.set(draftName, form);
  changed();
  // An upload ends with no event of the person's, but it does change the form's text.
  new MutationObserver(changed).observe(form, { childList: true, subtree: true });
  for (const type of ["input", "change"]) form.addEventListener(type, changed);
  return form;
}
