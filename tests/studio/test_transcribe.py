import asyncio
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from tests.studio.sounds import SPEAKERS, example, joined, load, speech, stretch
from tests.support.waiting import wait_until
from voicebooth.core.errors import Busy, EngineUnavailable, InvalidInput
from voicebooth.core.people import Person
from voicebooth.studio.checks import check_reading, transcribe
from voicebooth.studio.checks.transcribe import MOST_WAITING, Transcriber
from voicebooth.studio.checks.words import word_error_rate

MODEL = "openai/whisper-base"
needs_whisper = pytest.mark.transcribe


def workers(parent=None):
    children = psutil.Process(parent).children()
    return [child for child in children if "popen_loky" in " ".join(child.cmdline())]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def whisper():
    with closing(Transcriber(MODEL)) as transcriber:
        yield transcriber


async def test_when_switched_off_it_says_how_to_switch_it_on():
    assert not Transcriber("off").available
    with pytest.raises(InvalidInput, match="VOICEBOOTH_WHISPER_MODEL"):
        await Transcriber("off").transcribe(speech())


async def test_without_the_extra_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(transcribe, "find_spec", lambda name: None)
    with pytest.raises(InvalidInput, match=r"make transcribe.*\[transcribe\]"):
        await Transcriber(MODEL).transcribe(speech())


@needs_whisper
@pytest.mark.parametrize("speaker", SPEAKERS)
async def test_real_speakers_are_transcribed_and_not_called_misread(
    whisper, shared_data, speaker, monkeypatch
):
    # Another test in this process may have imported it.
    monkeypatch.delitem(sys.modules, "torch", raising=False)
    heard = await whisper.transcribe(load(shared_data / "speech" / f"{speaker}.flac"))
    assert word_error_rate(SPEAKERS[speaker], heard) < 0.1
    assert check_reading(SPEAKERS[speaker], heard) == []
    assert "torch" not in sys.modules


@needs_whisper
async def test_speech_that_lacks_its_end_is_misread(whisper):
    audio, text = example()
    heard = await whisper.transcribe(stretch(audio, 0, audio.duration_s / 2), "en")
    assert [finding.kind for finding in check_reading(text, heard)] == ["misread"]


@needs_whisper
async def test_a_recording_longer_than_whispers_window_loses_no_words(whisper, shared_data):
    clips = [load(shared_data / "speech" / f"{speaker}.flac") for speaker in SPEAKERS]
    heard = await whisper.transcribe(joined(*clips, speech(), 40, clips[0]), "en")
    text = " ".join([*SPEAKERS.values(), example()[1], SPEAKERS["p229"]])
    assert word_error_rate(text, heard) < 0.1


@needs_whisper
async def test_silence_has_no_words(whisper):
    assert await whisper.transcribe(joined(5)) == ""


@needs_whisper
async def test_a_visitors_full_queue_is_busy_for_them_alone_and_cancelling_frees_it(whisper):
    ann = Person("ann")
    asked = (whisper.transcribe(speech(), person=ann) for _ in range(MOST_WAITING))
    waiting = [*map(asyncio.create_task, asked)]
    await asyncio.sleep(0)
    with pytest.raises(Busy):
        await whisper.transcribe(speech(), person=ann)
    assert await whisper.transcribe(speech())
    assert sum(task.done() for task in waiting) < MOST_WAITING / 2
    for task in waiting:
        task.cancel()
    await asyncio.wait(waiting)
    audio, text = example("piper-lj")
    assert word_error_rate(text, await whisper.transcribe(audio, person=ann)) < 0.2


@needs_whisper
async def test_a_worker_that_died_is_replaced(whisper):
    before = await whisper.transcribe(speech(), "en")
    (worker,) = workers()
    assert worker.nice() != psutil.Process().nice()
    worker.kill()
    wait_until(lambda: has_ended(worker))
    assert await whisper.transcribe(speech(), "en") == before


@needs_whisper
async def test_a_model_that_cannot_load_is_named_as_the_cause(tmp_path):
    with closing(Transcriber(str(tmp_path))) as broken, pytest.raises(EngineUnavailable) as failure:
        await broken.transcribe(speech())
    assert "could not be loaded" in failure.value.message
    assert str(tmp_path) not in failure.value.message


@needs_whisper
def test_the_worker_ends_when_the_app_is_killed():
    code = (
        "import asyncio; from voicebooth.studio.checks.transcribe import Transcriber;"
        "from tests.studio.sounds import speech;"
        f"asyncio.run(Transcriber({MODEL!r}).transcribe(speech()))"
    )
    with subprocess.Popen([sys.executable, "-c", code]) as app:
        wait_until(lambda: workers(app.pid))
        (worker,) = workers(app.pid)
        app.kill()
    wait_until(lambda: has_ended(worker))
    assert has_ended(worker)
