"""What every model's tab has: its heading, the text, Speak and Stop, the player and examples."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import gradio as gr

from voicebooth.facts import get_preset
from voicebooth.models import request_type
from voicebooth.page.elements import element
from voicebooth.page.form import Form
from voicebooth.runtime.pool import EnginePool


@contextmanager
def model_tab(
    label: str, models: Sequence[str], pool: EnginePool, under_text: str | None = None
) -> Iterator[Form]:
    """The block fills the panel of settings. `under_text` is the tag of one of our elements."""
    # Those that come and go are put in by the page's scripts, at each load.
    lasting = [name for name in pool.names() if name not in pool.added]
    engines = {n: model for model in models for n in lasting if pool.preset(n).id == model}
    # The name goes into ids, classes and the address of an endpoint.
    form = Form(re.sub(r"\W+", "_", label.lower()), engines)
    presets = [get_preset(model) for model in models]
    form.extras["tab"] = label
    form.extras["examples"] = [
        example.model_dump(exclude={"settings"})
        | {"model": preset.id, "engines": _saying(preset.id, engines)}
        for preset in presets
        for example in preset.examples
    ]
    with gr.Tab(label, id=form.name, elem_id=f"vb-{form.name}", elem_classes="vb-model-tab"):
        element("vb-engine-state", form=form.name)
        with gr.Row(elem_classes="vb-columns"):
            with gr.Column(scale=3, min_width=320):
                speak, stop = _script(form, presets[0].examples[0].text, under_text)
            with gr.Column(scale=2, min_width=290, elem_classes="vb-panel"):
                _model_choice(form, pool)
                yield form
                _reading(form)
        form.connect(speak, stop)


def seed_box(form: Form) -> None:
    repeatable = all(request_type(model).repeatable for model in form.engines.values())
    info = (
        "Give a take's seed to hear it again."
        if repeatable
        else "Recorded, but this model's takes differ even with one seed."
    )
    box = gr.Textbox("", label="Seed", placeholder="A new one each time", info=info, max_lines=1)
    form.control("seed", box)


def _saying(model: str, engines: dict[str, str]) -> list[str]:
    """The engines that say the model's examples."""
    return [n for n, its in engines.items() if model in (its, get_preset(its).shares_examples_of)]


def _script(form: Form, text: str, under_text: str | None) -> tuple[gr.Button, gr.Button]:
    element("vb-examples", form=form.name)
    box = gr.Textbox(text, label="Text", lines=4, max_lines=14, elem_classes="vb-text")
    form.control("text", box)
    element("vb-text-tools", form=form.name)
    if under_text:
        element(under_text, form=form.name)
    with gr.Row(elem_classes="vb-actions"):
        speak = gr.Button("Speak", variant="primary", scale=3, min_width=0, elem_classes="vb-speak")
        stop = gr.Button("Stop", scale=1, min_width=0)
    element("vb-player", form=form.name)
    element("vb-recent", form=form.name)
    element("vb-copy", form=form.name)
    return speak, stop


def _reading(form: Form) -> None:
    choices = {"Automatic": "auto", "Spell numbers out": "spell", "As typed": "off"}
    info = "“Preview the split” shows the words that the model is sent."
    choice = gr.Dropdown(
        [*choices.items()], value="auto", label="Reading", info=info, filterable=False
    )
    form.setting("reading", choice, usual="auto")


def _model_choice(form: Form, pool: EnginePool) -> None:
    names = list(form.engines)
    start = next((name for name in names if pool.has_engine(name)), names[0])
    choices = [(pool.title(name), name) for name in names]
    radio = gr.Radio(
        choices, value=start, label="Model", elem_classes="vb-choice", visible=len(names) > 1
    )
    form.control("model", radio)
