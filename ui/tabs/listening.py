"""The Listening tests tab."""

import gradio as gr

from voicebooth.extend import Studio, element


def build(studio: Studio) -> None:
    hidden_from_visitors = ["vb-owners"] if studio.settings.is_public else []
    with gr.Tab("Listening tests", id="listening", elem_classes=hidden_from_visitors):
        element("vb-listening")
