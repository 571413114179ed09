"""The Listening tests tab."""

import gradio as gr

from studio.studio import Studio
from ui.elements import element


def build(studio: Studio | None = None) -> None:
    hidden_from_visitors = ["vb-owners"] if studio and studio.settings.is_public else []
    with gr.Tab("Listening tests", id="listening", elem_classes=hidden_from_visitors):
        element("vb-listening")
