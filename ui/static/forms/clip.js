// Choosing a reference clip: a saved voice, an upload or a recording. The form holds only its id.

import { api, me, post } from "../api.js";
import { mayUseVoice } from "../consent.js";
import { button, fileButton, fill, h, notice } from "../dom.js";
import { draft, keepDraft } from "../drafts.js";
import { openEditor } from "../editor.js";
import { needingTranscripts } from "../facts.js";
import { dropOutdated } from "../notices.js";
import { askToSaveVoice, clipAudio, listUnsaved, listVoices, listenButton, nameOf, noteNames, titleOf, watchVoices } from "../voices.js";
import { FormWidget } from "./form.js";
import { recordButton } from "./recorder.js";

const MOST_UNSAVED = 12;

const seconds = (value) => `${value.toFixed(1)} s`;

class ClipPicker extends FormWidget {
  build() {
    const label = this.getAttribute("label");
    const fail = (message) => this.notice.say(message, "error");
    this.field = this.form.fields.find(({ name }) => name === this.getAttribute("field"));
    this.voices = [];
    // `typed` holds, by a clip's id, the transcript that was typed in place of its own. `known` is the clip as it was last seen.
    Object.assign(this, { unsaved: [], typed: {} }, draft(this.draftName));
    this.notice = notice(() => [this.form.values[this.field.name], this.words, this.form.player?.takeId]);
    this.select = h("select", { class: "vb-input", "aria-label": label, onchange: () => this.pick(this.select.value) });
    this.listen = listenButton("Hear what the model will hear", () => clipAudio(this.clip.id, this.form.engineName), fail);
    this.record = recordButton((file) => this.upload(file, { isOnlyCopy: true }), fail, (busy) => this.holdUp("recording", busy && "Finish the recording first."));
    [this.about, this.unsent] = [0, 1].map(() => h("div", { class: "vb-clip-facts" }));
    [this.drawer, this.question] = [0, 1].map(() => h("div"));
    const sources = h("div", { class: "vb-row" });
    me().then(({ uploads = true }) => uploads && fill(sources, fileButton("Upload", { "aria-label": `Upload: ${label}` }, (file) => this.upload(file)), this.record));
    fill(this,
      h("span", { class: "vb-label" }, label),
      h("div", { class: "vb-row vb-nowrap" }, this.listen, this.select),
      sources, this.question, this.about, this.drawer, this.notice, this.unsent);
    this.addEventListener("dragover", (event) => event.preventDefault());
    this.addEventListener("drop", (event) => {
      event.preventDefault();
      if (sources.children.length && event.dataTransfer.files[0]) this.upload(event.dataTransfer.files[0]);
    });
    this.form.addEventListener("restore", () => this.follow());
    this.form.addEventListener("edit", () => this.noteWords());
    addEventListener("beforeunload", (event) => (this.holdUps.recording || this.holdUps.preparing || this.unsent.children.length) && event.preventDefault());
    watchVoices(() => this.shown());
  }

  get draftName() { return `clips:${this.form.name}:${this.field.name}`; }
  get words() { return this.form.values[this.field.transcript]; }
  get holdUps() { return (this.form.holdUps[this.field.name] ??= {}); }

  /** While there is a `message`, Speak gives it instead of using the old clip by mistake. */
  holdUp(cause, message) {
    this.holdUps[cause] = message;
    dropOutdated();
  }

  keep() {
    keepDraft(this.draftName, { unsaved: this.unsaved, typed: this.typed, known: this.clip ?? this.known });
  }

  noteWords() {
    const { clip, words } = this;
    if (!this.field.transcript || !clip || clip.id !== this.form.values[this.field.name]) return;
    if (words === (this.typed[clip.id] ?? clip.transcript)) return;
    this.typed[clip.id] = words === clip.transcript ? undefined : words;
    this.keep();
  }

