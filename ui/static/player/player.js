// The player: it starts or opens a take, plays it as it comes, and says how it went.

import { stateOf, tell, tellEnded, watch } from "../changes.js";
import { Widget, clock, fill, h, iconButton, notice } from "../dom.js";
import { draft, keepDraft } from "../drafts.js";
import { facts } from "../facts.js";
import { folded } from "../folded.js";
import { takeFloor, whenStopped } from "../floor.js";
import { form } from "../forms/form.js";
import { dropOutdated } from "../notices.js";
import { followById, followUnseen, isOurs, noteMaking } from "./background.js";
import { Feed } from "./feed.js";
import { Pace } from "./pace.js";
import { Playback } from "./playback.js";
import { SegmentList } from "./segments.js";
import { wakeSpeakers } from "./speakers.js";
import { endingOf, figuresOf } from "./status.js";
import { TakeActions } from "./take-actions.js";
import { Track } from "./track.js";
import { Updates } from "./updates.js";
import { Waveform } from "./waveform.js";

// A model that sends chunks is never quiet for long. One that sends whole segments may be.
const QUIET_S = { chunked: 4, whole: 20 };
// The mark moves a whole bar at a time, and drawing it on every frame would keep a slow core half busy.
const REDRAW_MS = 50;
const SLOW_REPLY_MS = 400;

/** Emits `switch` when it changes its take. Its form is told that too, and of `take` and `silence`. */
export class Player extends Widget {
  get home() { return form(this.getAttribute("form")); }
  get takeId() { return this.feed?.id; }
  get isEmpty() { return !this.feed; }
  get isBusy() { return this.making || this.live; }
  get draftName() { return `player:${this.home?.name ?? ""}`; }

  build() {
    this.actions = new TakeActions(this);
    this.updates = new Updates(this);
    this.segments = new SegmentList({
      seek: (position) => this.playSegment(position),
      remake: (position) => this.actions.remake(position),
      update: (line) => this.updates.update(line),
      choose: (position, version) => this.actions.choose(position, version),
    }, this);
    this.waveform = new Waveform((sample) => this.playback.seek(sample));
    this.toggle = iconButton("play", "Play", () => (this.playback.playing ? this.playback.pause() : this.playFrom()), { class: "vb-icon vb-round vb-primary" });
    this.replay = iconButton("restart", "Replay", () => this.playFrom(0));
    this.time = h("span", { class: "vb-time" });
    this.figures = h("dl", { class: "vb-figures" });
    this.notice = notice();
    this.warnings = notice();
    this.origin = notice();
    this.refusal = notice(() => [this.home?.values, this.home?.holdUps, this.home?.status?.state]);
    this.refusal.classList.add("vb-refusal");
    fill(this,
      this.refusal, this.updates.element,
      h("div", { class: "vb-transport" }, this.toggle, this.waveform.canvas, this.time, this.replay),
      this.origin, this.notice, this.warnings, folded(this.figures), this.actions.row, this.actions.drawer, this.actions.notice, this.segments.element);
    this.draw();
    whenStopped(() => this.stop());
    watch("takes", (change) => this.catchUp(change));
    addEventListener("pagehide", () => this.keepPlace());
    const kept = draft(this.draftName);
    if (kept) this.open(kept, { sample: kept.sample, quietly: true });
  }

  shown() {
    this.updates.look({ closely: true });
  }

  /** The take may have been deleted, resumed or remade somewhere else. */
  catchUp({ deleted, ended, state }) {
    if (!this.takeId) return;
    if (deleted === this.takeId) return this.empty();
    const isOutdated = ended === this.takeId && this.track?.complete && this.take.segments && stateOf(this.take) !== state;
    if (isOutdated) this.open({ id: ended }, { quietly: true });
  }

  keepPlace() {
    const place = this.takeId ? { id: this.takeId, sample: this.seekTo ?? this.playback?.position } : null;
    keepDraft(this.draftName, place, { forNewWindows: false });
  }

  /** The take that is here stays until the server has accepted the new one. */
  speak(order, rateHz, clickedAt, what = { order }) {
    this.asked?.stop();
    this.asked?.leave();
    const accept = (take) => {
      const { held } = this;
      this.asked = null;
      feed.on = this.handlers();
      // A new take here replaces the one that was being made.
      if (this.making) this.feed.stop();
      this.reset(feed);
      Object.assign(this, { held, clickedAt: held ? null : clickedAt, making: true, pace: new Pace(order.model, order.text) });
      this.expected = (order.text.length / facts.letters_per_s) * rateHz;
      this.notice.say("Waiting for the first sound", "busy");
      this.begin(take);
    };
    const feed = (this.asked = new Feed({ take: accept }));
    this.follow(feed, what);
    takeFloor(this);
    wakeSpeakers(rateHz);
    this.held = false;
    this.refusal.say("");
    setTimeout(() => feed === this.asked && this.refusal.say("Sending", "busy"), SLOW_REPLY_MS);
  }

