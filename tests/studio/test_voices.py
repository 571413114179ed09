import time

import numpy as np
import pytest

from tests.support.takes import make, samples_of, sent_clip, start
from tests.support.texts import story
from tests.support.uploads import upload_path
from voicebooth.core.errors import Conflict, Forbidden, InvalidInput, NotFound
from voicebooth.core.people import OWNER, Person
from voicebooth.facts import example_clip_path, example_voices
from voicebooth.studio.voices import clip_store

VISITOR = Person("visitor")
EXAMPLE = example_voices()["piper-john"]


async def add(studio, path, person=OWNER, **options):
    return await studio.voices.add_recording(
        person, path, label=path.name, max_recording_s=1800, **options
    )


async def saved(studio, name, person=OWNER):
    clip = await add(studio, example_clip_path(EXAMPLE), person, transcript=EXAMPLE.transcript)
    return await studio.voices.save(person, clip.id, name, None)


async def test_a_saved_voice_works_by_name_on_every_model_that_clones(studio, engines):
    voice = await saved(studio, "Uncle  Joe")
    heard = np.frombuffer(studio.voices.store.audio(voice, 30).pcm16(), "<i2")
    for model in ("breeze-tts-2", "indextts-2", "indextts-2.5"):
        await make(studio, model, "Good morning to you.", voice="uncle joe")
        assert np.array_equal(sent_clip(engines[model].requests[0].body["ref_audio"])[0], heard)
    assert engines["breeze-tts-2"].requests[0].body["ref_text"] == EXAMPLE.transcript


async def test_a_transcript_of_a_recording_that_was_cut_is_never_sent(studio, engines):
    path = upload_path("fifty-four-seconds.mp3")
    clip = await add(studio, path, transcript="All fifty-four seconds of it.")
    assert clip.cut
    assert "no longer matches" in clip.notes[-1]
    with pytest.raises(InvalidInput, match="was cut"):
        start(studio, "breeze-tts-2", "Hello there.", ref_audio=clip.id)
    await make(studio, "indextts-2", "Hello there.", ref_audio=clip.id)
    samples, rate_hz = sent_clip(engines["indextts-2"].requests[0].body["ref_audio"])
    assert 5 < len(samples) / rate_hz <= 15


async def test_another_stretch_is_a_new_clip_without_the_old_transcript(studio):
    first = await add(studio, upload_path("fifty-four-seconds.mp3"))
    studio.voices.edit(OWNER, first.id, transcript="The opening words.", shared=None)
    later = await studio.voices.recut(OWNER, first.id, 35, 47, 30)
    assert 34 < later.start_s < 38
    assert later.transcript == ""
    assert studio.voices.store.get(OWNER, first.id).transcript == "The opening words."


async def test_a_designed_voice_is_cloned_from_its_opening_even_after_a_remake(studio, engines):
    requests = engines["breeze-tts-2"].requests
    take = await make(studio, "breeze-tts-2", story(1200), instructions="A deep voice.")
    opening, *later = requests
    assert "ref_audio" not in opening.body
    assert 5 <= len(opening.samples) / 24_000 <= 15
    await studio.remake(OWNER, take.id, 0).wait()
    await studio.remake(OWNER, take.id, 2).wait()
    assert len(requests) == len(later) + 3
    for request in requests[1:]:
        assert request.body["ref_text"] == opening.text
        assert np.array_equal(sent_clip(request.body["ref_audio"])[0], opening.samples)


async def test_a_heading_is_too_short_to_stay_the_only_reference(studio, engines):
    await make(studio, "breeze-tts-2", f"One\n\n{story(900)}", instructions="A deep voice.")
    heading, first, *later = engines["breeze-tts-2"].requests
    assert first.body["ref_text"] == heading.text
    assert {request.body["ref_text"] for request in later} == {f"{heading.text} {first.text}"}


