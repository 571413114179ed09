"""The Library tab."""

import gradio as gr

from voicebooth.extend import element


def build() -> None:
    with gr.Tab("Library", id="library"):
        element("vb-library")
