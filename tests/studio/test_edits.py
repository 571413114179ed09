"""Changing a take after it was made: its words, and the voices that it holds."""

import pytest

from tests.support.takes import give_words, make
from tests.support.uploads import upload_path
from voicebooth.core.errors import Conflict, InvalidInput
from voicebooth.core.people import OWNER
from voicebooth.facts import example_clip_path, example_voices
from voicebooth.studio.directing import update
from voicebooth.studio.takes.edits import text_as_heard
from voicebooth.studio.takes.export import export_captions


async def record(studio, path):
    return await studio.voices.add_recording(OWNER, path, label="Memo", max_recording_s=100)


async def save(studio, name, example):
    clip = await record(studio, example_clip_path(example_voices()[example]))
    return await studio.voices.save(OWNER, clip.id, name, "Words.")


def found(studio, search):
    return [take.id for take in studio.takes.find(OWNER, search=search)]


async def test_a_version_with_words_of_its_own_is_followed_remade_and_updated(studio, engines):
    take = await make(studio, "gepard", "# Title\n\nI saw teh boat.\n\nThe end.", seed=7)
    await studio.remake(OWNER, take.id, 1).wait()
    give_words(studio, 1, 1, "I saw the ferry.")
    await studio.remake(OWNER, take.id, 1).wait()
    assert engines["gepard"].requests[-1].text == "I saw the ferry."
    take = studio.take(OWNER, take.id)
    assert text_as_heard(take) == "# Title\n\nI saw the ferry.\n\nThe end."
    assert "the ferry" in export_captions(take, "srt")
    assert (found(studio, "ferry"), found(studio, "teh"), take.heard_seed) == ([take.id], [], None)

    await (await update(studio, OWNER, take.id, "I saw the ferry.\n\nThe end.")).wait()
    assert len(engines["gepard"].requests) == 5
    take = await studio.choose(OWNER, take.id, 0, 0)
    assert text_as_heard(take) == "I saw teh boat.\n\nThe end."


async def test_a_text_in_which_such_a_segment_cannot_be_found_is_written_out_with_its_tags(studio):
    text = "[pause 1s] Yes.\n\n[voice fr_male] Yes. [pause 2s] [voice default] No."
    take = await make(studio, "voxtral-tts", text)
    give_words(studio, 1, 0, "Oui.")
    again = await studio.again(OWNER, take.id).wait()
    assert [p.segment for p in again.parts] == [p.wanted for p in studio.take(OWNER, take.id).parts]
    assert again.parts[1].text == "Oui."


@pytest.mark.parametrize("is_from_before_speakers", [False, True])
async def test_a_take_never_uses_another_voice_of_the_same_name(studio, is_from_before_speakers):
    await save(studio, "Ann", "piper-lj")
    take = await make(studio, "indextts-2", "[voice Ann] Hello there.")
    if is_from_before_speakers:
        with studio.database.writing() as db:
            db.execute("DELETE FROM speakers")
    await studio.remake(OWNER, take.id, 0).wait()
    studio.voices.remove(OWNER, "Ann")
    await save(studio, "Ann", "piper-john")
    with pytest.raises(InvalidInput, match="“Ann” that this take was made with"):
        studio.remake(OWNER, take.id, 0)
    with pytest.raises(InvalidInput, match="“Ann” that this take was made with"):
        studio.again(OWNER, take.id)


async def test_a_renamed_voice_keeps_its_takes(studio, engines):
    await save(studio, "Ann", "piper-lj")
    await save(studio, "Bob", "piper-john")
    take = await make(studio, "indextts-2", "[voice Ann] Hello there.", voice="Bob")
    with pytest.raises(Conflict, match="already have a voice called 'bob'"):
        studio.voices.edit(OWNER, "Ann", name="bob")
    studio.voices.edit(OWNER, "Ann", name="Zelda")
    studio.voices.edit(OWNER, "Bob", name="Ann")
    await studio.remake(OWNER, take.id, 0).wait()
    first, second = (request.body["ref_audio"] for request in engines["indextts-2"].requests)
    assert first == second
    assert [row.voices for row in studio.takes.find(OWNER, search="zelda")] == [("Zelda",)]


async def test_a_recording_stays_while_any_voice_was_cut_from_it(studio):
    memo = await record(studio, upload_path("fifty-four-seconds.mp3"))
    later = await studio.voices.recut(OWNER, memo.id, 10, 50, 15)
    assert "You chose 40.0 s" in later.notes[0]
    assert "15 s at most" in later.notes[0]
    for name, clip in (("First", memo), ("Second", later)):
        voice = await studio.voices.save(OWNER, clip.id, name, None)
    studio.voices.remove(OWNER, "First")
    assert studio.voices.store.recording(voice).duration_s > 50
    studio.voices.remove(OWNER, "Second")
    assert not list(studio.settings.data_dir.rglob("*.flac"))
