"""The Engines tab."""

import gradio as gr

from voicebooth.extend import element


def build() -> None:
    with gr.Tab("Engines", id="engines"):
        element("vb-engines")
        element("vb-usage")
