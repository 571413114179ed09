"""The Voxtral tab."""

from html import escape

import gradio as gr

from engines.models import models_that
from engines.models.voxtral import WHY_NO_CLONING, VoxtralRequest
from presets import languages
from studio.studio import Studio
from ui.elements import element, html
from ui.form import Form
from ui.model_tab import model_tab, seed_box


def build(studio: Studio) -> Form:
    with model_tab("Voxtral", [VoxtralRequest.model], studio.pool) as form:
        if VoxtralRequest.clones(studio.settings):
            form.mode("mode", "Voice from", {"preset": "Preset", "clone": "Clone"})
            with form.only(mode=["preset"]):
                _preset_voices(form)
            with form.only(mode=["clone"]):
                form.clip("ref_audio", "Voice to clone")
        else:
            _preset_voices(form)
            cloning = models_that(lambda kind: kind.clones(studio.settings))
            why = f"{WHY_NO_CLONING} To clone a voice, use {cloning}."
            html(
                '<details class="vb-aside"><summary>Why can it not clone?</summary>'
                f"<p>{escape(why)}</p></details>"
            )
        with gr.Accordion("Advanced", open=False):
            form.slider(
                VoxtralRequest, "cfg_alpha", "Guidance", "Higher keeps closer to the voice."
            )
            seed_box(form)
    return form


def _preset_voices(form: Form) -> None:
    preset = VoxtralRequest.preset()
    form.extras["languages"] = [
        languages()[code].model_dump()
        | {"voices": [voice.model_dump() for voice in preset.voices if voice.language == code]}
        for code in preset.languages
    ]
    element("vb-preset-voices", form=form.name)
    form.constant("voice", preset.voices[0].name)
