// What a visitor is told about their data, and how they delete it now.

import { api } from "./api.js";
import { button, fill, h } from "./dom.js";
import { isForgetful } from "./storage.js";

function span(hours) {
  const [count, unit] = hours < 1 ? [Math.ceil(hours * 60), "minute"] : [hours, "hour"];
  return new Intl.NumberFormat("en", { style: "unit", unit, unitDisplay: "long" }).format(count);
}

/** `banner` is the notice in which a wait or an error is shown. */
export function visitorNotice({ expiry_h }, banner) {
  const row = h("div", { class: "vb-row" });
  const erase = () => banner.during("Deleting", async () => {
    await api("api/me", { method: "DELETE" });
    location.reload();
  });
  const ask = () => {
    const keep = button("Keep them", tell);
    fill(row,
      h("span", { class: "vb-muted" }, "Delete all your takes, recordings and voices?"),
      button("Delete them", erase, { class: "vb-button vb-danger" }), keep);
    keep.focus();
  };
  const tell = () => fill(row,
    h("span", { class: "vb-muted" },
      `Other visitors cannot see your takes and voices, and they are deleted after ${span(expiry_h)}.`,
      isForgetful() && " This browser keeps nothing for the page, so download what you want before you leave."),
    button("Delete my data now", ask, { class: "vb-link" }));
  return tell();
}
