// The Library's list of uploads and recordings that were not saved as voices. They take up disk too.

import { api } from "./api.js";
import { mayDelete } from "./deleting.js";
import { h, iconButton, notice } from "./dom.js";
import { redraw } from "./lists.js";
import { clipAudio, listenButton, listUnsaved, voicesChanged } from "./voices.js";

/** @typedef {{ id: string, label: string, duration_s: number, created_at: number }} Clip */

const TITLE = "Unsaved clips";
const CONSEQUENCES =
  "Other stretches of its recording go too, unless a take or a saved voice uses them. " +
  "Takes that were made with it will still play, but cannot be resumed or remade.";
const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {Clip} clip */
function row({ id, label, duration_s, created_at }) {
  const problem = notice();
  const remove = () =>
    problem.during("", async () => {
      if (!(await mayDelete(`Delete the clip “${label}”?`, CONSEQUENCES))) return;
      await api(`api/voices/${id}`, { method: "DELETE" });
      voicesChanged();
    });
  const fail = (/** @type {string} */ message) => problem.say(message, "error");
  const facts = `${duration_s.toFixed(1)} s · ${when.format(created_at * 1000)}`;
  return h(
    "li",
    {},
    listenButton(`Play ${label}`, () => clipAudio(id, null), fail),
    h("div", { class: "vb-words" }, h("p", { dir: "auto" }, label), h("small", {}, facts), problem),
    iconButton("trash", `Delete ${label}`, remove),
  );
}

export function unsavedClips() {
  const list = h("ul", { class: "vb-list", "aria-label": TITLE });
  const element = h("section", { class: "vb-unsaved", hidden: true }, h("h2", {}, TITLE), list);
  /** @param {string} search */
  async function load(search) {
    const words = search.toLowerCase().split(/\s+/);
    /** @type {Clip[]} */
    const clips = await listUnsaved();
    const found = clips.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
    element.hidden = !found.length;
    redraw(list, found, row);
  }
  return { element, load };
}
