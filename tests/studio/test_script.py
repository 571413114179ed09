import json
from itertools import islice

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from voicebooth.core.errors import InvalidInput
from voicebooth.core.text import expected_duration_s, spoken_length
from voicebooth.facts import all_presets, get_preset, languages
from voicebooth.reading.language import detect_language
from voicebooth.reading.spelling import spell_out
from voicebooth.studio.script import reading
from voicebooth.studio.script.reading import read_script
from voicebooth.studio.script.tags import LONGEST_PAUSE_S
from voicebooth.studio.script.text_files import read_document

MODELS = list(all_presets())
PROSE = (
    "The ferry was late again, and nobody on the quay seemed to mind. A boy sold oranges. "
    "When it came at last, we all stood up together and began to look for our tickets! "
)


def read(text, model="breeze-tts-2", **options):
    preset = get_preset(model)
    return read_script(text, preset, **{"languages": preset.languages, **options})


def split(text, model="breeze-tts-2", **options):
    return list(read(text, model, **options).segments())


def texts(text, model="breeze-tts-2", **options):
    return [segment.text for segment in split(text, model, **options)]


def pauses(text):
    return [(segment.text, segment.pause_after_ms) for segment in split(text)]


@pytest.fixture
def case(shared_data):
    """The shared case whose text starts so."""
    cases = json.loads((shared_data / "text" / "cases.json").read_text(encoding="utf-8"))

    def find(start):
        (found,) = (case for case in cases if case["text"].startswith(start))
        return " ".join([found["text"]] * found.get("repeat", 1))

    return find


@pytest.mark.parametrize("model", MODELS)
class TestSharedCasesOnEveryModel:
    def test_no_segment_ends_at_an_abbreviation(self, case, model):
        found = texts(" ".join([case("Dr. Okafor")] * 20), model)
        assert len(found) > 4
        assert all(text.endswith(("Road.", "each.")) for text in found)

    def test_text_without_punctuation_is_split_between_words(self, case, model):
        found = texts(case("so we walked"), model)
        assert " ".join(found) == case("so we walked")
        assert max(map(spoken_length, found)) <= get_preset(model).longest_request

    def test_emoji_alone_are_nothing_to_speak(self, case, model):
        with pytest.raises(InvalidInput, match="nothing to speak") as refusal:
            read(case("🎉"), model)
        assert refusal.value.param == "text"

    def test_rules_are_dropped_and_paragraphs_get_a_longer_pause(self, case, model):
        found = split(case("Chapter one"), model)
        assert [segment.text for segment in found] == [
            "Chapter one",
            "It was late.",
            "Nobody came.",
        ]
        assert found[1].pause_after_ms > split(PROSE * 5, model)[0].pause_after_ms > 0

    def test_markdown_is_spoken_without_markup_from_a_file_or_pasted(self, case, model):
        spoken = ["Notes", "This is important, see the guide.", "first point", "second point"]
        assert texts(read_document(case("# Notes").encode(), "notes.md").text, model) == spoken
        assert texts(case("# Notes"), model) == spoken

    def test_hard_wrapped_lines_are_one_segment(self, case, model):
        assert texts(case("The old mill"), model) == [case("The old mill").replace("\n", " ")]

    def test_a_pause_tag_becomes_silence(self, case, model):
        found = [(each.text, each.pause_after_ms) for each in split(case("Wait for it"), model)]
        assert found == [("Wait for it.", 1500), ("There it is.", 0)]

    def test_vocal_events_are_kept_and_other_models_warn(self, case, model):
        assert texts(case("Well (laugh)"), model) == [case("Well (laugh)")]
        warned = any("(laugh), (sigh)" in each for each in read(case("Well (l"), model).warnings)
        assert warned == (model != "breeze-tts-2")

    def test_markup_is_kept_and_other_models_warn(self, case, model):
        assert texts(case("I will <read"), model) == [case("I will <read")]
        assert bool(read(case("I will <read"), model).warnings) == (model != "indextts-2.5")

    @pytest.mark.parametrize("start", ["It costs", "Yes. No.", "The train"])
    def test_a_short_text_is_one_segment_as_typed(self, case, model, start):
        assert texts(case(start), model) == [case(start)]

    def test_code_stays_text(self, case, model):
        assert " ".join(texts(case("<script>"), model)) == case("<script>")

    def test_a_hex_string_is_split_by_how_long_it_takes_to_say(self, case, model):
        found = texts(case("The key is"), model)
        assert "".join(found).replace(" ", "") == case("The key is").replace(" ", "")
        assert max(len(spell_out(text)) for text in found) <= get_preset(model).segment_length

    def test_wiki_brackets_and_control_characters_are_dropped(self, case, model):
        assert texts(case("See [["), model) == ["See Meeting notes first."]

    def test_a_huge_pause_is_refused_naming_the_longest(self, case, model):
        with pytest.raises(InvalidInput, match=f"longest pause allowed is {LONGEST_PAUSE_S} s"):
            read(case("Wait. [pause"), model)


