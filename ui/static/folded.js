// Expert figures, which a visitor sees only on asking.

import { h } from "./dom.js";
import { facts } from "./facts.js";
import { ownerKey } from "./identity.js";

/** @param {HTMLElement} figures */
export const folded = (figures) =>
  facts.public && !ownerKey ? h("details", { class: "vb-folded" }, h("summary", {}, "Figures"), figures) : figures;
