// The top of the page: its name, and on a public server, who you are.

import { me, signIn, url } from "./api.js";
import { Widget, button, fill, h, notice } from "./dom.js";
import { facts } from "./facts.js";
import { news, ownerKey, signOut } from "./identity.js";
import { visitorNotice } from "./visitor-notice.js";

document.documentElement.toggleAttribute("data-locked", facts.closed && !ownerKey);

class Header extends Widget {
  async build() {
    const account = h("div", { class: "vb-row" });
    this.banner = notice();
    fill(this,
      h("header", {},
        h("img", { src: url("assets-vb/icon.svg"), alt: "", width: 34, height: 34 }),
        h("div", {}, h("h1", {}, "Voicebooth"), h("p", {}, "Hear, clone, direct and compare open speech models")),
        account),
      this.banner);
    const person = await me();
    if (news || person.refusal) this.banner.say(news ?? person.refusal, news || !person.closed ? "error" : "");
    if (person.closed && !person.owner) return this.askForKey(account);
    if (!person.public) return;
    if (!person.owner && !person.refusal) this.banner.before(visitorNotice(person, this.banner));
    fill(account, person.owner
      ? [h("span", { class: "vb-muted" }, "Signed in as the owner"), button("Sign out", signOut)]
      : button("Owner sign-in", () => this.askForKey(account)));
  }

  askForKey(account) {
    const key = h("input", { type: "password", class: "vb-input", "aria-label": "Owner's key", placeholder: "Owner's key" });
    const onsubmit = (event) => {
      event.preventDefault();
      this.banner.during("Signing in", () => signIn(key.value.trim()));
    };
    fill(account, h("form", { class: "vb-row", onsubmit }, key, h("button", { class: "vb-button" }, "Sign in")));
    key.focus();
  }
}

customElements.define("vb-header", Header);