async def test_a_designed_voice_can_be_saved_and_given_an_emotion(studio, engines):
    take = await make(studio, "breeze-tts-2", story(110), instructions="A deep voice.")
    clip = await studio.clip_from_take(OWNER, take.id)
    voice = await studio.voices.save(OWNER, clip.id, "Deep", None)
    await make(studio, "indextts-2", "How sad that is.", voice="Deep", emotion="sad")
    [request] = engines["indextts-2"].requests
    assert voice.transcript == take.parts[0].segment.text
    assert request.body["extra_params"]["emo_vector"][2] == 0.75
    sent_s = len(sent_clip(request.body["ref_audio"])[0]) / 24_000
    assert sent_s == pytest.approx(len(samples_of(studio, take)) / 24_000, abs=0.5)


async def test_tags_switch_voice_and_emotion_and_are_never_sent(studio, engines):
    text = "[voice piper-lj] Who is there? [voice piper-john] [emotion angry] It is only me."
    await make(studio, "indextts-2", text)
    first, second = (request.body for request in engines["indextts-2"].requests)
    assert (first["input"], second["input"]) == ("Who is there?", "It is only me.")
    assert first["ref_audio"] != second["ref_audio"]
    assert "emo_vector" not in first["extra_params"]
    assert second["extra_params"]["emo_vector"][1] > 0.7


async def test_an_emotion_on_a_plain_breeze_clone_is_guided(studio, engines):
    text = "All is well. [emotion angry] No, it is not."
    await make(studio, "breeze-tts-2", text, voice="piper-lj", guidance_scale=1)
    sent = [request.body["extra_params"] for request in engines["breeze-tts-2"].requests]
    assert [params["guidance_scale"] for params in sent] == [1, 4]


async def test_a_named_voice_is_not_directed_by_the_description_of_another(studio, engines):
    text = "The narrator begins the tale. [voice piper-john] And I answer him."
    await make(studio, "breeze-tts-2", text, instructions="A small girl.")
    bodies = {request.text: request.body for request in engines["breeze-tts-2"].requests}
    assert "instructions" not in bodies["And I answer him."]
    assert bodies["And I answer him."]["ref_text"] == EXAMPLE.transcript


@pytest.mark.parametrize("name", ["", " ", "a" * 61, "[x]", "default", "Casual_Male", "piper-lj"])
async def test_a_name_that_could_not_be_used_is_refused(studio, name):
    with pytest.raises(InvalidInput, match="name"):
        await studio.voices.save(OWNER, "piper-lj", name, None)


async def test_a_name_in_use_is_refused_and_the_first_voice_stays(studio):
    first = await saved(studio, "Zoë")
    with pytest.raises(Conflict):
        await saved(studio, "ZOË")
    assert studio.voices.store.get(OWNER, "zoë").id == first.id


async def test_a_visitor_can_use_an_owners_voice_only_once_it_is_shared(studio):
    voice = await saved(studio, "House")
    assert studio.voices.store.find(VISITOR, voice.id) is None
    studio.voices.edit(OWNER, voice.id, transcript=None, shared=True)
    assert studio.voices.store.get(VISITOR, "house").id == voice.id
    with pytest.raises(Forbidden):
        studio.voices.remove(VISITOR, voice.id)
    own = await saved(studio, "House", VISITOR)
    assert studio.voices.store.get(VISITOR, "house").id == own.id
    with pytest.raises(Forbidden):
        studio.voices.edit(VISITOR, own.id, transcript=None, shared=True)


async def test_removing_a_voice_leaves_none_of_its_audio(studio):
    await saved(studio, "Brief")
    studio.voices.remove(OWNER, "brief")
    assert list((studio.settings.data_dir / "clips").rglob("*.flac")) == []


async def test_old_uploads_go_unless_they_were_saved_or_a_take_needs_them(studio, monkeypatch):
    voice = await saved(studio, "Kept")
    used, unused = [await add(studio, example_clip_path(EXAMPLE)) for _ in range(2)]
    take = await make(studio, "indextts-2", "Hello there.", ref_audio=used.id)
    tomorrow = time.time() + clip_store.UNSAVED_KEPT_S + 60
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    studio.voices.store.sweep()
    with pytest.raises(NotFound):
        studio.voices.store.get(OWNER, unused.id)
    assert studio.voices.store.audio(voice, 30).duration_s > 5
    assert (await studio.remake(OWNER, take.id, 0).wait()).parts[0].chosen == 1
