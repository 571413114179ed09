"""What is marked, and what our own detector says. The makers' is in tests/api/."""

from contextlib import asynccontextmanager

import numpy as np
import pytest

from tests.support.marking import say_speech, speech, with_mark
from tests.support.stand_in import Fault
from tests.support.takes import make, resume, samples_of
from tests.support.texts import story
from voicebooth.core.audio import Audio
from voicebooth.core.errors import EngineFailed, Forbidden, InvalidInput
from voicebooth.core.people import OWNER, Person
from voicebooth.core.settings import Settings
from voicebooth.facts import example_clip_path, example_voices
from voicebooth.studio.directing import update
from voicebooth.studio.order import Order
from voicebooth.studio.studio import open_studio
from voicebooth.studio.synthesis.local import LocalSynthesizer
from voicebooth.studio.watermark.detector import detect

VISITOR = Person("visitor-ann", "192.0.2.1")
TEXT = "The ferry leaves at dawn, and the harbour is already awake."
CLONE = {"voice": "piper-john"}


@asynccontextmanager
async def marking(engines, watermark="clones"):
    say_speech(engines)
    flags = [f"{model}={engine.url}" for model, engine in engines.items()]
    async with open_studio(Settings(engine=flags, watermark=watermark)) as studio:
        yield studio


def marks_in(studio, take):
    """For every version of every segment."""
    versions = ((part, version) for part in take.parts for version in part.versions)
    return [detect(studio.takes.audio(take, *each)).marked for each in versions]


@pytest.mark.parametrize("rate_hz", [8000, 22_050, 24_000, 48_000])
@pytest.mark.parametrize("chunk_s", [0.0007, 0.08, 0.4, 60])
def test_any_rate_and_chunk_is_marked_at_its_length_and_without_seams(rate_hz, chunk_s):
    plain = speech(rate_hz)
    ours = with_mark(plain, chunk_s)
    assert len(ours.samples) == len(plain.samples)
    assert detect(ours).confidence > 0.95 > 0.1 > detect(plain).confidence
    added = ours.samples - plain.samples
    assert added.std() < 0.2 * plain.samples.std()
    # The mark lies below 2 kHz, and a step at a join would reach far above it.
    power = abs(np.fft.rfft(added)) ** 2
    assert power[np.fft.rfftfreq(len(added), 1 / rate_hz) > 3000].sum() < 1e-6 * power.sum()


def test_silence_stays_silent_and_a_single_sample_is_kept():
    assert not with_mark(Audio.silence(1, 24_000)).samples.any()
    assert len(with_mark(Audio(np.full(1, 0.5, np.float32), 24_000)).samples) == 1


@pytest.mark.parametrize(
    ("watermark", "person", "model", "settings", "is_marked"),
    [
        ("clones", VISITOR, "breeze-tts-2", CLONE, True),
        ("clones", VISITOR, "indextts-2", CLONE, True),
        ("clones", VISITOR, "voxtral-tts", {}, False),
        ("clones", OWNER, "breeze-tts-2", CLONE, False),
        ("all", OWNER, "gepard", {}, True),
        ("all", VISITOR, "voxtral-tts", {}, True),
        ("off", VISITOR, "indextts-2.5", CLONE, False),
    ],
)
async def test_the_setting_says_whose_speech_is_marked(
    engines, watermark, person, model, settings, is_marked
):
    async with marking(engines, watermark) as studio:
        take = await make(studio, model, TEXT, person=person, **settings)
        (request,), heard = engines[model].requests, samples_of(studio, take)
        assert marks_in(studio, take) == [is_marked]
        assert len(heard) == len(request.samples)
        assert np.array_equal(heard, request.samples) != is_marked


async def test_a_shared_voice_in_a_tag_and_all_of_a_designed_voice_are_marked(engines):
    async with marking(engines) as studio:
        path = example_clip_path(example_voices()["piper-cori"])
        clip = await studio.voices.add_recording(OWNER, path, label="", max_recording_s=60)
        voice = await studio.voices.save(OWNER, clip.id, "Boss", "Words.")
        studio.voices.edit(OWNER, voice.id, transcript=None, shared=True, name=None)
        tagged = await make(studio, "indextts-2", f"[voice Boss] {TEXT}", person=VISITOR)
        assert marks_in(studio, tagged) == [True]
        text = f"{TEXT}\n\n{TEXT}\n\n{TEXT}"
        designed = await make(studio, "breeze-tts-2", text, person=VISITOR, instructions="Calm.")
        assert "ref_audio" not in engines["breeze-tts-2"].requests[0].body
        assert marks_in(studio, designed) == [True] * 3


async def test_later_work_on_a_take_is_marked_like_the_first(engines):
    async with marking(engines) as studio:
        engines["breeze-tts-2"].next_faults.append(Fault.FAIL_MIDWAY)
        job = studio.start(VISITOR, Order(model="breeze-tts-2", text=TEXT, settings=CLONE))
        with pytest.raises(EngineFailed):
            await job.wait()
        take_id = job.take.id
        await resume(studio, take_id, VISITOR).wait()
        await studio.remake(VISITOR, take_id, 0).wait()
        updating = await update(studio, VISITOR, take_id, f"{TEXT}\n\n{story(70)}")
        assert marks_in(studio, await updating.wait()) == [True] * 3
        assert marks_in(studio, await studio.again(VISITOR, take_id).wait()) == [True] * 2


async def test_only_the_owner_can_order_cloned_speech_unmarked(engines):
    order = Order(model="indextts-2", text=f"[voice piper-lj] {TEXT}", unmarked=True)
    async with marking(engines) as studio:
        with pytest.raises(Forbidden, match="watermark"):
            studio.start(VISITOR, order)
        plain = await studio.start(VISITOR, Order(model="gepard", text=TEXT, unmarked=True)).wait()
        assert marks_in(studio, plain) == [False]
    async with marking(engines, "all") as studio:
        assert marks_in(studio, await studio.start(OWNER, order).wait()) == [False]


async def test_a_stamp_changes_only_if_the_mark_would_change_the_sound(engines):
    async def stamp(watermark, person, **order):
        async with marking(engines, watermark) as studio:
            order = Order(model="indextts-2", text=TEXT, settings=CLONE, **order)
            return await LocalSynthesizer(studio, person=person).stamp(order)

    plain = await stamp("off", VISITOR)
    assert plain == await stamp("clones", OWNER) == await stamp("all", OWNER, unmarked=True)
    assert plain != await stamp("clones", VISITOR) == await stamp("all", OWNER)


def test_a_marked_stretch_is_found_in_a_long_recording():
    voices = [speech(8000, name) for name in example_voices()] * 3
    assert not detect(Audio.joined(voices * 2)).marked
    assert detect(Audio.joined([*voices, with_mark(voices[0]), *voices])).marked


def test_a_beep_beside_speech_is_not_taken_for_the_mark():
    beep = Audio(np.sin(np.arange(48_000, dtype=np.float32) * (2 * np.pi * 440 / 8000)) / 3, 8000)
    assert not detect(Audio.joined([beep, speech(8000)])).marked
    with pytest.raises(InvalidInput, match="steady tones"):
        detect(beep)
