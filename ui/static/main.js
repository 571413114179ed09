// The page's entry point. Each imported module defines the custom elements that the tabs place.

import "./engines.js";
import "./header.js";
import "./library.js";
import "./listening.js";
import "./compare/compare.js";
import "./forms/clip.js";
import "./forms/copy.js";
import "./forms/emotion.js";
import "./forms/engine-state.js";
import "./forms/examples.js";
import "./forms/preset-voices.js";
import "./forms/text-tools.js";
import { form, visibleForm } from "./forms/form.js";
import { Player } from "./player/player.js";

// What Gradio's events call.
window.voicebooth = { form };

addEventListener("keydown", (event) => {
  // There, Esc already means something smaller.
  const isTaken = event.isComposing || event.target.matches?.("[aria-expanded=true]:not(button), [type=search]");
  if (event.key === "Escape" && !isTaken) Player.current?.stop();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && visibleForm()) {
    event.preventDefault();
    event.stopPropagation();
    visibleForm().root.querySelector(".vb-speak").click();
  }
}, true);

// Gradio runs its handlers a moment after the click, and Safari allows sound only within it.
for (const type of ["pointerdown", "click"]) {
  addEventListener(type, (event) => {
    if (event.target.closest?.(".vb-speak")) visibleForm()?.expectSpeech(event.timeStamp);
  }, true);
}
