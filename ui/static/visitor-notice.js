// What a visitor is told about their data, and how they delete it now.

import { api } from "./api.js";
import { mayDelete } from "./deleting.js";
import { button, h } from "./dom.js";
import { startAfresh } from "./identity.js";
import { isForgetful } from "./storage.js";

function span(hours) {
  const [count, unit] = hours < 1 ? [Math.ceil(hours * 60), "minute"] : [hours, "hour"];
  return new Intl.NumberFormat("en", { style: "unit", unit, unitDisplay: "long" }).format(count);
}

/** `banner` is the notice in which a wait or an error is shown. */
export function visitorNotice({ expiry_h }, banner) {
  const erase = async () => {
    const what = "Your takes, recordings, voices and pronunciations go, and so does what you have typed on this page.";
    if (!(await mayDelete("Delete all your data?", what))) return;
    await banner.during("Deleting", async () => {
      await api("api/me", { method: "DELETE" });
      startAfresh();
    });
  };
  return h("div", { class: "vb-row" },
    h("span", { class: "vb-muted" },
      `Other visitors cannot see your takes and voices, and they are deleted after ${span(expiry_h)}.`,
      isForgetful() && " This browser keeps nothing for the page, so download what you want before you leave."),
    button("Delete my data now", erase, { class: "vb-link" }));
}
