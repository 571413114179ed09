// What can be done with a take that has ended: download it, resume it, check it, keep its voice.

import { api, download, events, me, post, request } from "../api.js";
import { tellEnded } from "../changes.js";
import { button, fill, h, notice } from "../dom.js";
import { facts } from "../facts.js";
import { takeFloor } from "../floor.js";
import { askForName, saveVoice } from "../voices.js";
import { inPageWords } from "../wording.js";
import { noteMaking } from "./background.js";

const FORMATS = { wav: "WAV", flac: "FLAC", mp3: "MP3", opus: "Opus", srt: "SRT captions", vtt: "WebVTT captions" };

export class TakeActions {
  constructor(player) {
    this.player = player;
    this.row = h("div", { class: "vb-row" });
    this.drawer = h("div");
    // Not the player's, which says how the take stands.
    this.notice = notice();
  }

  get path() { return `api/takes/${this.take.id}`; }

  show(take) {
    if (take?.id !== this.take?.id) {
      fill(this.drawer);
      this.notice.say("");
    }
    this.take = take;
    const resume = take?.status !== "finished" && this.resumeButton(take?.id);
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
    const save = (format) => this.notice.during("", async () =>
      download((await post(`${this.path}/export`, { format })).url));
    fill(this.drawer, h("div", { class: "vb-row vb-formats", role: "group", "aria-label": "Formats" },
      Object.entries(FORMATS).map(([format, label]) => button(label, () => save(format), { class: "vb-chip" }))));
  }

  resumeButton(id) {
    return button("Resume", ({ detail: clicks }) => clicks < 2 && this.resume(id), { class: "vb-button vb-primary" });
  }

  /** For a take whose stream was lost, and of which we do not know how it ended. */
  offerResume(id) {
    fill(this.row, this.resumeButton(id));
  }

  resume(id) {
    const { player } = this;
    const { track, playback } = player;
    this.notice.during("Resuming", async () => {
      const take = await api(`api/takes/${id}`);
      if (!["finished", "running"].includes(take.status)) await post(`api/takes/${id}/resume`);
      const missing = take.segments.findIndex(({ made }) => !made);
      // After a lost connection, more may have been made than was heard.
      const position = this.take ? missing : track?.segmentAt(playback.position);
      player.open({ id }, { position: Math.max(0, position ?? 0), making: take.status !== "finished" });
    });
  }

  /** `text` is for a segment whose words were edited. */
  remake(position, text = null, progress = this.notice) {
    const { take, path, player } = this;
    if (this.remaking) return text === null || progress.say("Another segment is being remade. Try again when it is done.", "warning");
    player.playback?.pause();
    takeFloor(player);
    player.held = false;
    progress.during(`Remaking segment ${position + 1}`, async () => {
      this.remaking = take.id;
      try {
        const response = await request(`${path}/segments/${position}/remake`, { json: { text } });
        noteMaking(take.id, true);
        for await (const event of events(response)) {
          if (event.type === "end") noteMaking(take.id, false);
          if (event.type === "end" && take.id !== this.take?.id) tellEnded(event.take);
          if (take.id !== this.take?.id) continue;
          if (event.type === "waiting") progress.say(event.message, "busy");
          else if (event.take.error) throw new Error(inPageWords(event.take.error));
          else if (this.remaking) player.open(event.take, { position, quietly: player.held });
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

  /** Resolves with whether it was chosen. */
  choose(position, version) {
    return this.notice.during("", async () => {
      const take = await api(`${this.path}/segments/${position}/chosen`, { method: "PUT", json: { version } });
      this.player.open(take, { position });
      return true;
    });
  }

  async proofread() {
    const { take, path, notice, player: { segments } } = this;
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
    return this.notice.during("Saving", async () => {
      const voice = await saveVoice((await post(`${this.path}/clip`)).id, name);
      this.notice.say(`Saved. “${voice.name}” is now on every tab that clones.`);
      return true;
    });
  }
}