  /** For work on the take whose result is to be heard, unless something else takes the floor meanwhile. */
  prepareToPlay() {
    this.playback?.pause();
    takeFloor(this);
    this.held = false;
  }

  /** Follow the making of a stored take's missing segments, and play from the one at `position` if there is one. */
  followWork(take, position) {
    noteMaking(take.id, true);
    if (take.id !== this.takeId) return followById(take.id, this.home);
    this.open({ id: take.id }, { position, making: true, quietly: this.held || position < 0 });
  }

  again(take) {
    this.speak({ model: take.engine, text: take.text }, take.rate_hz, performance.now(), { again: take.id });
  }

  /** Play a stored take, from the segment at `position`. `making`: we have just resumed it. `quietly`: only show it, at `sample`. */
  open(take, { position = 0, making = isOurs(take.id), sample = null, quietly = false } = {}) {
    const feed = new Feed(this.handlers());
    const isChange = take.id === this.takeId && take.segments && !making;
    this.reset(feed, isChange && take);
    if (!quietly) takeFloor(this);
    Object.assign(this, { making, startAt: position, seekTo: sample, held: quietly, live: take.status === "running" });
    this.follow(feed, { id: take.id }, quietly);
    this.notice.say("Opening", "busy");
    this.announce();
  }

  pause() {
    this.held = true;
    if (!this.playback?.firstSoundAt) this.clickedAt = null;
    this.playback?.pause();
  }

  stop() {
    this.pause();
    this.asked?.stop();
    if (this.isBusy) this.feed.stop();
    this.actions.stop();
  }

  empty() {
    this.reset(null);
    this.announce();
  }

  /** Let go of the take, which goes on if it is being made. With the same one `changed`, its lists stay. */
  reset(feed, changed = null) {
    if (this.asked) followUnseen(this.asked, this.home);
    this.asked = null;
    if (this.making) followUnseen(this.feed, this.home);
    else this.feed?.leave();
    this.playback?.pause();
    Object.assign(this, { feed, track: null, playback: null, take: changed || null, pace: null, making: false, live: false, changed });
    Object.assign(this, { held: false, clickedAt: null, startAt: null, seekTo: null, expected: 0, waiting: null, planned: null });
    this.heard();
    this.actions.show(this.take);
    this.segments.show(this.take?.segments ?? [], Boolean(changed));
    this.notice.say("");
    this.refusal.say("");
    this.updates.look();
    if (!changed) this.warnings.say("");
    this.drawFigures();
    this.draw();
  }

  announce() {
    this.keepPlace();
    dropOutdated();
    this.dispatchEvent(new Event("switch", { bubbles: true }));
    this.home?.dispatchEvent(new Event("switch"));
  }

  playFrom(sample) {
    takeFloor(this);
    Object.assign(this, { held: false, seekTo: null, startAt: null });
    if (sample !== undefined) this.playback.seek(sample);
    this.playback.play();
  }

  /** While a stored take is still opening, the segment plays once it has come. */
  playSegment(position) {
    if (position in (this.track?.starts ?? [])) return this.playFrom(this.track.starts[position]);
    if (this.isBusy || this.track?.complete) return;
    takeFloor(this);
    Object.assign(this, { held: false, startAt: position });
  }

  async follow(feed, what, quietly) {
    try {
      await feed.run(what);
    } catch (error) {
      if (feed === this.asked) {
        this.asked = null;
        this.refusal.say(error.message, "error");
      }
      if (feed !== this.feed) return;
      const { id } = feed;
      this.finish();
      if (id && error.status === 404) {
        noteMaking(id, false);
        tell("takes", { deleted: id });
        if (quietly) return;
      } else if (id) {
        this.actions.offerResume(id);
      }
      this.notice.say(error.message, "error");
    }
  }

  /** Note that something came, or was asked for, just now. */
  heard() {
    this.heardAt = performance.now();
    this.tellOfSilence(false);
  }

  tellOfSilence(isSilent) {
    if (isSilent !== Boolean(this.isSilent)) this.home?.dispatchEvent(new CustomEvent("silence", { detail: isSilent }));
    this.isSilent = isSilent;
  }

  handlers() {
    return {
      take: (take) => this.begin(take),
      plan: ({ segments }) => {
        this.planned = segments;
        if (!this.changed) this.segments.show(segments, false);
      },
      segment: ({ position, start, before }) => {
        this.track.starts[position] = start;
        if (before) this.segments.update(before);
        if (position === this.startAt && !this.held) this.playFrom(position && start);
      },
      audio: (audio) => this.receive(audio),
      waiting: ({ message }) => {
        this.pace?.disturb();
        this.heard();
        this.waiting = message;
        this.drawSoon();
      },
      lost: () => {
        this.pace?.disturb();
        this.waiting = "The connection dropped. Reconnecting";
        this.drawSoon();
      },
      end: ({ take }) => this.end(take),
    };
  }

