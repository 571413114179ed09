"""The first byte of audio through the API: alone, and in a crowd."""

import time
from itertools import accumulate

from benchmarks import wire
from benchmarks.figures import Figure, at_most, interleave
from benchmarks.rig import SENTENCE
from tests.support.served_models import MODELS
from voicebooth.core.audio import SAMPLE_BYTES

_MODEL = "voxtral-tts"
_PATH = "/v1/audio/speech"
_BYTES_PER_S = MODELS[_MODEL].sample_rate * SAMPLE_BYTES
_SHORT = "Hello there."
# The app is given the time to store a take before the next is timed.
_REST_S = 0.05


def api(rig):
    found = interleave(
        30,
        lambda: _first_s(rig.app.port, _ours(_SHORT)),
        lambda: _first_s(rig.engines[_MODEL].port, _direct(_SHORT)),
    )
    yield at_most(1.2, "first pcm byte through the API, against the engine directly", *found)


def crowd(rig):
    def burst(port, body):
        time.sleep(10 * _REST_S)
        return wire.together(port, _PATH, [body] * 32)

    found = interleave(
        6,
        lambda: burst(rig.app.port, _ours(SENTENCE)),
        lambda: burst(rig.engines[_MODEL].port, _direct(SENTENCE)),
    )
    ours, direct = ([reply for replies in side for reply in replies] for side in found)
    firsts = ([reply.first_s for reply in side] for side in (ours, direct))
    yield at_most(1.5, "the same, 32 Voxtral streams begun together", *firsts)
    spare_s = [least_in_hand_s(reply) for reply in ours]
    what = f"streams that fell behind real time, of {len(ours)}"
    detail = f"never less than {1000 * min(spare_s):.0f} ms in hand"
    yield Figure(what, sum(s < 0 for s in spare_s), "", "at most", 0, detail)


def _ours(text):
    return {"model": _MODEL, "input": text, "voice": "neutral_female", "response_format": "pcm"}


def _direct(text):
    return {"input": text, "response_format": "pcm", "stream_format": "sse"}


def _first_s(port, body):
    time.sleep(_REST_S)
    return wire.post(port, _PATH, body).first_s


def least_in_hand_s(reply):
    """How much audio was still to be played when a chunk came, at worst."""
    before = accumulate(len(data) / _BYTES_PER_S for _, data in reply.chunks)
    later = reply.chunks[1:]
    return min(
        had_s - (at_s - reply.first_s) for had_s, (at_s, _) in zip(before, later, strict=False)
    )
