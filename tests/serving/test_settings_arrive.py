"""Every mode of every model is accepted, and each setting reaches the engine with its value."""

import pytest

from tests.support.real_engine.launch import look_up
from tests.support.served_models import MODELS
from tests.support.speaking import SENTENCE, hear_from, request_for
from voicebooth.models import request_type
from voicebooth.runtime.base import Finished

pytestmark = pytest.mark.engine

COMMON = {"seed": 2**53 - 1, "max_new_tokens": 777}
CASES = [
    pytest.param(model, case, id=f"{model}-{case.name}")
    for model, served in MODELS.items()
    for case in served.cases
]


@pytest.mark.parametrize(("model", "case"), CASES)
async def test_a_mode_is_accepted_and_its_settings_arrive(engine, model, case):
    before = len(engine.requests)

    heard = await hear_from(engine, request_for(model, COMMON | case.fields))

    assert (heard.error, heard.finished) == (None, Finished(cut_off=False))
    (arrived,) = engine.requests[before:]
    expected = case.arrives | {
        "text": SENTENCE,
        "sampling.seed": COMMON["seed"],
        "sampling.max_tokens": COMMON["max_new_tokens"],
    }
    assert {path: look_up(arrived, path) for path in expected} == expected


def test_a_models_cases_try_every_setting_that_we_offer(model):
    tried = {name for case in MODELS[model].cases for name in case.fields}
    assert tried | {"text", "reading", *COMMON} == request_type(model).model_fields.keys()
