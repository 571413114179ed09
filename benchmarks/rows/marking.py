"""What the watermark costs a visitor who clones a voice, and what it costs other people."""

import time
from functools import partial

from benchmarks import wire
from benchmarks.burden import Deed, burden
from benchmarks.figures import Figure, at_most, interleave, later, percentile_95
from benchmarks.rig import SENTENCE
from benchmarks.rows.speech import least_in_hand_s
from tests.api.asking import SPEECH, visitor_key

_STREAMING, _WHOLE = "breeze-tts-2", "indextts-2.5"
_STREAMS = 8
_REST_S = 0.05


def marking(rig):
    settings = {"public": True, "visitor_requests_per_min": 100_000, "visitor_parallel_takes": 16}
    with rig.new_app(**settings) as app, rig.new_app(watermark="off", **settings) as plain:
        for model, text in ((_STREAMING, "Hello there."), (_WHOLE, SENTENCE)):
            sides = (partial(_first_s, each, _cloned(model, text)) for each in (app, plain))
            what = f"first pcm byte of a marked clone on {model}, after an unmarked one's"
            yield later(30, what, *interleave(15, *sides))
        yield _running_dry(app, plain)
        yield _others_first_byte(app)


def _running_dry(app, plain):
    def in_hand_s(server):
        time.sleep(10 * _REST_S)
        replies = wire.together(server.port, SPEECH, [_cloned(_STREAMING, SENTENCE)] * _STREAMS)
        return [*map(least_in_hand_s, replies)]

    found = interleave(5, partial(in_hand_s, app), partial(in_hand_s, plain))
    ours, baseline = ([spare_s for burst in side for spare_s in burst] for side in found)
    what = f"marked Breeze streams that ran dry, of {len(ours)} begun {_STREAMS} at a time"
    detail = f"at worst {1000 * min(ours):.0f} ms in hand, {1000 * min(baseline):.0f} ms unmarked"
    return Figure(what, sum(spare_s < 0 for spare_s in ours), "", "at most", 0, detail)


def _others_first_byte(app):
    def samples():
        body = {"model": "gepard", "input": "Hello there.", "response_format": "pcm"}
        return [_first_s(app, body) for _ in range(20)]

    def burdened():
        deed = Deed("POST", SPEECH, {"json": _cloned(_STREAMING, SENTENCE)})
        with burden(app.client(visitor_key()), deed, _STREAMS):
            return samples()

    sides = (
        [first_s for block in side for first_s in block]
        for side in interleave(3, burdened, samples)
    )
    what = f"another's first byte beside {_STREAMS} marked streams, against an idle app (95th pct.)"
    return at_most(1.5, what, *sides, summary=percentile_95)


def _cloned(model, text):
    return {"model": model, "input": text, "voice": "piper-lj", "response_format": "pcm"}


def _first_s(app, body):
    time.sleep(_REST_S)
    return wire.post(app.port, SPEECH, body).first_s
