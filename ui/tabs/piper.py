"""The Piper tab."""

import gradio as gr

from voicebooth.extend import Form, Studio, model_tab, request_type


def build(studio: Studio) -> Form:
    kind = request_type("piper")
    preset = kind.preset()
    with model_tab("Piper", [preset.id], studio.pool) as form:
        voice = gr.Dropdown(
            [(voice.label, voice.name) for voice in preset.voices],
            value=preset.voices[0].name,
            label="Voice",
            info=f"Or type the name of any voice in {preset.hub_id}.",
            allow_custom_value=True,
        )
        form.setting("voice", voice)
        form.slider(kind, "speed", "Speed")
    return form
