from dataclasses import replace

from tests.support.model_facts import (
    ABSENT,
    FEELING,
    SAMPLING,
    SENTENCE,
    SPEAKER,
    Case,
    Near,
    ServedModel,
)

VECTOR = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
SAD = Near([0, 0, 0.75, 0, 0, 0, 0, 0])


def case(name, fields, **arrives):
    unused = dict.fromkeys(("emo_audio", "emo_vector", "use_emo_text", "emo_text"), ABSENT)
    values = {"text": SENTENCE, "voice": [SPEAKER.arrived, 24_000]} | unused | arrives
    paths = {f"information.{key}.0": value for key, value in values.items()}
    return Case(name, {"ref_audio": SPEAKER} | fields, paths)


INDEXTTS_2 = ServedModel(
    id="indextts-2",
    tab="IndexTTS",
    hub_id="IndexTeam/IndexTTS-2",
    deploy_config="indextts2.yaml",
    toy="indextts",
    sample_rate=22050,
    samples_per_token=441,
    stock_max_tokens=1500,
    makers_shares=[0.4, 0.4],
    stages_gib=[7.2, 4.8],
    cache_gib=1.5,
    uses_gib=11,
    cases=[
        case("speaker", {}),
        case(
            "clip",
            {"emo_audio": FEELING, "emo_alpha": 0.4},
            emo_audio=[FEELING.arrived, 24_000],
            emo_alpha=0.4,
        ),
        case(
            "vector",
            {"emo_vector": VECTOR, "balance_emotion": False, "emo_alpha": 0.3, "use_random": True},
            emo_vector=VECTOR,
            emo_alpha=0.3,
            use_random=True,
        ),
        case("named", {"emotion": "happy"}, emo_vector=Near([0.75] + [0] * 7), emo_alpha=0.65),
        case("tag", {"emotion": "sad", "vector_alpha": 0.9}, emo_vector=SAD, emo_alpha=0.9),
        case(
            "described", {"emo_text": "很害怕"}, use_emo_text=True, emo_text="很害怕", emo_alpha=0.6
        ),
        case("from-the-text", {"use_emo_text": True}, use_emo_text=True),
        Case("sampling", SAMPLING, {f"sampling.{name}": value for name, value in SAMPLING.items()}),
    ],
    signs={
        "speaker": "information.voice",
        "emotion clip": "information.emo_audio",
        "description": "information.use_emo_text",
        "vector": "information.emo_vector",
    },
    page_modes={
        "Speaker": {"speaker"},
        "Another clip": {"speaker", "emotion clip"},
        "Description": {"speaker", "description"},
        "Sliders": {"speaker", "vector"},
    },
)
INDEXTTS_25 = replace(
    INDEXTTS_2,
    id="indextts-2.5",
    hub_id="IndexTeam/IndexTTS-2.5",
    deploy_config="indextts2_5.yaml",
    samples_per_token=882,
    has_speed=True,
    stages_gib=[7, 3],
    uses_gib=9,
    cases=[
        *INDEXTTS_2.cases,
        case("defaults", {}, lang="en", text_normalization=False),
        case("as-typed", {"reading": "off"}, text_normalization=True),
        case(
            "speed",
            {"speed": 1.25, "text_normalization": False},
            duration_factor=0.8,
            text_normalization=False,
        ),
        *(
            Case(language, {"lang": language}, {"information.lang.0": language})
            for language in ("zh", "en", "ja", "es", "ar", "zhen")
        ),
    ],
)
