// The foot of the page: who you are on a public server, your data, and the publisher's links.

import { me, signIn } from "./api.js";
import "./detect.js";
import { button, fill, h, notice, Widget } from "./dom.js";
import { facts } from "./facts.js";
import { signOut } from "./identity.js";
import { visitorNotice } from "./visitor-notice.js";

const LINK = { class: "vb-link" };

/**
 * @param {HTMLElement} holder
 * @param {any} banner The notice in which a wait or an error is shown.
 */
export function signInForm(holder, banner) {
  const label = "Owner's key";
  const key = h("input", { type: "password", class: "vb-input", "aria-label": label, placeholder: label });
  const onsubmit = () => {
    banner.during("Signing in", () => signIn(key.value.trim()));
  };
  fill(holder, h("form", { class: "vb-row", onsubmit }, key, h("button", { class: "vb-button" }, "Sign in")));
  key.focus();
}

class Footer extends Widget {
  async build() {
    const person = await me();
    const banner = notice();
    const account = h("div", { class: "vb-row" });
    const isVisitor = person.public && !person.owner && !person.closed;
    if (isVisitor) account.append(button("Owner sign-in", () => signInForm(account, banner), LINK));
    if (person.public && person.owner) fill(account, "Signed in as the owner", button("Sign out", signOut, LINK));
    const links = Object.entries({ Terms: facts.terms_url, "Report misuse": facts.report_url }).map(
      ([label, href]) => href && h("a", { ...LINK, href, target: "_blank", rel: "noopener" }, label),
    );
    const detect = (person.owner || !person.closed) && h("vb-detect");
    const data = isVisitor && !person.refusal && visitorNotice(person, banner);
    fill(this, h("footer", {}, data, h("div", { class: "vb-row vb-links" }, links, account), detect, banner));
  }
}

customElements.define("vb-footer", Footer);
