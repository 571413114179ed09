// Asking a visitor, before each recording is sent, whether they may use its voice.

import { me } from "./api.js";
import { button, fill, h } from "./dom.js";

/** Asks inside `holder`, and resolves with the answer. The owner is not asked. */
export async function mayUseVoice(holder) {
  if ((await me()).owner) return true;
  return new Promise((resolve) => {
    const answer = (value) => () => {
      fill(holder);
      resolve(value);
    };
    const question = h("div", { class: "vb-callout", role: "group", "aria-label": "Permission", tabindex: -1 },
      h("p", {}, "Is this your own voice, or has the speaker allowed you to clone it?"),
      h("div", { class: "vb-row" },
        button("Yes, I may use it", answer(true), { class: "vb-button vb-primary" }),
        button("Cancel", answer(false))));
    fill(holder, question);
    question.focus();
  });
}
