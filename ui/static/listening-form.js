// The form for a new listening test.

import { api, post } from "./api.js";
import { button, fileButton, fill, h, notice } from "./dom.js";
import { draft, keepDraft } from "./drafts.js";
import { referencePicker, systemRow } from "./listening-systems.js";

const OWN = "own";
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);
const field = (legend, ...parts) => h("fieldset", {}, h("legend", { class: "vb-label" }, legend), parts);

function chips(name, labelled) {
  const chip = ([value, label], i) =>
    h("label", { class: "vb-chip" }, h("input", { type: "radio", name, value, checked: i === 0 }), label);
  return h("div", { class: "vb-row" }, labelled.map(chip));
}

/** Two voices of a model that can speak here, so that the form works as it stands. */
function exampleSystems({ models }) {
  const model = models.find((m) => m.has_engine && m.voices.length > 1) ?? models[0];
  return [0, 1].map((i) => ({ model: model.name, settings: { voice: model.voices[i]?.value } }));
}

function sentencesField(choices, first, status) {
  const box = h("textarea", { class: "vb-input", rows: 6, dir: "auto", "aria-label": "Sentences, one a line" });
  const write = (lines) => (box.value = [...new Set(lines)].join("\n"));
  const upload = (file) => status.during(`Reading ${file.name}`, async () => {
    const items = await api("api/listening/sentences", { method: "POST", body: file });
    write(items.map(({ id, text }) => `${id}|${text.replace(/\s+/g, " ")}`));
  });
  // One sentence cannot give a verdict, so a comparison's text is joined by a set in its language.
  const companions = /\p{Script=Han}/u.test(first.join("")) ? choices.sets.chinese : choices.sets.everyday;
  write([...first.map((text) => text.replace(/\s+/g, " ").trim()), ...companions]);
  const element = field("Sentences",
    h("div", { class: "vb-row" },
      Object.entries(choices.sets).map(([name, lines]) => button(capitalised(name), () => write(lines), { class: "vb-chip" })),
      fileButton("Upload sentences", { accept: ".txt,.csv,.tsv" }, upload)),
    box,
    h("p", { class: "vb-muted" }, "One a line; they are numbered 01, 02 and so on. To match other file names, write name|sentence. With only zips, this can be empty."));
  return Object.assign(element, { read: () => box.value });
}

/** `start` may hold a comparison's systems and sentences. `onCreated` is given the test's id. */
export function testForm(choices, start, onCreated) {
  const kept = start ? null : draft("test");
  const status = notice();
  const title = h("input", { class: "vb-input", maxlength: 200, placeholder: "Listening test", "aria-label": "Title" });
  const ownQuestion = h("input", { class: "vb-input", maxlength: 200, "aria-label": "Your question", placeholder: "Which version is easier to follow?" });
  const trials = h("input", { class: "vb-input", type: "number", min: 1, max: choices.max_trials });
  const [summary, asked] = [0, 1].map(() => h("p", { class: "vb-muted" }));
  const systems = fill(h("ul", { class: "vb-systems", "aria-label": "Systems" }),
    ((start ?? kept)?.systems ?? exampleSystems(choices)).map((system) => systemRow(choices, system)));
  const reference = referencePicker(choices);
  const sentences = sentencesField(choices, start?.sentences ?? [], status);
  const submit = h("button", { class: "vb-button vb-primary" }, "Make the clips");

  function refresh() {
    const [method, question] = [form.elements.method.value, form.elements.question.value];
    fill(summary, choices.methods[method].summary);
    fill(asked, question !== OWN && `“${choices.questions[question][method]}”`);
    ownQuestion.hidden = !(ownQuestion.required = question === OWN);
    reference.hidden = method !== "mushra" && question !== "likeness";
    trials.placeholder = choices.methods[method].trials;
  }

  const plan = () => ({
    title: title.value.trim() || null,
    method: form.elements.method.value,
    question: ownQuestion.hidden ? form.elements.question.value : ownQuestion.value,
    systems: [...systems.children].map((row) => row.read()),
    reference: reference.hidden ? null : reference.read(),
    sentences: sentences.read(),
    trials: trials.valueAsNumber || null,
  });

  async function create(event) {
    event.preventDefault();
    submit.disabled = true;
    const made = await status.during("Checking the plan", () => post("api/listening/tests", plan()));
    submit.disabled = false;
    if (!made) return;
    keepDraft("test", null);
    onCreated(made.id);
  }

  const form = h("form", { class: "vb-card vb-stack", "aria-label": "New test", onsubmit: create, onchange: refresh },
    field("Title, which listeners never see", title),
    field("Method", chips("method", Object.keys(choices.methods).map((method) => [method, method.toUpperCase()])), summary),
    field("Question", chips("question", [...Object.keys(choices.questions).map((key) => [key, capitalised(key)]), [OWN, "Your own"]]), asked, ownQuestion),
    field("Systems", systems, h("div", {}, button("Add a system", () => systems.append(systemRow(choices, { model: exampleSystems(choices)[0].model }))))),
    reference,
    sentences,
    h("details", {}, h("summary", { class: "vb-muted" }, "Length"), h("label", { class: "vb-row" }, "Most trials for one listener", trials)),
    status,
    h("div", { class: "vb-row" }, submit, h("span", { class: "vb-muted" }, "You check them before anyone listens.")));
  const { method, question } = form.elements;
  const boxes = { title, method, question, ownQuestion, trials, sentences: sentences.querySelector("textarea") };
  for (const [name, value] of Object.entries(kept?.values ?? {})) boxes[name].value = value;
  const keep = () => keepDraft("test", {
    values: Object.fromEntries(Object.entries(boxes).map(([name, box]) => [name, box.value])),
    systems: [...systems.children].map((row) => row.kept()),
  });
  refresh();
  // An upload ends with no event of the person's, but it does change the form's text.
  new MutationObserver(() => form.isConnected && keep()).observe(form, { childList: true, subtree: true });
  for (const type of ["input", "click"]) form.addEventListener(type, keep);
  return form;
}
