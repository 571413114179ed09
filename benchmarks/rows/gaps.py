"""Gaps in playback, for each streaming model's chunks at several paces."""

import time
from itertools import accumulate, pairwise

from benchmarks.figures import Figure
from benchmarks.pages import button, click_to_sound_s, our_page
from benchmarks.processes import Pace
from tests.support.served_models import MODELS

# Long enough for each model's chunks to reach their full size.
_TEXT = "The quick brown fox jumps over the lazy dog, and then runs far away."
_TABS = {"breeze-tts-2": "Breeze", "voxtral-tts": "Voxtral", "gepard": "Gepard"}
_PACES = [Pace(0.05, 0.1, 0.04), Pace(0.05, 0.5, 0.04), Pace(0.05, 0.9, 0.04)]
_TAKES = 2
_GAP_S = 0.0005
_SCHEDULED = "(seconds) => probe.buffers.reduce((sum, [, s]) => sum + s, 0) > seconds - 0.001"


def gaps(rig):
    """The baseline is worked out from the times at which the engine sent the very same chunks."""
    takes = []
    for model, tab in _TABS.items():
        engine = rig.engines[model]
        with our_page(rig.browser, rig.app, tab, _TEXT) as page:
            for pace in _PACES:
                engine.restart(pace)
                takes += [_take(page, engine) for _ in range(1 + _TAKES)][1:]
        engine.restart()
    ours, on_arrival, late_s = zip(*takes, strict=True)
    what = f"gaps in {len(takes)} takes after the first, against playing on arrival"
    yield Figure(what, sum(ours), "", "at most", 0, f"{sum(ours)}, {sum(on_arrival)}")
    what = "their latest start, after the earliest that has no gap"
    mean = f"{1000 * sum(late_s) / len(late_s):.0f} ms on average"
    yield Figure(what, 1000 * max(late_s), "ms", "at most", 150, mean)


def _take(page, engine):
    model = MODELS[engine.model]
    spans = model.chunk_spans(model.tokens_to_say(_TEXT))
    lengths_s = [(end - start) / model.sample_rate for start, end in spans]
    click_to_sound_s(page)
    page.wait_for_function(_SCHEDULED, arg=sum(lengths_s), polling=200)
    button(page, "Another take").wait_for()
    buffers = page.evaluate("probe.buffers")
    heard_at = _on_the_engines_clock(page)
    page.keyboard.press("Escape")
    sent_at = engine.record()["requests"][-1]["sent_at"]
    # For each chunk, the earliest start at which it would have been there in time.
    needs = [at - before for at, before in zip(sent_at, accumulate([0, *lengths_s]), strict=False)]
    ours = sum(after[0] - sum(before) > _GAP_S for before, after in pairwise(buffers))
    on_arrival = sum(later - sooner > _GAP_S for sooner, later in pairwise(accumulate(needs, max)))
    return ours, on_arrival, heard_at - max(needs)


def _on_the_engines_clock(page):
    wall_s = page.evaluate("Date.now() - performance.now() + probe.soundAt") / 1000
    return wall_s - time.time() + time.monotonic()
