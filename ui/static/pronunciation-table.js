// Under the pronunciation list: importing a table, and exporting one.

import { api, download, post } from "./api.js";
import { button, fileButton, fill, h, notice, Widget } from "./dom.js";

class PronunciationTable extends Widget {
  build() {
    const status = notice();
    /** @param {File} file */
    const bringIn = (file) =>
      status.during(`Reading ${file.name}`, async () => {
        status.say((await api("api/pronunciations/import", { method: "POST", body: file })).outcome);
        document.getElementById("vb-show-pronunciations")?.click();
      });
    const takeOut = () =>
      status.during("Exporting", async () => download((await post("api/pronunciations/export")).url));
    const accept = ".csv,.tsv,.txt,.xlsx,.json,.jsonl";
    fill(
      this,
      h("div", { class: "vb-row" }, fileButton("Import a table", { accept }, bringIn), button("Export", takeOut)),
      status,
    );
  }
}

customElements.define("vb-pronunciation-table", PronunciationTable);
