import shutil
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.studio.buckets import holds
from tests.support.waiting import eventually
from voicebooth.core.errors import Conflict, InvalidInput, NotFound
from voicebooth.core.limits import Limits
from voicebooth.core.people import OWNER, Person
from voicebooth.core.settings import Settings
from voicebooth.reading.pronunciations import Pronunciation
from voicebooth.studio.pronunciations import PronunciationStore
from voicebooth.studio.storage.database import Database
from voicebooth.studio.studio import open_studio

VISITOR = Person("a-visitor")


@pytest.fixture
def store(tmp_path):
    with closing(Database(tmp_path)) as database:
        yield PronunciationStore(database, Limits(max_pronunciations=4, visitor_pronunciations=2))


def words(entries):
    return [entry.word for entry in entries]


def test_a_word_added_again_is_replaced_and_another_letter_case_is_another_word(store):
    assert store.add(OWNER, "Polish", "poh lish")[1] is None
    store.add(OWNER, "polish", "pollish")
    assert store.add(OWNER, "Polish", "Poe lish")[1] == Pronunciation("Polish", "poh lish")
    assert store.of(OWNER) == [
        Pronunciation("Polish", "Poe lish"),
        Pronunciation("polish", "pollish"),
    ]


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("  St \t\u00a0John\n", "St John"),
        ("Zoe\u0308", "Zoë"),
        ("\ufeffNi\u00adamh\u200b", "Niamh"),
        ("می\u200cروم", "می\u200cروم"),
        ("e\u0301" * 100, "é" * 100),
        *((same, same) for same in ("&", "C++", "<3", "a|b", "[sic]", "[voiceover]", "重庆", "€")),
    ],
)
def test_both_sides_are_kept_in_one_form_and_removed_by_any(store, typed, kept):
    store.add(OWNER, typed, typed)
    assert store.of(OWNER) == [Pronunciation(kept, kept)]
    store.remove(OWNER, typed)
    assert store.of(OWNER) == []


@pytest.mark.parametrize(
    "say", ["xuan4", "[[ nˈiːv ]]", "[[a]] and [[b]]", "<Niamh|N IY1 V>", "[[voice]]"]
)
def test_markup_is_kept_as_written(store, say):
    assert store.add(OWNER, "Niamh", say)[0].say == say


@pytest.mark.parametrize("side", ["word", "say"])
@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("", "blank"),
        (" \u3000\n", "blank"),
        ("...", "a letter, a digit or a symbol"),
        ("\u200b", "a letter, a digit or a symbol"),
        ("🎉", "Emoji"),
        ("a\0b", r"U\+0000"),
        ("a\x1b[1m", r"U\+001B"),
        ("a\ud800", r"U\+D800"),
        ("a [pause 1s]", r"\[pause\] tag"),
        ("[Voice Ann] a", r"\[voice\] tag"),
        ("a [pa\u200buse", r"\[pause\] tag"),
        ("[[ niv", "markup"),
        ("niv ]]", "markup"),
        ("a [[ ]]", "markup"),
        ("<Niamh|N IY1 V", "markup"),
        ("Niamh|N IY1 V>", "markup"),
        ("<Niamh|>", "markup"),
        ("a" * 101, "100 characters"),
        pytest.param("a" + "\u0301\u0323" * 100_000, "100 characters", id="many accents"),
    ],
)
def test_a_bad_side_is_refused_with_its_reason(store, side, typed, reason):
    with pytest.raises(InvalidInput, match=reason) as refused:
        store.add(OWNER, **{"word": "Niamh", "say": "Neev", side: typed})
    assert refused.value.param == side
    assert store.of(OWNER) == []


def test_markup_that_no_model_could_use_is_refused(store):
    with pytest.raises(InvalidInput, match="No model follows both"):
        store.add(OWNER, "St John", "[[ sɪn ]] <John|JH AH0 N>")
    with pytest.raises(InvalidInput, match="The word holds markup"):
        store.add(OWNER, "[[ niv ]]", "Niamh")


def test_whatever_is_accepted_can_be_removed_as_it_is_listed(store):
    @given(st.text(max_size=8) | st.text("a[]<|> \u0301\u200d\u200b🎉", max_size=8))
    def check(typed):
        try:
            entry, _ = store.add(OWNER, typed, "Neev")
        except InvalidInput:
            assert store.of(OWNER) == []
        else:
            assert store.remove(OWNER, entry.word) == entry

    check()


@pytest.mark.parametrize(("person", "most"), [(OWNER, 4), (VISITOR, 2)])
def test_a_full_list_takes_no_new_word_but_can_be_changed(store, person, most):
    for number in range(most):
        store.add(person, f"word{number}", "old")
    with pytest.raises(Conflict, match=f"{most} entries"):
        store.add(person, "another", "new")
    store.add(person, "word0", "new")
    store.remove(person, "word1")
    store.add(person, "another", "new")
    assert len(store.of(person)) == most


def test_finding_and_order_ignore_letter_case_and_accents(store):
    for word, say in (("Zoë", "Zoey"), ("Éire", "Air a"), ("alt", "100%"), ("Niamh", "Neev")):
        store.add(OWNER, word, say)
    assert words(store.find(OWNER)) == ["alt", "Éire", "Niamh", "Zoë"]
    assert [words(store.find(OWNER, part)) for part in ("eir", " NEEV", "%")] == [
        ["Éire"],
        ["Niamh"],
        ["alt"],
    ]


def test_removing_a_word_in_the_wrong_case_names_the_listed_one(store):
    store.add(OWNER, "Niamh", "Neev")
    with pytest.raises(NotFound, match="It has “Niamh”"):
        store.remove(OWNER, "niamh")
    assert words(store.of(OWNER)) == ["Niamh"]


async def test_a_changed_list_reaches_the_bucket_and_comes_back_from_it(tmp_path):
    bucket = tmp_path / "bucket"
    settings = Settings(bucket_dir=bucket, bucket_sync_s=0.01)
    async with open_studio(settings) as studio:
        studio.pronunciations.add(OWNER, "Niamh", "Fleeting")
        await eventually(lambda: holds(bucket, "Fleeting"))
        studio.pronunciations.add(OWNER, "Niamh", "Neev")
        await eventually(lambda: not holds(bucket, "Fleeting"))
    shutil.rmtree(settings.data_dir)
    async with open_studio(settings) as studio:
        assert studio.pronunciations.of(OWNER) == [Pronunciation("Niamh", "Neev")]
