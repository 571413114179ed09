// Choosing a reference clip: a saved voice, an upload or a recording. The form holds only its id.

import { api, me, post } from "../api.js";
import { mayUseVoice } from "../consent.js";
import { button, fileButton, fill, h, notice } from "../dom.js";
import { needingTranscripts } from "../facts.js";
import { askForName, clipAudio, listVoices, listenButton, saveVoice, watchVoices } from "../voices.js";
import { FormWidget } from "./form.js";
import { recordButton } from "./recorder.js";

const seconds = (value) => `${value.toFixed(1)} s`;

class ClipPicker extends FormWidget {
  build() {
    const label = this.getAttribute("label");
    const fail = (message) => this.notice.say(message, "error");
    this.field = this.form.fields.find(({ name }) => name === this.getAttribute("field"));
    this.voices = [];
    this.notice = notice();
    this.select = h("select", { class: "vb-input", "aria-label": label, onchange: () => this.pick(this.select.value) });
    this.listen = listenButton("Hear what the model will hear", () => clipAudio(this.clip.id, this.form.engineName), fail);
    this.about = h("div", { class: "vb-clip-facts" });
    this.drawer = h("div");
    fill(this,
      h("span", { class: "vb-label" }, label),
      h("div", { class: "vb-row vb-nowrap" }, this.listen, this.select),
      h("div", { class: "vb-row" },
        fileButton("Upload", { "aria-label": `Upload: ${label}` }, (file) => this.upload(file)),
        recordButton((file) => this.upload(file), fail)),
      this.about, this.drawer, this.notice);
    this.addEventListener("dragover", (event) => event.preventDefault());
    this.addEventListener("drop", (event) => {
      event.preventDefault();
      if (event.dataTransfer.files[0]) this.upload(event.dataTransfer.files[0]);
    });
    this.form.addEventListener("restore", () => this.follow());
    watchVoices(() => this.shown());
  }

  async shown() {
    this.voices = await listVoices().catch(() => this.voices);
    // Its transcript may have been corrected in the Library.
    const current = this.voices.find(({ id }) => id === this.clip?.id);
    if (current && this.words === this.clip.transcript && this.words !== current.transcript) {
      this.form.set({ [this.field.transcript]: current.transcript });
    }
    this.clip = current ?? this.clip;
    await this.follow();
  }

  get words() { return this.form.values[this.field.transcript]; }

  /** Show the clip that the form holds, which an example or an old take may have put there. */
  async follow() {
    const id = this.form.values[this.field.name];
    if (id && id !== this.clip?.id) {
      const clip = await this.notice.during("", () => api(`api/clips/${encodeURIComponent(id)}`));
      if (id !== this.form.values[this.field.name]) return;
      this.clip = clip;
    }
    if (this.words === "" && this.clip?.transcript) this.form.set({ [this.field.transcript]: this.clip.transcript });
    this.draw();
  }

  pick(id) {
    this.use(this.voices.find((voice) => voice.id === id) ?? this.unsaved);
  }

  async upload(file) {
    if (!(await mayUseVoice(this.drawer))) return;
    const query = new URLSearchParams({ label: file.name, model: this.form.engineName, consent: true });
    await this.prepare(`Preparing ${file.name}`, async () => {
      const limit = (await me()).max_upload_mb;
      if (file.size > limit * 2 ** 20) throw new Error(`${file.name} is over the limit of ${limit} MB. Send a smaller file.`);
      return api(`api/clips?${query}`, { method: "POST", body: file });
    });
  }

  /** Meanwhile the form has no clip, so that Speak cannot use the old one by mistake. */
  async prepare(message, make) {
    const turn = (this.turn = Symbol());
    this.form.set({ [this.field.name]: null });
    const clip = await this.notice.during(message, make);
    if (turn !== this.turn) return;
    if (clip) await this.use(clip);
    else this.form.set({ [this.field.name]: this.clip?.id });
  }

