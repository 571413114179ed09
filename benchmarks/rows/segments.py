"""A long text on a model that cannot stream."""

import time

from benchmarks import wire
from benchmarks.figures import sooner
from benchmarks.rig import INDEXTTS_PARALLEL
from tests.support.texts import story

_MODEL = "indextts-2.5"


def indextts(rig):
    """The baseline sends the engine the same requests. Its pace is fixed, so once is enough."""
    app, engine = rig.app, rig.engines[_MODEL].restart()
    began = time.perf_counter()
    take = app.speak(_MODEL, story(2000), ref_audio="piper-lj")[-1]["take"]
    ours_s = time.perf_counter() - began
    record = engine.record()
    assert (take["status"], record["peak_in_flight"]) == ("finished", INDEXTTS_PARALLEL)
    began = time.perf_counter()
    for request in record["requests"]:
        wire.post(engine.port, "/v1/audio/speech", request["body"])
    what = "2,000 characters on IndexTTS, four at a time, against one segment after another"
    yield sooner(3, what, [ours_s], [time.perf_counter() - began])
