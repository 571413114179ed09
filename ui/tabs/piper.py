"""The Piper tab."""

import gradio as gr

from engines.models.piper import PiperRequest
from studio.studio import Studio
from ui.form import Form
from ui.model_tab import model_tab


def build(studio: Studio) -> Form:
    preset = PiperRequest.preset()
    with model_tab("Piper", [preset.id], studio.pool) as form:
        voice = gr.Dropdown(
            [(voice.label, voice.name) for voice in preset.voices],
            value=preset.voices[0].name,
            label="Voice",
            info=f"Or type the name of any voice in {preset.hub_id}.",
            allow_custom_value=True,
        )
        form.setting("voice", voice)
        form.slider(PiperRequest, "speed", "Speed")
    return form