  async use(clip) {
    // Words typed before an upload describe the whole recording, and fit only if it was not cut.
    const typed = this.words !== this.clip?.transcript && this.words;
    const typedForThis = typed && !clip.name && !clip.cut && this.clip?.example;
    this.turn = null;
    this.clip = clip;
    this.listen.silence();
    this.notice.say("");
    fill(this.drawer);
    this.form.set({ [this.field.name]: clip.id });
    this.draw();
    if (!this.field.transcript || typedForThis) return;
    this.form.set({ [this.field.transcript]: clip.transcript });
    if (!clip.transcript) this.transcribing = this.transcribe(clip, typed);
  }

  async transcribe(clip, typed) {
    const { transcribes, how_to_transcribe } = await me();
    if (!transcribes && !this.form.model.needs_transcript) {
      return this.notice.say(typed ? `The transcript was cleared, as it may not match this clip. You had typed: “${typed}”.` : "");
    }
    if (!transcribes) {
      const before = typed ? ` It may not match what you had typed: “${typed}”.` : "";
      return this.notice.say(`Listen to this clip, and type what is said below.${before} ${how_to_transcribe}`, "warning");
    }
    const heard = await this.notice.during("Writing down what is said", () => post(`api/clips/${clip.id}/transcript`));
    if (!heard || this.clip !== clip || this.words) return;
    clip.transcript = heard.transcript;
    this.form.set({ [this.field.transcript]: heard.transcript });
  }

  draw() {
    const { clip } = this;
    if (clip && !clip.name) this.unsaved = clip;
    const choices = [this.unsaved, ...this.voices].filter(Boolean);
    fill(this.select, choices.map(({ id, name, label }) => h("option", { value: id }, name ?? label)));
    this.select.value = clip?.id ?? "";
    this.listen.disabled = !clip;
    if (!clip || clip.example) return fill(this.about);
    const longest = this.form.model.reference.longest_s;
    const stretch = clip.cut ? `, from ${seconds(clip.start_s)} of ${seconds(clip.recording_s)}` : "";
    const used = clip.duration_s > longest ? ` This model hears it up to a pause within ${longest} s.` : "";
    fill(this.about,
      h("div", { class: "vb-row" },
        h("span", { class: "vb-muted" }, `${seconds(clip.duration_s)}${stretch}.${used}`),
        clip.mine && button("Choose another stretch", () => this.askForStretch(), { class: "vb-link" }),
        !clip.name && button("Save as a voice", () => askForName(this.drawer, (name) => this.save(name)), { class: "vb-link" })),
      clip.notes.map((note) => h("p", { class: "vb-notice", "data-tone": "warning" }, note)));
  }

  askForStretch() {
    const { id, start_s, duration_s, recording_s } = this.clip;
    const box = (value) => h("input", { class: "vb-input", type: "number", required: true, min: 0, max: Math.ceil(recording_s), step: 0.1, value: value.toFixed(1) });
    const [from, to] = [box(start_s), box(start_s + duration_s)];
    from.oninput = () => (to.value = Math.min(recording_s, from.valueAsNumber + duration_s).toFixed(1));
    const onsubmit = (event) => {
      event.preventDefault();
      const stretch = { start_s: from.valueAsNumber, end_s: to.valueAsNumber, model: this.form.engineName };
      this.prepare("Cutting", () => post(`api/clips/${id}/stretch`, stretch));
    };
    fill(this.drawer, h("form", { class: "vb-row", onsubmit },
      h("label", {}, "From (s) ", from), h("label", {}, "To (s) ", to),
      h("button", { class: "vb-button vb-primary" }, "Cut")));
  }

  async save(name) {
    await this.transcribing;
    return this.notice.during("Saving", async () => {
      // Another tab's model may need a transcript, so a voice gets one where it can.
      if (!this.field.transcript && needingTranscripts.length && (await me()).transcribes) await post(`api/clips/${this.clip.id}/transcript`).catch(() => {});
      this.clip = await saveVoice(this.clip.id, name, this.words);
      this.unsaved = null;
      this.form.set({ [this.field.name]: this.clip.id });
      this.notice.say(`Saved. “${this.clip.name}” is now on every tab that clones.`);
      return true;
    });
  }
}

customElements.define("vb-clip", ClipPicker);
