"""The IndexTTS tab, for versions 2 and 2.5."""

from typing import Any

import gradio as gr

from voicebooth.extend import (
    Form,
    Studio,
    element,
    emotions,
    languages,
    model_tab,
    request_type,
    seed_box,
)

_OLDER, _NEWER = "indextts-2", "indextts-2.5"
_SOURCES = {
    "speaker": "Speaker",
    "clip": "Another clip",
    "words": "Description",
    "vector": "Sliders",
}
_FIRST_EMOTION = "excited"


def build(studio: Studio) -> Form:
    with model_tab("IndexTTS", [_OLDER, _NEWER], studio.pool, "vb-named-emotions") as form:
        newer = [name for name, model in form.engines.items() if model == _NEWER]
        form.clip("ref_audio", "Voice to clone")
        _emotion(form)
        with form.only(model=newer):
            _speed_and_language(form)
        with gr.Accordion("Advanced", open=False):
            _advanced(form, newer)
    return form


def _emotion(form: Form) -> None:
    kind: Any = request_type(_OLDER)
    form.mode("source", "Emotion from", _SOURCES)
    with form.only(source=["clip"]):
        form.clip("emo_audio", "Clip with the emotion")
    with form.only(source=["words"]):
        hint = "Leave it empty, and the feeling is taken from the words to be spoken."
        form.setting("emo_text", gr.Textbox("", label="Feeling", info=hint, lines=2))
        form.constant("use_emo_text", True)
    with form.only(source=["vector"]):
        _vector(form, kind.strongest_axis)
    with form.only(source=list(kind.strengths)):
        form.slider(kind, "emo_alpha", "Strength", follows=("source", kind.strengths))


def _vector(form: Form, strongest: float) -> None:
    facts = emotions()
    form.extras["emotions"] = facts.model_dump()
    element("vb-emotion", form=form.name)
    with gr.Column(elem_classes="vb-axes", min_width=0):
        for place, (axis, start) in enumerate(
            zip(facts.axes, facts.vector(_FIRST_EMOTION), strict=True)
        ):
            slider = gr.Slider(0, strongest, start, step=0.05, label=axis.capitalize(), buttons=[])
            form.control(axis, slider, setting="emo_vector", place=place)


def _speed_and_language(form: Form) -> None:
    kind = request_type(_NEWER)
    form.slider(kind, "speed", "Speed")
    named = [(languages()[code].name, code) for code in (*kind.preset().languages, "zhen")]
    choices = [("Detect it", ""), *named]
    form.setting("lang", gr.Dropdown(choices, value="", label="Language", filterable=False))


def _advanced(form: Form, newer: list[str]) -> None:
    kind = request_type(_OLDER)
    with form.only(source=["vector"]):
        balancing = (
            "Weights and limits the sliders as the makers do. A sum over 1 erases the voice."
        )
        form.switch(kind, "balance_emotion", "Balance the sliders", balancing)
    form.slider(kind, "vector_alpha", "Tag strength", "For [emotion NAME] in the text.")
    with form.only(source=["vector", "words"]):
        form.switch(kind, "use_random", "Vary the emotion", "More variety, less likeness.")
    with form.only(model=newer):
        spelling = "Off, digits, dates and money reach the model as they were typed."
        form.switch(request_type(_NEWER), "text_normalization", "Normalisation", spelling)
    form.slider(kind, "temperature", "Temperature")
    form.slider(kind, "top_p", "Top p")
    form.slider(kind, "top_k", "Top k")
    seed_box(form)
