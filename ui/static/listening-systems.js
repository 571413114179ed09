// The parts of the new-test form that say where clips come from.

import { api } from "./api.js";
import { removeButton } from "./deleting.js";
import { fileButton, fill, h, notice } from "./dom.js";

const ZIP = "";

export const option = (value, label) => h("option", { value }, label);

/** `.folder` is the server's name for the zip that was uploaded, if any. */
export function zipPicker(choices, onUploaded = () => {}) {
  const state = notice();
  const upload = async (file) => {
    const zip = await state.during(`Uploading ${file.name}`, () => {
      if (file.size > choices.max_zip_mb * 2 ** 20) throw new Error(`A zip may be up to ${choices.max_zip_mb} MB.`);
      return api("api/listening/uploads", { method: "POST", body: file });
    });
    picker.folder = zip?.folder;
    if (!zip) return;
    state.say(`${file.name}: ${zip.names.length} clips (${zip.names.slice(0, 3).join(", ")}…)`);
    onUploaded(file.name.replace(/\.zip$/i, ""));
  };
  const picker = h("div", { class: "vb-row" }, fileButton("Choose a zip", { accept: ".zip" }, upload), state);
  state.say(`One file a sentence, like 01.wav. Up to ${choices.max_zip_mb} MB, or ${choices.max_unpacked_mb} MB unpacked.`);
  picker.keep = (folder) => {
    picker.folder = folder;
    state.say("The zip that you uploaded before.");
  };
  return picker;
}

function settingsText(settings) {
  const shown = (value) => (typeof value === "string" ? value.replace(/\s+/g, " ") : JSON.stringify(value));
  const given = Object.entries(settings).filter(([, value]) => value !== null && value !== "");
  return given.map(([name, value]) => `${name}=${shown(value)}`).join("\n");
}

/** One system. `.read()` gives it as a plan has it, with the typed lines for the server to read. */
export function systemRow(choices, system) {
  const name = h("input", { class: "vb-input", "aria-label": "Name", placeholder: "Name", required: true, maxlength: choices.max_name_chars });
  const source = h("select", { class: "vb-input", "aria-label": "Source", onchange: () => showModel({}) },
    choices.models.map((model) => option(model.name, model.title + (model.has_engine ? "" : " (no engine here)"))),
    option(ZIP, "Clips made elsewhere (zip)"));
  const voice = h("select", { class: "vb-input", "aria-label": "Voice", onchange: () => suggestName() });
  const settings = h("textarea", { class: "vb-input", rows: 2, "aria-label": "Settings, one name=value a line" });
  const folded = h("details", {}, h("summary", { class: "vb-muted" }, "Settings"), settings);
  const zip = zipPicker(choices, (stem) => suggestName(stem));
  const chosen = () => choices.models.find((model) => model.name === source.value);
  let suggested = "";

  function suggestName(stem) {
    const words = stem ?? [chosen()?.title, voice.value && voice.selectedOptions[0].text.split(",")[0]].filter(Boolean).join(" ");
    if (name.value === suggested || !name.value) name.value = suggested = words.slice(0, choices.max_name_chars);
  }

  function showModel({ voice: wanted, ...others }) {
    const model = chosen();
    const voices = model?.voices ?? [];
    const unlisted = wanted && !voices.some(({ value }) => value === wanted);
    fill(voice, option("", "Default voice"), voices.map(({ value, label }) => option(value, label)), unlisted && option(wanted, wanted));
    voice.value = wanted ?? "";
    voice.hidden = voice.length < 2;
    settings.value = settingsText(others);
    settings.placeholder = `One name=value a line: ${model?.settings.join(", ")}`;
    folded.open = Boolean(settings.value);
    folded.hidden = !model;
    zip.hidden = Boolean(model);
    suggestName();
  }

  const row = h("li", {},
    h("div", { class: "vb-row" }, source, voice, name, removeButton("Remove this system", () => row.remove())),
    folded, zip);
  row.read = () => {
    if (chosen()) {
      return { name: name.value, model: source.value, settings: voice.value ? { voice: voice.value } : {}, setting_lines: settings.value };
    }
    if (!zip.folder) throw new Error(`Choose a zip for “${name.value}”.`);
    return { name: name.value, folder: zip.folder };
  };
  row.kept = () => ({ name: name.value, model: source.value, settings: { voice: voice.value }, lines: settings.value, folder: zip.folder });
  source.value = system.model;
  name.value = system.name?.slice(0, choices.max_name_chars) ?? "";
  showModel(system.settings ?? {});
  settings.value = system.lines ?? settings.value;
  folded.open = Boolean(settings.value);
  if (system.folder) zip.keep(system.folder);
  return row;
}

/** What listeners hear first, for likeness and for MUSHRA. `.read()` gives it as a plan has it. */
export function referencePicker(choices) {
  const zip = zipPicker(choices);
  const source = h("select", { class: "vb-input", "aria-label": "Reference", onchange: () => (zip.hidden = source.value !== ZIP) },
    option(ZIP, "A recording of each sentence (zip)"),
    choices.saved_voices.map(({ value, label }) => option(value, `Voice: ${label}`)));
  const picker = h("fieldset", {}, h("legend", { class: "vb-label" }, "Reference"), h("div", { class: "vb-row" }, source, zip));
  picker.read = () => {
    if (source.value !== ZIP) return { voice: source.value };
    if (!zip.folder) throw new Error("Choose a zip of reference recordings.");
    return { folder: zip.folder };
  };
  return picker;
}
