"""The Compare tab."""

import gradio as gr

from ui.elements import element


def build() -> None:
    with gr.Tab("Compare", id="compare"):
        element("vb-compare")
