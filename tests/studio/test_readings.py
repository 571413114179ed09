"""What the engine gets for a whole text, and what the take then says of that."""

import pytest

from tests.support.readings import is_read_as, readings
from tests.support.takes import make, start
from voicebooth.core.errors import InvalidInput
from voicebooth.core.people import OWNER, Person
from voicebooth.core.text import spoken_length
from voicebooth.facts import get_preset
from voicebooth.studio.order import Order
from voicebooth.studio.takes.export import export_captions


def previewed(studio, model, text, **settings):
    return studio.preview(OWNER, Order(model=model, text=text, settings=settings))


@pytest.mark.parametrize("model", ["indextts-2", "indextts-2.5", "piper"])
async def test_every_outside_reading_is_right(studio, shared_data, model):
    rows = [row for row in readings(shared_data) if row[0] in get_preset(model).languages]
    said = [" ".join(s.sent for s in previewed(studio, model, row[1]).segments) for row in rows]
    assert len(rows) >= 24
    assert [w for w, row in zip(said, rows, strict=True) if not is_read_as(w, row[2])] == []


async def test_the_engine_gets_what_was_previewed_and_the_library_keeps_what_was_typed(
    studio, engines
):
    studio.pronunciations.add(OWNER, "Niamh", "Neev")
    text = "Niamh has 2 cats in the house.\n\n本月完成率如下。\n\n85%"
    take = await make(studio, "indextts-2.5", text, voice="piper-lj")

    bodies = [request.body for request in engines["indextts-2.5"].requests]
    got = {body["input"]: body["extra_params"]["lang"] for body in bodies}
    assert got == {
        "Neev has two cats in the house.": "en",
        "本月完成率如下。": "zh",
        "百分之八十五": "zh",
    }
    assert {s.sent: s.language for s in previewed(studio, "indextts-2.5", text).segments} == got

    stored = studio.takes.get(OWNER, take.id)
    assert {part.heard.reading.text: part.heard.reading.language for part in stored.parts} == got
    assert [(e.word, e.say) for e in stored.parts[0].heard.reading.pronunciations] == [
        ("Niamh", "Neev")
    ]
    assert "lang" not in stored.settings
    assert "Niamh has 2 cats" in export_captions(stored, "srt")
    assert studio.takes.find(OWNER, search="niamh")
    assert not studio.takes.find(OWNER, search="neev")


async def test_a_remake_uses_the_list_as_it_stands_and_the_language_of_the_whole_text(
    studio, engines
):
    take = await make(studio, "indextts-2", "请看Niamh的成绩。\n\n85%", voice="piper-lj")
    studio.pronunciations.add(OWNER, "Niamh", "Neev")
    for position in (0, 1):
        await studio.remake(OWNER, take.id, position).wait()
    parts = studio.takes.get(OWNER, take.id).parts
    assert [[version.reading.text for version in part.versions] for part in parts] == [
        ["请看Niamh的成绩.", "请看Neev的成绩."],
        ["百分之八十五", "百分之八十五"],
    ]
    assert engines["indextts-2"].requests[-1].body["input"] == "百分之八十五"


async def test_one_persons_list_is_not_applied_to_another(studio, engines):
    studio.pronunciations.add(OWNER, "Niamh", "Neev")
    await start(studio, "gepard", "Ask Niamh.", person=Person("ada")).wait()
    assert engines["gepard"].requests[0].body["input"] == "Ask Niamh."


async def test_a_designed_voice_is_cloned_with_the_words_that_it_said(studio, engines):
    studio.pronunciations.add(OWNER, "Niamh", "Neev")
    await make(studio, "breeze-tts-2", "Niamh walked slowly home.\n\nThen Niamh slept.")
    second = engines["breeze-tts-2"].requests[1].body
    assert (second["ref_text"], second["input"]) == ("Neev walked slowly home.", "Then Neev slept.")


async def test_a_text_that_grows_when_read_is_cut_to_fit(studio):
    studio.pronunciations.add(OWNER, "ab", "a very much longer way to say it " * 3)
    segments = previewed(studio, "indextts-2", "ab " * 60).segments
    assert sum(segment.text.count("ab") for segment in segments) == 60
    longest = max(spoken_length(segment.sent) for segment in segments)
    assert longest <= get_preset("indextts-2").longest_request


async def test_a_word_in_a_script_that_the_voice_lacks_may_have_a_pronunciation(studio):
    with pytest.raises(InvalidInput, match="Cyrillic"):
        previewed(studio, "piper", "Москва!")
    studio.pronunciations.add(OWNER, "Москва", "Moskva")
    shown = previewed(studio, "piper", "Москва! [[ θɪn ]]")
    assert ([s.sent for s in shown.segments], shown.warnings) == (["Moskva! [[ θɪn ]]"], [])


async def test_what_cannot_be_done_for_a_model_is_said(studio):
    french = previewed(studio, "voxtral-tts", "3 chats", voice="fr_male", reading="spell")
    assert "cannot spell numbers out in French" in french.warnings[0]
    assert "Only Piper follows" in previewed(studio, "gepard", "Hi [[ nˈiːv ]]").warnings[0]
