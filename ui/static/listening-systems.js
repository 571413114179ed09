// The parts of the new-test form that say where clips come from.

import { api } from "./api.js";
import { counted } from "./deleting.js";
import { fileButton, fill, h, notice, option } from "./dom.js";
import { SystemPicker, settingLines } from "./system-picker.js";

const ZIP = "";
// No voice's name starts with a space, so the reference's other choices do.
const NONE = " none";

/** `.folder` is the server's name for the zip that was uploaded, if any. */
function zipPicker(choices, onUploaded = () => {}) {
  const state = notice();
  const upload = async (file) => {
    const zip = await state.during(`Uploading ${file.name}`, () => {
      if (file.size > choices.max_zip_mb * 2 ** 20) throw new Error(`A zip may be up to ${choices.max_zip_mb} MB.`);
      return api("api/listening/uploads", { method: "POST", body: file });
    });
    if (!zip) return picker.folder && state.say(`${state.textContent} The clips that were chosen before are kept.`, "error");
    const about = `${file.name}: ${counted(zip.names.length, "clip")} (${zip.names.slice(0, 3).join(", ")}${zip.names.length > 3 ? "…" : ""})`;
    picker.keep({ folder: zip.folder, about, stem: file.name.replace(/\.zip$/i, "") });
    onUploaded();
  };
  const picker = h("div", { class: "vb-row" }, fileButton("Choose a zip", { accept: ".zip" }, upload), state);
  state.say(`One file a sentence, like 01.wav. Up to ${choices.max_zip_mb} MB, or ${choices.max_unpacked_mb} MB unpacked.`);
  picker.keep = ({ folder, about, stem }) => {
    Object.assign(picker, { folder, about, stem });
    state.say(about ?? "The zip that you uploaded before.");
    fill(picker.firstChild, "Replace with a zip");
  };
  picker.kept = () => ({ folder: picker.folder, about: picker.about, stem: picker.stem });
  return picker;
}

const SHORT_SETTING_CHARS = 20;
const isOfTheVoice = (line) => /^\s*(voice|ref_audio|ref_text)\s*[=:]/.test(line);

/**
 * One system. `.read()` gives it as a plan has it, with the typed lines for the server to read.
 * A name that is still the `suggested` one follows the rest of the row.
 */
export function systemRow(choices, system) {
  const name = h("input", { class: "vb-input", "aria-label": "Name", placeholder: "Name", required: true, maxlength: choices.max_name_chars });
  const isUnlisted = system.model && !choices.models.some((model) => model.name === system.model);
  const seed = h("input", { class: "vb-input", type: "number", min: 0, placeholder: "Any", oninput: suggestName });
  const seeding = h("label", { class: "vb-row vb-nowrap vb-muted vb-seed" }, "Seed", seed);
  const zip = zipPicker(choices, suggestName);
  const picker = new SystemPicker(
    { label: "Source", onsource: () => showModel({}), onvoice: voiceChanged, onremove: () => row.remove() },
    { fields: [seeding, name], below: [zip] });
  const { element: row, source, lines: settings, settings: folded } = picker;
  const isZip = () => source.value === ZIP;
  const clone = system.settings?.ref_audio;
  const voiceSetting = () => (picker.voice ? { [picker.voice === clone ? "ref_audio" : "voice"]: picker.voice } : {});
  let suggested = "";

  function suggestion() {
    if (isZip()) return zip.stem ?? "";
    const short = settings.value.split("\n").filter((line) => line.length <= SHORT_SETTING_CHARS && !line.startsWith("ref_"));
    const words = [picker.model?.title ?? source.value, picker.voice && picker.voiceLabel.split(",")[0],
      ...short.map((line) => line.replace(/\s*[=:]\s*/, " ").trim()), !seeding.hidden && seed.value && `seed ${seed.value}`];
    return words.filter(Boolean).join(" ").slice(0, choices.max_name_chars - " (20)".length);
  }

  function suggestName() {
    if (name.value && name.value !== suggested) return;
    const others = [...(row.parentNode?.children ?? [])].filter((other) => other !== row).map((other) => other.kept().name);
    const words = (suggested = suggestion());
    for (let number = 2; words && others.includes(suggested); number++) suggested = `${words} (${number})`;
    name.value = suggested;
  }

  // A transcript belongs to the clip that it came with.
  function voiceChanged() {
    settings.value = settings.value.split("\n").filter((line) => !isOfTheVoice(line)).join("\n");
    suggestName();
  }

  function showModel({ voice: preset, ref_audio: clip, ...others }) {
    const { model } = picker;
    const wanted = preset || clip;
    const voices = model?.voices ?? [];
    const unlisted = wanted && !voices.some(({ value }) => value === wanted) && option(wanted, wanted);
    // It may be a clip that was never saved as a voice.
    if (unlisted && clip) api(`api/clips/${encodeURIComponent(clip)}`).then((found) => fill(unlisted, found.name ?? found.label), () => {});
    folded.open = false;
    picker.offerVoices(option("", "Default voice"), unlisted);
    picker.voice = wanted ?? "";
    seeding.hidden = seed.disabled = isZip() || model?.takes_seed === false;
    settings.value = settingLines(others);
    folded.hidden = isZip();
    zip.hidden = !isZip();
    suggestName();
  }

  settings.addEventListener("input", suggestName);
  row.isZip = isZip;
  row.read = () => {
    if (!isZip()) {
      const seeded = !seeding.hidden && seed.value && { seed: seed.valueAsNumber };
      return { name: name.value, model: source.value, settings: voiceSetting(), setting_lines: settings.value, ...seeded };
    }
    if (!zip.folder) throw new Error(`Choose a zip for “${name.value}”.`);
    return { name: name.value, folder: zip.folder };
  };
  row.kept = () => ({ name: name.value, suggested, model: source.value, settings: voiceSetting(), seed: seed.value, lines: settings.value, ...zip.kept() });
  picker.offerSources(choices.models, system.model ?? ZIP, isUnlisted && option(system.model, system.model), option(ZIP, "Clips made elsewhere (zip)"));
  seed.value = system.seed ?? "";
  if (system.folder) zip.keep(system);
  showModel(system.settings ?? {});
  settings.value = system.lines ?? settings.value;
  folded.open ||= Boolean(settings.value);
  suggested = system.suggested ?? suggested;
  name.value = system.name?.slice(0, choices.max_name_chars) ?? suggested;
  return row;
}

