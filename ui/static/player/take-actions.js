// What can be done with a take that has ended: download it, resume it, check it, keep its voice.

import { api, download, events, me, post, request } from "../api.js";
import { button, fill, h } from "../dom.js";
import { facts } from "../facts.js";
import { askForName, saveVoice } from "../voices.js";

const FORMATS = { wav: "WAV", flac: "FLAC", mp3: "MP3", opus: "Opus", srt: "SRT captions", vtt: "WebVTT captions" };

export class TakeActions {
  constructor(player) {
    this.player = player;
    this.row = h("div", { class: "vb-row" });
    this.drawer = h("div");
  }

  get path() { return `api/takes/${this.take.id}`; }

  show(take) {
    this.take = take;
    fill(this.drawer);
    const resume = take?.status !== "finished" && button("Resume", () => this.resume(), { class: "vb-button vb-primary" });
    // A take whose first segment failed has nothing to hear, but may have later ones to keep.
    if (!take?.duration_s) return fill(this.row, take?.segments.some(({ seeds }) => seeds.length) && resume);
    const designed = facts.models[take.model].design_fields.some((name) => name in take.settings) && !("ref_audio" in take.settings);
    fill(this.row,
      resume,
      button("Another take", () => this.player.again(take), { "data-icon": "again" }),
      button("Download", () => this.toggleFormats(), { "data-icon": "download" }),
      designed && button("Save this voice", () => askForName(this.drawer, (name) => this.saveVoice(name))),
      button("Check the reading", () => this.proofread()));
  }

  toggleFormats() {
    if (this.drawer.querySelector(".vb-formats")) return fill(this.drawer);
    const save = (format) => this.player.notice.during("", async () =>
      download((await post(`${this.path}/export`, { format })).url));
    fill(this.drawer, h("div", { class: "vb-row vb-formats", role: "group", "aria-label": "Formats" },
      Object.entries(FORMATS).map(([format, label]) => button(label, () => save(format), { class: "vb-chip" }))));
  }

  resume() {
    const { take, player } = this;
    player.notice.during("Resuming", async () => {
      await post(`${this.path}/resume`);
      const position = take.segments.findIndex(({ made }) => !made);
      player.open(take, { position: Math.max(0, position), making: true });
    });
  }

  remake(position) {
    const { take, player } = this;
    if (this.remaking) return;
    player.playback.pause();
    player.notice.during(`Remaking segment ${position + 1}`, async () => {
      this.remaking = take.id;
      try {
        for await (const event of events(await request(`${this.path}/segments/${position}/remake`, { json: {} }))) {
          if (take !== this.take) continue;
          if (event.type === "waiting") player.notice.say(event.message, "busy");
          else if (event.take.error) throw new Error(event.take.error);
          else if (this.remaking) player.open(event.take, { position });
        }
      } finally {
        this.remaking = null;
      }
    });
  }

  /** End a remake or a check that is under way. */
  stop() {
    if (this.remaking) post(`api/takes/${this.remaking}/stop`).catch(() => {});
    this.remaking = this.checking = null;
  }

  choose(position, version) {
    this.player.notice.during("", async () => {
      const take = await api(`${this.path}/segments/${position}/chosen`, { method: "PUT", json: { version } });
      this.player.open(take, { position });
    });
  }

  async proofread() {
    const { take, path, player: { notice, segments } } = this;
    const { transcribes, how_to_transcribe } = await me();
    if (!transcribes) return notice.say(how_to_transcribe, "warning");
    const made = take.segments.filter((segment) => segment.made);
    this.checking = take;
    await notice.during("", async () => {
      for (const { position } of made) {
        notice.say(`Whisper is listening to segment ${position + 1} of ${made.length}`, "busy");
        take.segments[position] = await post(`${path}/segments/${position}/proofread`);
        if (take !== this.take || take !== this.checking) return;
        segments.show(take.segments, true);
      }
      const misread = take.segments.filter(({ findings }) => findings.some(({ kind }) => kind === "misread"));
      if (misread.length) notice.say(`Whisper heard other words in ${misread.length} of ${made.length} segments.`, "warning");
      else notice.say("Whisper heard the words as they were written.");
    });
  }

  saveVoice(name) {
    return this.player.notice.during("Saving", async () => {
      const voice = await saveVoice((await post(`${this.path}/clip`)).id, name);
      this.player.notice.say(`Saved. “${voice.name}” is now on every tab that clones.`);
      return true;
    });
  }
}
