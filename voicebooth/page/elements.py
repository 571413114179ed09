"""Placing one of our own HTML elements (see static/main.js) among Gradio's components."""

from collections.abc import Sequence
from html import escape

import gradio as gr


def element(tag: str, **attributes: str) -> gr.HTML:
    """Its script talks to our routes, so nothing of anybody's passes through Gradio."""
    listed = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    return html(f"<{tag}{listed}></{tag}>")


def html(markup: str, classes: Sequence[str] = ()) -> gr.HTML:
    return gr.HTML(markup, js_on_load=None, apply_default_css=False, elem_classes=list(classes))
