"""The Voxtral tab."""

from html import escape
from typing import Any

import gradio as gr

from voicebooth.extend import (
    Form,
    Studio,
    element,
    html,
    languages,
    model_tab,
    models_that,
    request_type,
    seed_box,
)

_MODEL = "voxtral-tts"


def build(studio: Studio) -> Form:
    kind: Any = request_type(_MODEL)
    with model_tab("Voxtral", [_MODEL], studio.pool) as form:
        if kind.clones(studio.settings):
            form.mode("mode", "Voice from", {"preset": "Preset", "clone": "Clone"})
            with form.only(mode=["preset"]):
                _preset_voices(form)
            with form.only(mode=["clone"]):
                form.clip("ref_audio", "Voice to clone")
        else:
            _preset_voices(form)
            cloning = models_that(lambda other: other.clones(studio.settings))
            why = f"{kind.why_no_cloning} To clone a voice, use {cloning}."
            html(
                '<details class="vb-aside"><summary>Why can it not clone?</summary>'
                f"<p>{escape(why)}</p></details>"
            )
        with gr.Accordion("Advanced", open=False):
            form.slider(kind, "cfg_alpha", "Guidance", "Higher keeps closer to the voice.")
            seed_box(form)
    return form


def _preset_voices(form: Form) -> None:
    preset = request_type(_MODEL).preset()
    form.extras["languages"] = [
        languages()[code].model_dump()
        | {"voices": [voice.model_dump() for voice in preset.voices if voice.language == code]}
        for code in preset.languages
    ]
    element("vb-preset-voices", form=form.name)
    form.constant("voice", preset.voices[0].name)
