// Having the player's take follow the Text box: what an update would make, making it, and undoing it.

import { post } from "../api.js";
import { tellEnded } from "../changes.js";
import { counted } from "../deleting.js";
import { button, fill, h, notice } from "../dom.js";

const TYPING_MS = 400;
const MOST_LISTED = 50;

/**
 * @typedef {{ text: string, voice: string | null, emotion: string | null }} Line
 * @typedef {{ to_make: Record<string, Line>, kept: number, changes_nothing: boolean }} Preview
 */

export class Updates {
  timer = 0;
  turn = 0;

  /** @param {any} player */
  constructor(player) {
    this.player = player;
    this.summary = h("span", { class: "vb-words" });
    this.lines = h("ol", { class: "vb-to-make", "aria-label": "Lines that Update will make" });
    this.notice = notice(() => [player.takeId, player.home?.values.text]);
    const press = () => this.notice.during("Updating", () => this.update());
    this.button = button("Update", press, { class: "vb-button vb-primary" });
    const row = h("div", { class: "vb-row vb-nowrap" }, this.summary, this.button);
    this.element = h("div", { class: "vb-update", hidden: true }, row, this.lines, this.notice);
    player.home?.addEventListener("change", () => this.text === player.home.values.text || this.look());
  }

  /** The take, if it is at rest and has something to keep. */
  get take() {
    const { take } = this.player;
    if (take?.showcase) return null;
    return take?.segments?.some((/** @type {{ made: boolean }} */ { made }) => made) && !this.player.isBusy && take;
  }

  /** `closely`: a pronunciation may have changed, though the text has not. */
  look({ closely = false } = {}) {
    const { take } = this;
    const text = this.player.home?.values.text;
    const turn = ++this.turn;
    this.text = text;
    clearTimeout(this.timer);
    if (!take || !text?.trim() || (text === take.text && !closely)) return this.show(null);
    this.timer = setTimeout(async () => {
      const preview = await post(`api/takes/${take.id}/update/preview`, { text }).catch((error) => error);
      if (turn === this.turn) this.show(preview);
    }, TYPING_MS);
  }

  /** @param {Preview | Error | null} preview */
  show(preview) {
    this.element.hidden = !preview || (!(preview instanceof Error) && preview.changes_nothing);
    if (!preview) return;
    const lines = preview instanceof Error ? [] : Object.entries(preview.to_make);
    const made = lines.length ? `makes ${counted(lines.length, "line")}` : "makes nothing new";
    const said =
      preview instanceof Error ? "The text differs from this take." : `Update ${made}, and keeps ${preview.kept}.`;
    fill(this.summary, said);
    fill(
      this.lines,
      lines.slice(0, MOST_LISTED).map(([value, { text, voice, emotion }]) => {
        const how = [voice, emotion].filter(Boolean).join(" · ");
        return h("li", { value, dir: "auto" }, text, how && h("small", {}, ` ${how}`));
      }),
    );
  }

  /** @param {object} [line] A change to one line, which goes into the box too. */
  async update(line) {
    const { player } = this;
    const { id, text: was } = player.take;
    const text = player.home?.values.text ?? null;
    player.prepareToPlay();
    const take = await post(`api/takes/${id}/update`, { text, line });
    const position = take.segments.findIndex((/** @type {{ made: boolean }} */ { made }) => !made);
    if (line && id === player.takeId) this.write(take.text, was);
    player.followWork(take, position);
  }

  async undo() {
    const { player } = this;
    const { id, text: was } = player.take;
    const take = await post(`api/takes/${id}/undo`);
    if (id !== player.takeId) return tellEnded(take);
    this.write(take.text, was);
    player.open(take, { quietly: true });
  }

  /**
   * Anything else that the box held can be brought back.
   * @param {string} text
   * @param {string} was
   */
  write(text, was) {
    const { home } = this.player;
    if (home?.values.text === was) home.edit({ text });
    else home?.replace({ text }, { isOwnWork: true });
  }
}
