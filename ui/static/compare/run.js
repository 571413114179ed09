// Making a comparison's clips. An entry is what `System.read` gives, with its `name`.

import { api } from "../api.js";
import { Feed } from "../player/feed.js";

const ignore = () => {};

/** Each model's entries together, so that the GPU swaps as seldom as it can. */
function byModel(entries) {
  const models = entries.map(({ model }) => model);
  return [...entries].sort((a, b) => models.indexOf(a.model) - models.indexOf(b.model));
}

const stillGood = ({ system, order }) => system.made?.order === JSON.stringify(order);

export class Run {
  /** `say` is told what is being waited for. */
  constructor(entries, say) {
    Object.assign(this, { entries, say, stopping: new AbortController() });
  }

  get stopped() { return this.stopping.signal.aborted; }

  stop() {
    this.stopping.abort();
    this.feed?.stop();
    this.feed?.leave();
  }

  /** Resolves with the clips of the systems that did not fail, or with null if it was stopped. */
  async clips() {
    const stopped = new Promise((resolve) => this.stopping.signal.addEventListener("abort", () => resolve(null)));
    return Promise.race([stopped, this.makeAll().then(() => this.match())]);
  }

  /** Only what is missing or changed is made, unless that is nothing: then all are made anew. */
  async makeAll() {
    const ordered = this.entries.filter(({ order }) => order);
    const missing = ordered.filter((entry) => !stillGood(entry));
    const wanted = byModel(missing.length ? missing : ordered);
    for (const { system } of wanted) system.made = null;
    for (const [place, entry] of wanted.entries()) {
      if (this.stopped) return;
      const say = (message) => this.stopped || this.say(`${place + 1} of ${wanted.length}, ${entry.name}: ${message}`);
      await this.make(entry, say).catch((error) => this.stopped || entry.system.notice.say(error.message, "error"));
    }
  }

  async make({ system, order }, say) {
    let take;
    let waited = false;
    let sounding = false;
    this.feed = new Feed({
      take: ignore,
      plan: ignore,
      segment: ignore,
      audio: () => {
        sounding = true;
        say("Speaking");
      },
      waiting: ({ message }) => {
        waited ||= !sounding;
        say(message);
      },
      lost: () => say("The connection dropped. Reconnecting"),
      end: (event) => (take = event.take),
    });
    say("Waiting for the first sound");
    await this.feed.run({ order });
    if (take?.status !== "finished") throw new Error(take?.error ?? "It was stopped before its end.");
    system.made = { order: JSON.stringify(order), id: take.id, waited };
  }

  async match() {
    const ready = this.entries.filter((entry) => entry.takeId || stillGood(entry));
    if (this.stopped || !ready.length) return [];
    this.say("Matching loudness and drawing spectrograms");
    const takes = ready.map(({ takeId, system }) => takeId ?? system.made.id);
    const clips = await api("api/compare/clips", { json: { takes }, signal: this.stopping.signal });
    return ready.flatMap(({ system, name, model, settings, seed, order, otherText }, place) => {
      const { error, cautions, ...clip } = clips[place];
      if (!error) return { ...clip, name, model, settings, seed, waited: order && system.made.waited, cautions: [otherText ?? [], cautions].flat() };
      system.made = null;
      system.notice.say(error, "error");
      return [];
    });
  }
}
