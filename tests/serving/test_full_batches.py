"""With every place taken by an unlike request, each gets the audio that it gets alone."""

import asyncio
from itertools import combinations, cycle, islice

import numpy as np
import pytest

from tests.support.real_engine.toys import RUNS_ON
from tests.support.served_models import MODELS
from tests.support.speaking import SENTENCE, hear_from, request_for
from tests.support.waiting import eventually
from voicebooth.facts import get_preset

pytestmark = pytest.mark.engine

TEXTS = ("Go.", SENTENCE * 3, SENTENCE)
# Readings of 8, 8, 31, 9 and 20 tokens, so that some end together and some do not.
SEEDS = (0, 24, 23, 1, 12)


def unlike_requests(model, engine):
    """Every case of the model's, and enough of them to fill its places."""
    # A request that picks its emotion at random does not repeat itself.
    cases = [case.fields | {"use_random": None} for case in MODELS[model].cases]
    mixed = zip(cycle(cases), cycle(TEXTS), cycle(SEEDS), strict=True)
    count = max(len(cases), engine.stages[0]["max_num_seqs"])
    return [
        request_for(model, fields | {"text": f"{'Ah! ' * (number % 7)}{text}", "seed": seed})
        for number, (fields, text, seed) in enumerate(islice(mixed, count))
    ]


def difference(one, other):
    """Of two readings, in parts of their level, as far as both go."""
    length = min(len(one), len(other))
    return np.std(one[:length].astype(float) - other[:length]) / np.std(one[:length])


async def test_no_request_hears_its_neighbours_and_a_cancel_harms_nobody(engine, model):
    requests = unlike_requests(model, engine)
    alone = [(await hear_from(engine, request)).samples for request in requests]
    least_apart = min(difference(*pair) for pair in combinations(alone, 2))

    arrived, aborts = len(engine.requests), engine.aborts
    endless = request_for(model, {"seed": RUNS_ON, "max_new_tokens": get_preset(model).max_tokens})
    cancelled = asyncio.create_task(hear_from(engine, endless))
    await eventually(lambda: len(engine.requests) > arrived)
    together = [asyncio.create_task(hear_from(engine, request)) for request in requests]
    await asyncio.wait(together, return_when=asyncio.FIRST_COMPLETED)
    assert cancelled.cancel()

    for request, own, heard in zip(requests, alone, await asyncio.gather(*together), strict=True):
        assert heard.error is None, (heard.error, request)
        assert len(heard.samples) == len(own), request
        assert difference(own, heard.samples) < least_apart / 20, request
    await eventually(lambda: engine.aborts > aborts)
