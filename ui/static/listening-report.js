// A report on the page. It is the very file that is exported, with its styles kept to itself.

import { button, h } from "./dom.js";

export function reportView(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const host = h("div", { class: "vb-card" });
  host.attachShadow({ mode: "open" }).append(page.querySelector("style"), page.querySelector("article"));
  return host;
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function saveReportButton(getHtml, stem) {
  return button("Save report (HTML)", async () => {
    const html = await getHtml();
    if (html) save(new Blob([html], { type: "text/html" }), `${stem}.html`);
  });
}
