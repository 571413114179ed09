// Adding a checkpoint to the running server, and removing one.

import { api, post } from "./api.js";
import { mayDelete } from "./deleting.js";
import { fill, h, iconButton, notice, option, Widget } from "./dom.js";
import { facts } from "./facts.js";

const PATH = "api/checkpoints";
const TRUST = "A checkpoint's code runs on the server, so add only one that you trust.";

const refreshList = () => Object(document.querySelector("vb-engines")).refresh();

/**
 * @param {string} name
 * @param {any} problem The notice in which an error is shown.
 */
export function removeButton(name, problem) {
  const remove = async () => {
    if (!(await mayDelete(`Remove the checkpoint “${name}”?`, "Its files and its takes stay as they are."))) return;
    await api(`${PATH}/${name}`, { method: "DELETE" });
    await refreshList();
  };
  return iconButton("trash", `Remove ${name}`, () => problem.during("", remove));
}

class CheckpointForm extends Widget {
  build() {
    const typed = { class: "vb-input", required: true, autocapitalize: "off", spellcheck: "false" };
    const launched = Object.entries(facts.models).filter(([, model]) => model.takes_checkpoints);
    const models = launched.map(([id, { title }]) => option(id, title));
    const fields = {
      Name: h("input", { ...typed, name: "name", maxlength: 40, placeholder: "week-12" }),
      Model: h("select", { class: "vb-input", name: "model" }, models),
      "Folder, hub id or URL": h("input", { ...typed, name: "place", placeholder: "/runs/week-12" }),
    };
    const news = notice();
    const onsubmit = () =>
      news.during("Adding it", async () => {
        const { name } = await post(PATH, Object.fromEntries(new FormData(form)));
        for (const box of form.querySelectorAll("input")) box.value = "";
        await refreshList();
        news.say(`Added ${name}. Reload the page to choose it on its model's tab.`);
      });
    const labels = Object.entries(fields).map(([label, field]) => h("label", {}, h("small", {}, label), field));
    const row = h("div", { class: "vb-row" }, labels, h("button", { class: "vb-button" }, "Add"));
    const form = h("form", { "aria-label": "Add a checkpoint", onsubmit }, row);
    fill(
      this,
      h("h2", {}, "Add a checkpoint"),
      form,
      news,
      h("p", { class: "vb-muted" }, TRUST, facts.public && !facts.closed && " Visitors can use it too."),
    );
  }
}

customElements.define("vb-checkpoint-form", CheckpointForm);
