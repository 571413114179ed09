"""Piper through the player's route, against the library alone. This engine is the real one."""

import random
import statistics
import time

import psutil
from huggingface_hub import hf_hub_download
from piper import PiperVoice

from benchmarks import wire
from benchmarks.figures import Figure, at_most, interleave
from benchmarks.rig import SENTENCE
from tests.support.texts import story
from voicebooth.core.limits import MEGABYTE

_VOICE = "en_US-ljspeech-medium"
_FILE = f"en/en_US/ljspeech/medium/{_VOICE}.onnx"
_TEXT = f"{SENTENCE} {story(220)}"
# ONNX Runtime's threads spin for a while after their work.
_REST_S = 0.15


def piper(rig):
    rig.app.speak("piper", "Ready.", voice=_VOICE)
    files = (hf_hub_download("rhasspy/piper-voices", _FILE + end) for end in ("", ".json"))
    voice = PiperVoice.load(*files)
    ours, alone = interleave(9, lambda: _ours(rig.app), lambda: _alone(voice))
    (ours_first, ours_factor), (first, factor) = zip(*ours, strict=True), zip(*alone, strict=True)
    yield at_most(1.1, "Piper's first audio, against the library alone", ours_first, first)
    ours_factor, factor = statistics.median(ours_factor), statistics.median(factor)
    detail = f"{ours_factor:.4f}, {factor:.4f}"
    yield Figure("Piper's real-time factor", ours_factor / factor, "times", "at most", 1.1, detail)


def piper_memory(rig):
    """ONNX Runtime's memory follows a sentence's length, so these have many lengths and no stop."""
    words, lengths = story(2000).replace(".", ","), random.Random(0)
    with rig.new_app() as app:
        app.speak("piper", "Ready.", voice=_VOICE)
        held_mb = [psutil.Process(app.process.pid).memory_info().rss / MEGABYTE]
        for _ in range(40):
            app.speak("piper", words[: lengths.randint(40, 400)], voice=_VOICE)
            held_mb.append(psutil.Process(app.process.pid).memory_info().rss / MEGABYTE)
    what = "the most memory kept after any of 40 Piper takes, over the start's"
    detail = f"{max(held_mb):.0f} MB, {held_mb[0]:.0f} MB"
    yield Figure(what, max(held_mb) - held_mb[0], "MB", "under", 150, detail)


def _ours(app):
    """The pauses that we put between segments do not count as speech."""
    time.sleep(_REST_S)
    order = {"model": "piper", "text": _TEXT, "settings": {"voice": _VOICE}}
    events = wire.post(app.port, "/api/takes", order).events()
    take = events[-1][1]["take"]
    pauses_s = sum(s["pause_before_ms"] + s["pause_after_ms"] for s in take["segments"]) / 1000
    times_s = [at_s for at_s, event in events if event["type"] == "audio"]
    return times_s[0], times_s[-1] / (take["duration_s"] - pauses_s)


def _alone(voice):
    time.sleep(_REST_S)
    began, times_s, speech_s = time.perf_counter(), [], 0
    for sentence in voice.synthesize(_TEXT):
        times_s.append(time.perf_counter() - began)
        speech_s += len(sentence.audio_float_array) / sentence.sample_rate
    return times_s[0], times_s[-1] / speech_s
