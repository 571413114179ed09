"""The Breeze tab."""

from typing import Any

import gradio as gr

from voicebooth.extend import Form, Studio, example_voices, model_tab, request_type, seed_box

_MODEL = "breeze-tts-2"
_MODES = {"design": "Design", "clone": "Clone", "direct": "Direct"}


def build(studio: Studio) -> Form:
    preset = request_type(_MODEL).preset()
    with model_tab("Breeze", [preset.id], studio.pool) as form:
        form.mode("mode", "Voice", _MODES)
        with form.only(mode=["clone", "direct"]):
            form.clip("ref_audio", "Voice to clone", transcript="ref_text")
            transcript = gr.Textbox(
                next(iter(example_voices().values())).transcript,
                label="Transcript",
                info="Exactly what is said in the clip above.",
                lines=2,
            )
            form.setting("ref_text", transcript)
        with form.only(mode=["design", "direct"]):
            description = gr.Textbox(
                preset.examples[0].settings["instructions"],
                label="Description",
                info="Who is speaking, and how. For a cloned voice, just how.",
                lines=3,
            )
            form.setting(
                "instructions", description, if_blank="Describe the voice, or choose Clone."
            )
        with gr.Accordion("Advanced", open=False):
            _sampling(form)
    return form


def _sampling(form: Form) -> None:
    kind: Any = request_type(_MODEL)
    usual = dict.fromkeys(_MODES, kind.guided_scale) | {"clone": kind.plain_scale}
    closeness = "How closely the description is followed."
    form.slider(kind, "guidance_scale", "Guidance", closeness, follows=("mode", usual))
    form.slider(kind, "temperature", "Temperature")
    form.slider(kind, "top_k", "Top k")
    form.slider(kind, "top_p", "Top p")
    form.slider(kind, "repetition_penalty", "Repetition penalty")
    seed_box(form)
