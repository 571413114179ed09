// Asking whether a file bears the watermark.

import { api } from "./api.js";
import { fileButton, fill, notice, Widget } from "./dom.js";

const FOUND = "bears the mark of synthetic speech. Other tools use the same mark, so it does not tell which made it.";
const NOT_FOUND = "shows no mark. That does not prove that a person spoke it.";

class Detect extends Widget {
  build() {
    const status = notice();
    /** @param {File} file */
    const check = (file) =>
      status.during(`Checking ${file.name}`, async () => {
        const { marked } = await api("api/detect", { method: "POST", body: file });
        status.say(`${file.name} ${marked ? FOUND : NOT_FOUND}`);
      });
    const [button, input] = fileButton("Check a file for the watermark", { accept: "audio/*,video/*" }, check);
    button.className = "vb-link";
    fill(this, button, input, status);
  }
}

customElements.define("vb-detect", Detect);
