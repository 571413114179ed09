// The top of the page: its name and introduction, and on a closed server, the way in.

import { me, url } from "./api.js";
import { Widget, fill, h, notice } from "./dom.js";
import { facts } from "./facts.js";
import { signInForm } from "./footer.js";
import { news, ownerKey } from "./identity.js";

document.documentElement.toggleAttribute("data-locked", facts.closed && !ownerKey);

class Header extends Widget {
  async build() {
    this.banner = notice();
    fill(this,
      h("header", {},
        h("img", { src: url("assets-vb/icon.svg"), alt: "", width: 34, height: 34 }),
        h("div", {}, h("h1", {}, facts.title), h("p", { dir: "auto" }, facts.intro))),
      this.banner);
    const person = await me();
    if (news || person.refusal) this.banner.say(news ?? person.refusal, news || !person.closed ? "error" : "");
    if (person.closed && !person.owner) signInForm(this.appendChild(h("div")), this.banner);
  }
}

customElements.define("vb-header", Header);