/**
 * What listeners hear first, for likeness and for MUSHRA. `.read()` gives it as a plan has it.
 * `.wasPlanned` says that a draft's plan has one, whatever its question.
 */
export function referencePicker(choices, kept) {
  const zip = zipPicker(choices);
  const isZip = () => source.value === ZIP;
  const isVoice = () => !isZip() && !source.value.startsWith(" ");
  const isUnlisted = kept?.voice && !choices.saved_voices.some(({ value }) => value === kept.voice);
  const listed = { prompt: option(" prompt", "Each line's own voice, from the list"), true: option(" true", "Each line's true recording, from the list") };
  let isChosen = Boolean(kept?.isChosen ?? kept);
  const source = h("select", { class: "vb-input", "aria-label": "Reference", oninput: () => (isChosen = true) },
    Object.values(listed),
    option(ZIP, "A recording of each sentence (zip)"),
    choices.saved_voices.map(({ value, label }) => option(value, `Voice: ${label}`)),
    isUnlisted && option(kept.voice, `Voice: ${kept.voice}`),
    kept?.planned && option(NONE, "None"));
  const picker = h("fieldset", {}, h("legend", { class: "vb-label" }, "Reference"), h("div", { class: "vb-row" }, source, zip));
  picker.isZip = isZip;
  picker.wasPlanned = Boolean(kept?.planned);
  /** `kinds` are the recordings that the list has. Until the owner chooses, the `best` of them is taken. */
  picker.offer = (kinds, best) => {
    for (const [kind, entry] of Object.entries(listed)) entry.hidden = entry.disabled = !kinds.includes(kind);
    if (!isChosen && !zip.folder) source.value = kinds.includes(best) ? listed[best].value : ZIP;
    if (source.selectedOptions[0]?.disabled ?? true) source.value = ZIP;
    zip.hidden = !isZip();
  };
  picker.read = () => {
    if (source.value === NONE) return null;
    if (isVoice()) return { voice: source.value };
    if (!isZip()) return { listed: source.value.trim() };
    if (!zip.folder) throw new Error("Choose a zip of reference recordings.");
    return { folder: zip.folder };
  };
  picker.kept = () => ({ choice: source.value, isChosen, voice: isVoice() ? source.value : null, planned: picker.wasPlanned, ...zip.kept() });
  source.value = kept?.choice ?? kept?.voice ?? listed[kept?.listed]?.value ?? ZIP;
  if (kept?.folder) zip.keep(kept);
  return picker;
}
