"""The Compare tab."""

import gradio as gr

from voicebooth.extend import element


def build() -> None:
    with gr.Tab("Compare", id="compare"):
        element("vb-compare")
