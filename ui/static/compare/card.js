// One clip of a comparison: its name, spectrogram, timings and checks, or none of them.

import { button, h } from "../dom.js";
import { folded } from "../folded.js";

const STEP_S = 2;

function figures({ take, waited, made_at_lufs: lufs }) {
  const ms = take.first_audio_ms;
  const first = ms == null ? "–" : ms < 2000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
  const rows = [
    [waited ? "First audio, with wait" : "First audio", first, "From asking to the first audio, with any wait for a model to load or for a turn"],
    ["Real-time factor", take.real_time_factor?.toFixed(2) ?? "–", "Seconds of work for each second of speech"],
    ["Length", `${take.duration_s.toFixed(1)} s`],
    ["Made at", lufs == null ? "–" : `${lufs.toFixed(1).replace("-", "−")} LUFS`, "Its loudness before matching"],
  ];
  return h("dl", { class: "vb-figures" }, rows.map(([name, value, title]) => h("div", { title }, h("dt", {}, name), h("dd", {}, value))));
}

function checks({ cautions }) {
  const lines = cautions.map((caution) => h("li", { class: "vb-doubt", dir: "auto" }, caution));
  return h("ul", { class: "vb-checks", "aria-label": "Checks" }, lines.length ? lines : h("li", {}, "The checks found nothing."));
}

/** The strip that shows the place, and moves it. `share` is how much of its width the clip fills. */
function strip(clip, { label, share, blind, deck, play }) {
  const span = h("div", { class: "vb-span", style: `width: ${100 * share}%` }, !blind && clip.picture);
  const marks = !blind && clip.spectrogram.marks.map(({ hz, height }) => h("small", { style: `bottom: ${100 * height}%` }, `${hz / 1000} kHz`));
  const onclick = (event) => {
    const { left, width } = span.getBoundingClientRect();
    play((event.clientX - left) / width);
  };
  const onkeydown = (event) => {
    const stepS = { ArrowLeft: -STEP_S, ArrowRight: STEP_S, Home: -Infinity }[event.key];
    if (!stepS) return;
    event.preventDefault();
    play(deck.place + stepS / deck.durationS);
  };
  return h("div", { class: "vb-strip", role: "slider", tabindex: 0, "aria-label": `Place in ${label}`, "aria-valuenow": 0, onclick, onkeydown }, span, marks);
}

/** While `blind`, nothing that could tell the clips apart is put in the page. */
export function card(clip, { number, longestS, blind, picked, deck, play, pick }) {
  const label = `clip ${number}`;
  const name = blind ? `Clip ${number}` : clip.name;
  return h("li", { class: "vb-card", "data-blind": blind },
    h("div", { class: "vb-row vb-nowrap" },
      button([h("kbd", { "aria-hidden": "true" }, number), h("span", { class: "vb-words", dir: "auto" }, name)], () => play(),
        { class: "vb-switch", "aria-label": `Play ${name}`, "aria-keyshortcuts": number }),
      blind && button("Pick", pick, { "aria-label": `Pick ${label}` }),
      picked && h("span", { class: "vb-picked" }, "Your pick")),
    strip(clip, { label, share: blind ? 1 : clip.sound.duration / longestS, blind, deck, play }),
    !blind && [folded(figures(clip)), checks(clip)]);
}
