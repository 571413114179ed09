"""The Engines tab."""

import gradio as gr

from ui.elements import element


def build() -> None:
    with gr.Tab("Engines", id="engines"):
        element("vb-engines")
