// What can be done with a take that has ended: download it, resume it, check it, keep its voice.

import { ApiError, api, download, events, me, post, request } from "../api.js";
import { tellEnded } from "../changes.js";
import { button, fill, h, notice } from "../dom.js";
import { facts } from "../facts.js";
import { askForTakeName } from "../take-name.js";
import { askToSaveVoice } from "../voices.js";
import { inPageWords } from "../wording.js";
import { noteMaking } from "./background.js";

const FORMATS = { wav: "WAV", flac: "FLAC", mp3: "MP3", opus: "Opus", srt: "SRT captions", vtt: "WebVTT captions", zip: "Lines and tracks" };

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
    const undo = take?.can_undo && button("Undo the update", () => this.notice.during("Undoing", () => this.player.updates.undo()));
    // A take whose first segment failed has nothing to hear, but may have later ones to keep.
    if (!take?.duration_s) return fill(this.row, (undo || take?.segments.some(({ seeds }) => seeds.length)) && resume, undo);
    const save = button("Download", () => this.toggleFormats(), { "data-icon": "download" });
    if (take.showcase) return fill(this.row, save);
    const designed = facts.models[take.model].design_fields.some((name) => name in take.settings) && !("ref_audio" in take.settings);
    fill(this.row,
      resume, undo,
      button("Another take", () => this.player.again(take), { "data-icon": "again" }),
      save,
      designed && button("Save this voice", () => this.askToSaveVoice(take)),
      button("Name it", () => askForTakeName(this.drawer, take, (name) => this.notice.say(name && `Named “${name}”.`))),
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
    return button("Resume", () => this.resume(id), { class: "vb-button vb-primary" });
  }

  /** For a take whose stream was lost, and of which we do not know how it ended. */
  offerResume(id) {
    fill(this.row, this.resumeButton(id));
  }

  resume(id) {
    const { player } = this;
    const { track, playback } = player;
    return this.notice.during("Resuming", async () => {
      const take = await api(`api/takes/${id}`);
      if (!["finished", "running"].includes(take.status)) await post(`api/takes/${id}/resume`);
      const missing = take.segments.findIndex(({ made }) => !made);
      // After a lost connection, more may have been made than was heard.
      const position = this.take ? missing : track?.segmentAt(playback.position);
      player.open({ id }, { position: Math.max(0, position ?? 0), making: take.status !== "finished" });
    });
  }

  remake(position) {
    const { take, path, player, notice } = this;
    if (this.remaking) return;
    player.prepareToPlay();
    return notice.during(`Remaking segment ${position + 1}`, async () => {
      this.remaking = take.id;
      const ended = await this.followRemake(take, `${path}/segments/${position}/remake`).finally(() => (this.remaking = null));
      if (take.id !== this.take?.id) return ended && tellEnded(ended);
      // The connection dropped, and the server may have gone on.
      if (!ended) return player.open({ id: take.id, status: "running" }, { quietly: true });
      if (ended.error) throw new Error(inPageWords(ended.error));
      player.open(ended, { position, quietly: player.held });
    });
  }

  /** Resolves with the take as the remake left it, or with null if the connection drops first. */
  async followRemake({ id }, path) {
    try {
      const response = await request(path, { json: {} });
      noteMaking(id, true);
      for await (const event of events(response)) {
        if (event.type === "waiting" && id === this.take?.id) this.notice.say(event.message, "busy");
        if (event.type !== "end") continue;
        noteMaking(id, false);
        return event.take;
      }
    } catch (error) {
      if (error instanceof ApiError) throw error;
    }
    return null;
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
      if (take.id === this.take?.id) this.player.open(take, { position });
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

  askToSaveVoice({ id }) {
    const prepare = async () => ({ clip: (await post(`api/takes/${id}/clip`)).id });
    askToSaveVoice(this.drawer, id, prepare, (_, saved) => this.notice.say(saved));
  }
}
