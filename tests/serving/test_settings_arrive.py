"""Every mode of every model is accepted, and each setting reaches the engine with its value."""

from dataclasses import dataclass

import pytest
from pytest import approx  # noqa: PT013

from engines.base import Finished
from engines.models import REQUEST_TYPES
from tests.support.real_engine.launch import look_up
from tests.support.served_models import MODELS, VOXTRAL_VOICES
from tests.support.speaking import SENTENCE, clip, hear, make_request

pytestmark = pytest.mark.engine

SPEAKER, FEELING = clip(3, level=0.2), clip(2, level=0.1)
SPEAKER_ARRIVED = {"samples": 72_000, "rms": approx(0.2, abs=1e-4)}
FEELING_ARRIVED = {"samples": 48_000, "rms": approx(0.1, abs=1e-4)}
VECTOR = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
SAMPLING = {"temperature": 0.35, "top_p": 0.55, "top_k": 17}
COMMON = {"seed": 2**53 - 1, "max_new_tokens": 777}
ABSENT = None


@dataclass
class Mode:
    """`arrives` maps a dotted path in the engine's record to the value that must be there."""

    model: str
    name: str
    fields: dict
    arrives: dict
    engine: str | None = None


def breeze(name, fields, instructions, guidance, arrives):
    prompt = {
        "information.breeze_prompt.target_text": f"[S0]<ins_bos>{instructions}<ins_eos>{SENTENCE}",
        "information.breeze_prompt.guidance_scale": guidance,
    }
    return Mode("breeze-tts-2", name, fields, prompt | arrives)


def indextts(model):
    def mode(name, fields, **arrives):
        unused = dict.fromkeys(("emo_audio", "emo_vector", "use_emo_text", "emo_text"), ABSENT)
        values = {"text": SENTENCE, "voice": [SPEAKER_ARRIVED, 24_000]} | unused | arrives
        paths = {f"information.{key}.0": value for key, value in values.items()}
        return Mode(model, name, {"ref_audio": SPEAKER} | fields, paths)

    return [
        mode("speaker", {}),
        mode(
            "clip",
            {"emo_audio": FEELING, "emo_alpha": 0.4},
            emo_audio=[FEELING_ARRIVED, 24_000],
            emo_alpha=0.4,
        ),
        mode(
            "vector",
            {"emo_vector": VECTOR, "balance_emotion": False, "emo_alpha": 0.3, "use_random": True},
            emo_vector=VECTOR,
            emo_alpha=0.3,
            use_random=True,
        ),
        mode("named", {"emotion": "happy"}, emo_vector=approx([0.75] + [0] * 7), emo_alpha=1),
        mode(
            "described", {"emo_text": "很害怕"}, use_emo_text=True, emo_text="很害怕", emo_alpha=0.6
        ),
        mode("from-the-text", {"use_emo_text": True}, use_emo_text=True),
        Mode(model, "sampling", SAMPLING, {f"sampling.{k}": v for k, v in SAMPLING.items()}),
    ]


CLONE = {"ref_audio": SPEAKER, "ref_text": "What the clip says."}
CLONE_ARRIVED = {
    "information.reference_waveform": SPEAKER_ARRIVED,
    "information.breeze_prompt.reference_text": "[S0]What the clip says.",
}
PLAINLY = "Speak clearly and naturally."
TUNED = SAMPLING | {"repetition_penalty": 1.35}
MODES = [
    breeze("plain", {}, PLAINLY, 1, {}),
    breeze("design", {"instructions": "Low, 沙哑."}, "Low, 沙哑.", 4, {}),
    breeze("clone", CLONE, PLAINLY, 1, CLONE_ARRIVED),
    breeze("direct", CLONE | {"instructions": "Hurried."}, "Hurried.", 4, CLONE_ARRIVED),
    breeze(
        "sampling",
        TUNED | {"guidance_scale": 2.5},
        PLAINLY,
        2.5,
        {"information.breeze_sampling": TUNED},
    ),
    *indextts("indextts-2"),
    *indextts("indextts-2.5"),
    Mode(
        "indextts-2.5",
        "defaults",
        {},
        {"information.lang.0": "en", "information.text_normalization.0": True},
    ),
    Mode(
        "indextts-2.5",
        "speed",
        {"speed": 1.25, "text_normalization": False},
        {"information.duration_factor.0": 0.8, "information.text_normalization.0": False},
    ),
    *(
        Mode("indextts-2.5", language, {"lang": language}, {"information.lang.0": language})
        for language in ("zh", "en", "ja", "es", "ar", "zhen")
    ),
    *(
        Mode("voxtral-tts", voice, {"voice": voice}, {"information.voice.0": voice})
        for voice in VOXTRAL_VOICES
    ),
    Mode("voxtral-tts", "guidance", {"cfg_alpha": 1.7}, {"sampling.extra_args.cfg_alpha": 1.7}),
    Mode(
        "voxtral-tts",
        "clone",
        {"ref_audio": SPEAKER},
        {"clips": [[SPEAKER_ARRIVED, 24_000]], "information.voice": ABSENT},
        engine="voxtral-encoder",
    ),
    Mode("gepard", "plain", {"voice": "default"}, {"information.text.0": SENTENCE}),
]


@pytest.mark.parametrize("mode", MODES, ids=lambda mode: f"{mode.model}-{mode.name}")
async def test_a_mode_is_accepted_and_its_settings_arrive(real_engines, mode):
    engine = real_engines[mode.engine or mode.model]
    before = len(engine.requests)
    request = make_request(mode.model, encoder=True, **COMMON, **mode.fields)

    heard = await hear(engine.url, request)

    assert (heard.error, heard.finished) == (None, Finished(cut_off=False))
    (arrived,) = engine.requests[before:]
    expected = mode.arrives | {
        "text": SENTENCE,
        "sampling.seed": COMMON["seed"],
        "sampling.max_tokens": COMMON["max_new_tokens"],
    }
    assert {path: look_up(arrived, path) for path in expected} == expected


@pytest.mark.parametrize("model", MODELS)
def test_the_modes_above_try_every_setting_that_we_offer(model):
    tried = {name for mode in MODES if mode.model == model for name in mode.fields}
    assert tried | {"text", *COMMON} == REQUEST_TYPES[model].model_fields.keys()
