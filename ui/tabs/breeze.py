"""The Breeze tab."""

import gradio as gr

from engines.models.breeze import GUIDED_SCALE, PLAIN_SCALE, BreezeRequest
from presets import example_voices
from studio.studio import Studio
from ui.form import Form
from ui.model_tab import model_tab, seed_box

_MODES = {"design": "Design", "clone": "Clone", "direct": "Direct"}
_GUIDANCE = {"design": GUIDED_SCALE, "clone": PLAIN_SCALE, "direct": GUIDED_SCALE}


def build(studio: Studio) -> Form:
    preset = BreezeRequest.preset()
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
            form.setting("instructions", description)
        with gr.Accordion("Advanced", open=False):
            _sampling(form)
    return form


def _sampling(form: Form) -> None:
    kind = BreezeRequest
    closeness = "How closely the description is followed."
    form.slider(kind, "guidance_scale", "Guidance", closeness, follows=("mode", _GUIDANCE))
    form.slider(kind, "temperature", "Temperature")
    form.slider(kind, "top_k", "Top k")
    form.slider(kind, "top_p", "Top p")
    form.slider(kind, "repetition_penalty", "Repetition penalty")
    seed_box(form)