  begin(take) {
    this.waiting = null;
    if (this.track) return;
    const { feed } = this;
    this.take = { ...this.take, ...take };
    // Other models send whole sentences, between which a wait is only a longer pause.
    if (!take.chunked) this.pace = null;
    this.track = new Track(take.id, take.rate_hz);
    this.playback = new Playback(this.track, {
      refillS: (atS) => this.pace?.refillS(atS) ?? 0,
      onchange: () => this.drawSoon(),
      onerror: (error) => this.notice.say(error.message, "error"),
    });
    this.warnings.say(take.warnings.join(" "), "warning");
    if (this.startAt === null && !this.held) this.playback.play();
    // Nothing else redraws a player that is paused and gets nothing.
    clearInterval(this.ticking);
    this.ticking = setInterval(() => this.drawSoon(), 1000);
    // Kept from the way to the first sound.
    const { making } = this;
    setTimeout(() => {
      if (making && !feed.ended) noteMaking(take.id, true);
      this.announce();
      if (making) tell("takes");
    });
  }

  receive(audio) {
    const { track, pace, playback } = this;
    if (!track.length && pace) playback.hold(pace.holdS);
    pace?.arrived(track.length / track.rateHz, audio.samples / track.rateHz);
    track.append(audio);
    playback.pump();
    if (this.seekTo && this.seekTo <= track.length) playback.seek(this.seekTo);
    if (this.seekTo <= track.length) this.seekTo = null;
    this.heard();
    this.waiting = null;
    this.drawSoon();
  }

  end(take) {
    this.take = take;
    const wasMade = this.isBusy || this.changed;
    noteMaking(take.id, false);
    // A remake that was under way has replaced sound that had already come.
    if (this.planned?.some(({ made, chosen, position }) => made && chosen !== take.segments[position]?.chosen)) {
      this.making = false;
      return this.open(take, { quietly: true });
    }
    this.pace?.learn();
    this.finish();
    this.actions.show(take);
    const isKept = take.can_undo || take.segments.some(({ seeds }) => seeds.length);
    this.segments.show(isKept ? take.segments : [], take.status !== "running" && !take.showcase);
    this.notice.say("");
    // A take that made no sound is not kept, and what went wrong is about the form or its engine.
    (take.error && !isKept ? this.refusal : this.notice).say(...endingOf(take));
    this.updates.look();
    this.drawFigures();
    this.home?.dispatchEvent(new CustomEvent("take", { detail: take }));
    if (wasMade) tellEnded(take);
  }

  finish() {
    this.making = this.live = false;
    clearInterval(this.ticking);
    this.heard();
    if (this.track) this.track.complete = true;
    this.playback?.pump();
    this.drawSoon();
  }

  drawSoon() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  }

  draw() {
    const { track, playback } = this;
    const position = playback?.position ?? 0;
    const playing = Boolean(playback?.playing);
    this.dataset.state = !track ? "empty" : playing ? "playing" : "paused";
    this.toggleAttribute("data-waiting", Boolean(this.waiting) && this.isBusy);
    this.toggle.disabled = this.replay.disabled = !track?.length;
    this.toggle.dataset.icon = playing ? "pause" : "play";
    this.toggle.ariaLabel = this.toggle.title = playing ? "Pause" : "Play";
    this.waveform.draw(track, position, this.expected);
    this.time.textContent = track ? `${clock(position / track.rateHz)} / ${clock(track.length / track.rateHz)}` : "0:00";
    if (!track) return;
    this.segments.highlight(playing || position < track.length ? track.segmentAt(position) : -1);
    if (!track.complete) this.notice.say(this.progress(), "busy");
    if (playback.firstSoundAt !== this.shownFirstSound) this.drawFigures();
    clearTimeout(this.nextDraw);
    if (playing && track.length) this.nextDraw = setTimeout(() => this.drawSoon(), REDRAW_MS);
  }

  progress() {
    const { track, playback } = this;
    const count = this.planned?.length ?? 0;
    if (this.waiting) return this.waiting;
    if (!this.isBusy) return "Opening";
    const quietS = Math.floor((performance.now() - this.heardAt) / 1000);
    this.tellOfSilence(quietS >= QUIET_S[this.take.chunked ? "chunked" : "whole"]);
    if (this.isSilent) return `Nothing has come from the engine for ${quietS} s`;
    if (!track.length) return "Waiting for the first sound";
    if (playback.isStarved) return "Letting the engine get ahead, so that it plays without gaps";
    return count > 1 ? `Making segment ${track.starts.length} of ${count}` : "Speaking";
  }

  drawFigures() {
    const { take, playback, clickedAt } = this;
    this.origin.say(take?.showcase ? `Made earlier by ${take.title}. Press Speak for a new take.` : "");
    this.shownFirstSound = playback?.firstSoundAt;
    const figures = figuresOf(take, clickedAt && playback?.firstSoundAt ? playback.firstSoundAt - clickedAt : null);
    fill(this.figures, figures.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))));
  }
}

customElements.define("vb-player", Player);
