"""Nothing at the edge of what we accept kills an engine or hangs."""

import math

import pytest
from annotated_types import Ge, Gt, Le

from tests.support.real_engine.toys import RUNS_ON, STOPS_AT_ONCE
from tests.support.speaking import SENTENCE, clip, hear_from, request_for
from voicebooth.core.errors import InvalidInput
from voicebooth.core.tasks import side_by_side
from voicebooth.core.text import spoken_length
from voicebooth.facts import get_preset
from voicebooth.models import request_type
from voicebooth.runtime.base import Finished

pytestmark = pytest.mark.engine

TINIEST = math.ulp(0)
# What a setting needs beside it.
COMPANIONS = {
    "emo_alpha": {"emotion": "happy"},
    "vector_alpha": {"emotion": "happy"},
    "ref_audio": {"ref_text": "Hello."},
    "emo_vector": {"balance_emotion": False, "emo_alpha": 1},
}


def ends_of(preset, name, field):
    if name in ("ref_audio", "emo_audio"):
        shortest_s, longest_s = preset.reference.shortest_s, preset.reference.longest_s
        return [clip(shortest_s, level=0, rate_hz=8000), clip(longest_s, 0.7, rate_hz=48_000)]
    if name == "emo_vector":
        return [[0] * 8, [1.2] * 8]
    bounds = {type(bound): bound for bound in field.metadata}
    ends = [getattr(bounds[kind], kind.__name__.lower()) for kind in (Ge, Le) if kind in bounds]
    is_fraction = "float" in str(field.annotation)
    return [*ends, TINIEST] if is_fraction and (Gt in bounds or 0 in ends) else ends


def edge_cases(model):
    kind = request_type(model)
    for name, field in kind.model_fields.items():
        needed = {
            key: value for key, value in COMPANIONS.get(name, {}).items() if kind.accepts(key)
        }
        for value in ends_of(get_preset(model), name, field):
            yield needed | {name: value}
    for text in ("a", ".", "\x00<|endoftext|>[AUDIO]"):
        yield {"text": text, "reading": "off"}


async def test_each_setting_speaks_at_both_ends_of_its_range(engine, model):
    async def speak(fields):
        heard = await hear_from(engine, request_for(model, fields))
        assert heard.error is None, (heard.error, fields)

    await side_by_side(2, speak, edge_cases(model))


async def test_the_longest_text_and_clip_run_on_to_the_longest_cap(engine, model):
    kind, preset = request_type(model), get_preset(model)
    text = SENTENCE * 20
    while spoken_length(text) > preset.longest_request:
        text = text[:-1]
    longest = {"ref_audio": preset.reference and clip(preset.reference.longest_s), "speed": 0.5}
    longest |= {"ref_text": SENTENCE * 3, "instructions": "Slowly. " * 10}
    fields = {name: value for name, value in longest.items() if kind.accepts(name)}
    fields |= {"text": text, "seed": RUNS_ON}
    cap = request_for(model, fields).token_room

    heard = await hear_from(
        engine, request_for(model, fields | {"max_new_tokens": cap}), stall_s=300
    )

    assert heard.finished == Finished(cut_off=True), heard.error
    expected = cap * preset.samples_per_token / fields.get("speed", 1)
    assert len(heard.samples) == pytest.approx(expected, rel=0.01)


async def test_a_model_that_would_stop_at_once_speaks_a_little_or_is_said_to_be_silent(
    engine, model
):
    heard = await hear_from(engine, request_for(model, {"seed": STOPS_AT_ONCE}))
    assert heard.finished or "it sent no audio" in heard.error.message


def test_a_cap_of_one_token_is_refused(model):
    with pytest.raises(InvalidInput, match="max_new_tokens"):
        request_for(model, {"max_new_tokens": 1})