  async shown() {
    const { field, form } = this;
    this.voices = await listVoices().catch(() => this.voices);
    const shared = this.voices.find((voice) => voice.shared && (voice.transcript || !field.transcript));
    const isUnchosen = form.values[field.name] === field.start && ![field.name, field.transcript].some((name) => form.touched.has(name));
    if (shared && isUnchosen) form.set({ [field.name]: shared.id, ...(field.transcript && { [field.transcript]: shared.transcript }) });
    await Promise.all([this.follow(), this.dropDeleted()]);
  }

  async dropDeleted() {
    const listed = this.unsaved;
    const kept = listed.length ? await listUnsaved().catch(() => listed) : [];
    const gone = listed.filter(({ id }) => id !== this.clip?.id && !kept.some((clip) => clip.id === id));
    if (!gone.length) return;
    this.unsaved = this.unsaved.filter((clip) => !gone.includes(clip));
    this.keep();
    this.draw();
  }

  left() {
    this.record.pause();
  }

  /** Show the clip that the form holds, which an example or an old take may have put there. */
  async follow() {
    const id = this.form.values[this.field.name];
    const known = [this.clip, this.known].find((clip) => clip?.id === id) ?? null;
    const clip = this.voices.find((voice) => voice.id === id)
      ?? await api(`api/clips/${encodeURIComponent(id)}`).catch((error) => (error.status === 404 ? null : known ?? undefined));
    if (id !== this.form.values[this.field.name]) return;
    // Its transcript may have been corrected in the Library.
    if (clip && known && this.words === known.transcript && this.words !== clip.transcript) {
      this.form.set({ [this.field.transcript]: clip.transcript });
    }
    this.clip = clip;
    if (clip && clip.transcript !== known?.transcript) this.keep();
    if (clip === null) this.unsaved = this.unsaved.filter((other) => other.id !== id);
    const gone = clip === null && `${nameOf(id) ? `“${nameOf(id)}”` : "That clip"} is no longer in your library. Choose another voice.`;
    if (gone || this.holdUps.gone) this.notice.say(gone || "", "error");
    this.holdUp("gone", gone);
    this.draw();
  }

  pick(id) {
    this.use([...this.voices, ...this.unsaved].find((clip) => clip.id === id));
  }

  /** `isOnlyCopy`: it is not on the person's disk, so only they may discard it. */
  async upload(file, { isOnlyCopy = false } = {}) {
    const turn = this.begin(`Answer the question under “${this.field.clip}” first.`);
    if (this.askedAbout) this.offerAgain(this.askedAbout);
    this.askedAbout = isOnlyCopy && file;
    const isAllowed = await mayUseVoice(this.question);
    this.askedAbout = null;
    if (!isAllowed && isOnlyCopy) this.offerAgain(file);
    if (!isAllowed) return this.end(turn);
    const query = new URLSearchParams({ label: file.name, model: this.form.engineName, consent: true });
    await this.notice.during(`Preparing ${file.name}`, () => this.prepare(async () => {
      const limit = (await me()).max_upload_mb;
      if (file.size > limit * 2 ** 20) throw new Error(`${file.name} is over the limit of ${limit} MB. Send a smaller file.`);
      return api(`api/clips?${query}`, { method: "POST", body: file }).catch((error) => {
        // Any other refusal is about the sound itself.
        if (![400, 413].includes(error.status)) this.offerAgain(file);
        throw error;
      });
    }));
  }

  offerAgain(file) {
    const again = () => {
      row.remove();
      this.upload(file, { isOnlyCopy: true });
    };
    const row = h("div", { class: "vb-row" },
      h("span", { class: "vb-muted" }, `${file.name} was not sent.`),
      button("Send it again", again),
      h("a", { class: "vb-link", href: URL.createObjectURL(file), download: file.name }, "Download it"),
      button("Discard it", () => row.remove(), { class: "vb-link" }));
    this.unsent.append(row);
  }

  begin(message) {
    this.holdUp("preparing", message);
    return (this.turn = Symbol());
  }

  /** Unless something else was chosen since `turn` began. */
  end(turn) {
    if (turn === this.turn) this.holdUp("preparing", null);
  }

  async prepare(make) {
    const turn = this.begin(`“${this.field.clip}” is not ready. Wait for its clip.`);
    const clip = await make().finally(() => this.end(turn));
    this.list(clip);
    if (turn === this.turn) await this.use(clip);
    else this.draw();
  }

