// The page's entry point. Each imported module defines the custom elements that the tabs place.

import "./engines.js";
import "./header.js";
import "./library.js";
import "./listening.js";
import "./pronunciation-table.js";
import "./compare/compare.js";
import "./forms/clip.js";
import "./forms/copy.js";
import "./forms/emotion.js";
import "./forms/engine-state.js";
import "./forms/examples.js";
import "./forms/preset-voices.js";
import "./forms/recent.js";
import "./forms/text-tools.js";
import "./player/player.js";
import { putInAddress } from "./address.js";
import { stopEverything } from "./floor.js";
import { form, visibleForm } from "./forms/form.js";
import { addressedTab, isInDropdown, openTab } from "./gradio.js";

// For Gradio to take in what Enter has just chosen.
const DROPDOWN_MS = 50;

// What Gradio's events call.
window.voicebooth = { form, opened: (tab) => putInAddress("tab", tab) };

addEventListener("hashchange", () => addressedTab() && openTab(addressedTab().label));

addEventListener("keydown", (event) => {
  // There, Esc already means something smaller.
  const isTaken = event.isComposing || event.target.matches?.("[aria-expanded=true]:not(button), [type=search]");
  if (document.querySelector("dialog[open]")) return;
  if (event.key === "Escape" && !isTaken) stopEverything();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && visibleForm()) {
    const speak = visibleForm().root.querySelector(".vb-speak");
    const inner = event.target.closest?.(".vb-editor");
    if (isInDropdown()) return void setTimeout(() => speak.click(), DROPDOWN_MS);
    event.preventDefault();
    event.stopPropagation();
    if (inner) inner.requestSubmit();
    else speak.click();
  }
}, true);

// Gradio runs its handlers a moment after the click, and Safari allows sound only within it.
for (const type of ["pointerdown", "click"]) {
  addEventListener(type, (event) => {
    if (event.target.closest?.(".vb-speak")) visibleForm()?.expectSpeech(event.timeStamp);
  }, true);
}
