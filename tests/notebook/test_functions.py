"""`import voicebooth`. The tests are async, since a notebook has an event loop running."""

import os
import re
import signal

import numpy as np
import pytest
import soundfile

import voicebooth
from tests.support.app import ROOT
from tests.support.waiting import wait_until
from voicebooth.core.errors import InvalidInput
from voicebooth.facts import example_clip_path, example_voices


@pytest.fixture
def gepard(engines):
    return {"model": "gepard", "engine": [f"gepard={engines['gepard'].url}"]}


async def test_the_documented_speech_batch_and_report_run_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(
        f"{who},{n},{s},{score}\n" for who in "ab" for n in "12" for s, score in ("x2", "y4")
    )
    (tmp_path / "ratings.csv").write_text(f"listener,item,system,score\n{rows}")
    page = (ROOT / "docs/reference/python.md").read_text(encoding="utf-8")
    names = {}
    for block in re.findall(r"(?s)```python\n(.*?)```", page):
        if "evaluate" not in block:
            exec(block, names)
    written, rate_hz = soundfile.read("hello.wav", dtype="float32")
    assert rate_hz == names["speech"].rate_hz
    assert np.allclose(written, names["speech"].samples, atol=1e-4)
    assert "<audio" in names["speech"]._repr_html_()
    assert [row.file for row in names["made"].rows] == ["a1.wav", "a2.wav"]
    assert [system.mean for system in names["verdict"].summary.systems] == [4, 2]


async def test_a_recording_is_cloned_and_a_fault_is_raised_as_ours(engines, gepard):
    engine = engines["indextts-2"]
    speech = voicebooth.say(
        "Hello there.",
        model="indextts-2",
        reference=example_clip_path(example_voices()["piper-lj"]),
        settings={"emo_vector": np.array([0.5, 0, 0, 0, 0, 0, 0, 0])},
        seed=9,
        engine=[f"indextts-2={engine.url}"],
    )
    assert np.array_equal(speech.samples * 32768, engine.requests[0].samples)
    assert (speech.facts.seed, engine.requests[0].body["ref_audio"][:10]) == (9, "data:audio")
    with pytest.raises(voicebooth.VoiceboothError, match="does not use `speed`"):
        voicebooth.say("Hello.", settings={"speed": 2}, **gepard)
    with pytest.raises(TypeError, match="go in `settings`"):
        voicebooth.say("Hello.", speed=2)


def test_a_column_with_gaps_and_odd_text_fails_only_those_lines(tmp_path, gepard):
    made = voicebooth.batch(
        ["Hello there.", float("nan"), "x\ud800"], tmp_path, loudness=-23, **gepard
    )
    assert [row.id for row in made.failed][:1] == ["02"]
    assert made.rows[0].file == "01.wav"
    assert voicebooth.batch(["Hello there."], tmp_path, loudness=-23.0, **gepard).made == 0


@pytest.fixture
def interruptible():
    """As a notebook is. A shell has its background jobs ignore SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("interruptible")
def test_an_interrupt_stops_the_work_and_leaves_the_folder_free(tmp_path, engines, gepard):
    def interrupt(stage, done, total):
        if (stage, done) == ("Speaking", 1):
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        voicebooth.batch(["Hello there.", "STALLMID"], tmp_path, progress=interrupt, **gepard)
    wait_until(lambda: engines["gepard"].in_flight == 0)
    again = voicebooth.batch(["Hello there.", "Goodbye now."], tmp_path, **gepard)
    assert (again.made, again.failed) == (1, [])


async def test_speech_never_replaces_its_recording(engines, tmp_path):
    recording = example_clip_path(example_voices()["piper-lj"]).read_bytes()
    (mine := tmp_path / "me.flac").write_bytes(recording)
    engine = [f"indextts-2={engines['indextts-2'].url}"]
    with pytest.raises(InvalidInput, match="would be written over"):
        voicebooth.say("Hello.", mine, model="indextts-2", reference=mine, engine=engine)
    assert mine.read_bytes() == recording


async def test_a_test_on_a_server_is_not_looked_for_here():
    with pytest.raises(InvalidInput, match="only on this machine's library"):
        voicebooth.report("any", server="http://127.0.0.1:9")
