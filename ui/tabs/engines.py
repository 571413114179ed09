"""The Engines tab."""

import gradio as gr

from voicebooth.extend import Studio, element


def build(studio: Studio) -> None:
    hidden_from_visitors = ["vb-owners"] if studio.settings.is_public else []
    with gr.Tab("Engines", id="engines", elem_classes=hidden_from_visitors):
        element("vb-engines")
        element("vb-checkpoint-form")
        element("vb-usage")
