"""The Listening tests tab."""

import gradio as gr

from ui.elements import element


def build() -> None:
    with gr.Tab("Listening tests", id="listening"):
        element("vb-listening")