def test_chinese_is_split_at_its_sentence_ends_and_then_at_commas(case):
    found = texts(case("今天早上"), "indextts-2.5")
    assert {text[-1] for text in found} <= set("。！？")
    assert {detect_language(text) for text in found} == {"zh"}
    commas = regex.sub("[。！？] ?", "，", case("今天早上"))
    assert {text[-1] for text in texts(commas, "indextts-2.5")} == {"，"}


def test_a_japanese_closing_bracket_stays_with_its_sentence(case):
    found = texts(case("駅までの"), "indextts-2.5")
    assert all(text.count("「") == text.count("」") and text[-1] == "。" for text in found)
    assert {detect_language(text) for text in found} == {"ja"}


@pytest.mark.parametrize("model", ["gepard", "piper"])
def test_chinese_is_refused_naming_the_models_that_speak_it(case, model):
    with pytest.raises(
        InvalidInput, match=r"Chinese, use Breeze-TTS-2, IndexTTS2 or IndexTTS 2\.5"
    ):
        read(case("今天天气"), model)


def test_the_voices_own_language_decides_what_it_can_read():
    assert texts("Добрый вечер.", "piper", languages=("ru",)) == ["Добрый вечер."]
    with pytest.raises(InvalidInput, match="Cyrillic"):
        read("Добрый вечер.", "piper")
    with pytest.raises(InvalidInput, match=r"Japanese, use IndexTTS 2\.5"):
        read("東京駅は右です。", "indextts-2")


def test_a_stray_foreign_name_is_a_warning_and_a_voices_name_is_not_even_that():
    (warning,) = read("I met 王小明 at the station today.", "gepard").warnings
    assert "Chinese" in warning
    assert read("[voice 王小明的声音] Hi.", "piper").warnings == []


@pytest.mark.parametrize(
    ("model", "code"),
    [
        (model, code)
        for model in ("voxtral-tts", "indextts-2.5")
        for code in get_preset(model).languages
    ],
)
def test_every_language_is_split_at_sentence_ends(model, code):
    sample = languages()[code].sample
    # A long first sentence may be cut at a comma, so that sound starts sooner.
    found = texts(" ".join([sample] * 24), model)[1:]
    assert len(found) > 2
    assert {text[-1] for text in found} == {sample[-1]}


def test_a_long_quotation_is_split_at_its_sentences_and_keeps_its_closing_mark():
    found = texts(f"“{PROSE * 3}Go home!” she said. " * 4)
    assert all(text[-1] in ".!" and text[0] not in "”s" for text in found)


@pytest.mark.parametrize(
    ("tag", "pause_ms"),
    [
        ("[pause 300ms]", 300),
        ("[Pause: 1,5 s]", 1500),
        ("[PAUSE=2]", 2000),
        ("[ pause .5 seconds ]", 500),
        ("[pause\n1s]", 1000),
        ("[pause]", 1000),
        ("[pause 1s] [pause 2s]", 3000),
        ("\n\n[pause 0s]\n\n", 0),
    ],
)
def test_a_pause_as_people_type_it_replaces_the_natural_one(tag, pause_ms):
    assert pauses(f"One.{tag}Two.") == [("One.", pause_ms), ("Two.", 0)]