  list(clip) {
    noteNames([clip]);
    this.unsaved = [clip, ...this.unsaved].slice(0, MOST_UNSAVED);
    this.keep();
  }

  async use(clip) {
    const { name, transcript } = this.field;
    const typed = this.words !== this.clip?.transcript && this.words;
    this.begin(null);
    this.holdUp("gone", null);
    this.clip = clip;
    this.keep();
    this.listen.pause();
    this.notice.say("");
    fill(this.drawer);
    this.form.edit({ [name]: clip.id, ...(transcript && { [transcript]: this.typed[clip.id] ?? clip.transcript }) });
    this.draw();
    if (!transcript || this.words) return;
    // Words typed before an upload describe the whole recording, and fit only if it was not cut.
    if (typed && !clip.cut) fill(this.drawer, button("Use the transcript that I had typed", () => this.useWords(typed), { class: "vb-link" }));
    this.transcribing = this.transcribe(clip, typed);
  }

  useWords(words) {
    fill(this.drawer);
    this.notice.say("");
    this.form.edit({ [this.field.transcript]: words });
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
    if (!heard) return;
    for (const same of [clip, this.clip, ...this.unsaved]) if (same?.id === clip.id) same.transcript = heard.transcript;
    this.keep();
    if (this.clip?.id === clip.id && !this.words) this.form.edit({ [this.field.transcript]: heard.transcript });
  }

  draw() {
    const { clip } = this;
    if (clip && !clip.name && !this.unsaved.some(({ id }) => id === clip.id)) this.list(clip);
    const isTwin = (one) => this.unsaved.some((other) => other !== one && other.label === one.label);
    const title = (one) => titleOf(one) ?? (isTwin(one) ? `${one.label}, ${seconds(one.duration_s)} from ${seconds(one.start_s)}` : one.label);
    fill(this.select, [...this.unsaved, ...this.voices].map((one) => h("option", { value: one.id }, title(one))));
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
        !clip.name && button("Save as a voice", () => this.askToSave(), { class: "vb-link" })),
      clip.notes.map((note) => h("p", { class: "vb-notice", "data-tone": "warning" }, note)));
  }

  askForStretch() {
    const { id, start_s, duration_s, recording_s } = this.clip;
    const box = (name, value) => h("input", { class: "vb-input", name, type: "number", required: true, min: 0, max: Math.ceil(recording_s), step: 0.1, value: value.toFixed(1) });
    const [from, to] = [box("start_s", start_s), box("end_s", start_s + duration_s)];
    from.oninput = () => {
      to.value = Math.min(recording_s, from.valueAsNumber + duration_s).toFixed(1);
      to.dispatchEvent(new Event("input", { bubbles: true }));
    };
    const save = (stretch) => this.prepare(() => post(`api/clips/${id}/stretch`, { ...stretch, model: this.form.engineName }));
    const fields = h("div", { class: "vb-row" }, h("label", {}, "From (s) ", from), h("label", {}, "To (s) ", to));
    openEditor(this.drawer, { subject: `stretch of ${id}`, fields: [fields], action: "Cut", waiting: "Cutting", save });
  }

  askToSave() {
    const { id } = this.clip;
    const prepare = async () => {
      const { words, transcribing } = this;
      await transcribing;
      // Another tab's model may need a transcript, so a voice gets one where it can.
      if (!this.field.transcript && needingTranscripts.length && (await me()).transcribes) await post(`api/clips/${id}/transcript`).catch(() => {});
      return { clip: id, transcript: this.clip?.id === id ? this.words : words || undefined };
    };
    askToSaveVoice(this.drawer, id, prepare, (voice, saved) => {
      this.unsaved = this.unsaved.filter((clip) => clip.id !== id);
      if (this.clip?.id === id) {
        this.clip = voice;
        this.form.edit({ [this.field.name]: voice.id });
      }
      this.keep();
      this.notice.say(saved);
    });
  }
}

customElements.define("vb-clip", ClipPicker);