def test_pauses_at_either_end_are_kept():
    first, last = split("[pause 2s] One.\n\nTwo. [pause 1s]")
    assert (first.pause_before_ms, last.pause_before_ms, last.pause_after_ms) == (2000, 0, 1000)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n\u200b...", "nothing to speak"),
        ("[pause 1s] [voice Ann]", "nothing to speak"),
        ("(sigh)", "nothing to speak"),
        ("A [pause soon] b", r"Write \[pause 1\.5s\]"),
        ("A [pause -1s] b", r"Write \[pause 1\.5s\]"),
        ("A [pause 1,500ms] b", r"Write \[pause 1\.5s\]"),
        ("A [pause 1s b", "closing ]"),
        ("A [voice] b", "needs a name"),
        ("A [pause 40s] [pause 40s] b", "longest pause allowed"),
        ("A [pause 60s] " * 31, "30 minutes"),
        ("a\n\n" * 6000, "5,000 segments"),
        ("[voice a]a" * 6000, "5,000 segments"),
    ],
    ids=lambda value: value[:20],
)
def test_a_text_that_cannot_be_spoken_is_refused_with_its_cause(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(text)


def test_a_text_that_would_last_for_days_is_refused():
    with pytest.raises(InvalidInput, match="several takes"):
        read("7" * 100_000, "piper", pace=0.25)


def test_voice_and_emotion_hold_until_they_are_switched():
    text = "Hi. [voice Old Tom] One. [emotion sad] Two. [voice Ann][voice default] Three. [voice Z]"
    found = [(segment.voice, segment.emotion) for segment in split(text)]
    assert found == [(None, None), ("Old Tom", None), ("Old Tom", "sad"), (None, "sad")]
    assert read(text).switches == set(found)


def test_brackets_that_are_not_tags_are_words():
    assert texts("[voiceover] See [[voice memos]] [sic].") == ["[voiceover] See voice memos [sic]."]


@pytest.mark.parametrize(
    "text",
    ["Oh no.\n\n(sigh)", "(sigh)\n\nOh no.", "Oh. [pause 1s] (sigh)", PROSE * 3 + "(sigh) (cough)"],
    ids=lambda text: text[-20:],
)
def test_a_vocal_event_is_never_a_segment_alone(text):
    found = texts(text)
    assert " ".join(found).count("(sigh)") == 1
    assert all(regex.sub(r"\(\w+\)", "", text).strip() for text in found)


@pytest.mark.parametrize("pace", [0.25, 0.5, 1])
def test_markup_and_events_are_never_split(pace):
    for text in texts("we <read it|R EH1 D, IH1 T> and " * 60, "indextts-2.5", pace=pace):
        assert text.count("<") == text.count(">")
    for text in texts("well (clears throat) and " * 60, pace=pace):
        assert text.count("(") == text.count(")")


def test_a_title_and_list_items_stand_alone_without_blank_lines():
    assert texts("Chapter One\r\nIt was late.\r\n- milk\r\n- eggs\r\n=====\r\nThe end.") == [
        *("Chapter One", "It was late.", "milk", "eggs", "The end.")
    ]


def test_text_pasted_from_a_terminal_loses_its_colour_codes():
    assert texts("\x1b[1;32mAll done.\x1b[0m") == ["All done."]


def test_wrapped_chinese_gains_no_spaces():
    assert texts("今天早上\n下雨了。") == ["今天早上下雨了。"]


def test_emoji_are_left_out_with_a_warning():
    text = "We won 🎉 and 👩‍👩‍👧 cheered ❤️"
    assert (texts(text), read(text).warnings) == (["We won and cheered"], ["Emoji are left out."])


def test_a_model_that_cannot_stream_starts_short_and_keeps_ahead_of_playback():
    durations_s = [expected_duration_s(text) for text in texts(PROSE * 20, "indextts-2")]
    assert durations_s[0] < 5
    assert max(durations_s) > 11
    # One request at a time, at the slower of the published speeds.
    real_time_factor = 0.33
    for index in range(1, len(durations_s)):
        assert sum(durations_s[1 : index + 1]) * real_time_factor < sum(durations_s[:index])


@pytest.mark.parametrize("text", [PROSE * 9, "Yes. " + PROSE * 9, "and on " * 200], ids=len)
def test_a_streaming_models_first_full_segment_can_be_cloned_from(text):
    heading, first, second, *_ = texts("Chapter one\n\n" + text)
    assert heading == "Chapter one"
    assert 5 <= expected_duration_s(first) <= 15 < expected_duration_s(second)


def test_slower_speech_gets_shorter_segments_and_faster_speech_no_longer_ones():
    assert len(texts(PROSE * 20, pace=0.5)) > 1.5 * len(texts(PROSE * 20))
    assert texts(PROSE * 20, pace=2) == texts(PROSE * 20)


@pytest.mark.parametrize("text", ["and on " * 14_000, "a" + "!" * 99_000 + "b c"], ids=len)
def test_only_as_much_is_split_as_is_asked_for(text, monkeypatch):
    cuts, next_cut = [], reading.next_cut
    monkeypatch.setattr(reading, "next_cut", lambda *given: cuts.append(1) or next_cut(*given))
    assert len(list(islice(read(text).segments(), 2))) == len(cuts) == 2


WORDS = ["a", "Dr.", "harbour", "No.", "It", "3.50", "1999", "señor", "well-known", "it's", "क्षि"]
MARKS = [
    " ",
    " ",
    ". ",
    ", ",
    "! ",
    "\n",
    "\n\n",
    " — ",
    '." ',
    " (",
    ") ",
    " *",
    "\n- ",
    " 🎉 ",
    "\r\n",
]
TAGS = [" [pause 0.1s] ", " [voice Ann] ", " [emotion sad] "]
EVERY_LANGUAGE = ("en", "zh", "ja", "hi", "ar", "ru", "el", "ko")
ANY_SETTING = {"model": st.sampled_from(MODELS), "pace": st.sampled_from([0.25, 0.5, 1, 2])}


def assert_within_limits(found, model):
    assert all(0 < spoken_length(each.text) <= get_preset(model).longest_request for each in found)
    assert not any(each.pause_before_ms for each in found[1:])


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    parts=st.lists(
        st.tuples(st.sampled_from(WORDS), st.sampled_from(MARKS + TAGS), st.integers(1, 25)),
        min_size=1,
        max_size=20,
    ),
    **ANY_SETTING,
)
def test_segments_hold_every_word_whole_once_and_in_order(parts, model, pace):
    text = "".join(f"{word} " * (count - 1) + word + mark for word, mark, count in parts)
    found = split(text, model, pace=pace, languages=EVERY_LANGUAGE)
    words = regex.compile(r"\w+(?:[.']\w+)?").findall
    expected = [word for written, _, count in parts for word in words(written) * count]
    assert [word for each in found for word in words(each.text)] == expected
    assert_within_limits(found, model)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    runs=st.lists(
        st.tuples(
            st.text(st.characters(exclude_categories=["L"]), max_size=4)
            | st.text("ab Z9.\n今の。「」<|>[]()*#-!́ممд", max_size=8),
            st.sampled_from([1, 1, 2, 30, 200]),
        ),
        max_size=12,
    ),
    **ANY_SETTING,
)
def test_any_text_keeps_every_letter_and_digit_in_order_within_the_limit(runs, model, pace):
    text = "".join(run * count for run, count in runs) + "x"
    found = split(text, model, pace=pace, languages=EVERY_LANGUAGE)
    spoken = regex.compile(r"[\p{L}\p{N}]").findall
    assert spoken("".join(each.text for each in found)) == spoken(text)
    assert_within_limits(found, model)
