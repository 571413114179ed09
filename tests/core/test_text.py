import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.text import detect_language, expected_duration_s, spoken_length, spoken_weights
from engines.reading.spelling import spell_out
from presets import languages


def test_plain_english_counts_its_letters():
    text = "The train leaves from the second platform."
    assert spoken_length(text) == len(text)
    assert 2 < expected_duration_s(text) < 3.5


@pytest.mark.parametrize(
    "text",
    ["$1,250.75", "777,777,777", "1777", "3 May 2027", "9f86d081884c7d65", "87%", "555-123-4567"],
)
def test_a_number_counts_for_about_as_much_as_its_words_or_more(text):
    assert spoken_length(text) >= 0.9 * len(spell_out(text))


@pytest.mark.parametrize(
    "text", ["今天天气很好", "まっすぐ", "xkcdqwrtzp", "FBI", "a+b=c", "مرحبا"]
)
def test_what_is_slower_than_english_letters_counts_for_more(text):
    assert spoken_length(text) >= 2 * len(text)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("ab19,ZQxt 好", max_size=40), st.integers(0, 40), st.integers(0, 40))
def test_a_part_weighs_no_more_alone_than_in_its_text(text, start, end):
    assert spoken_length(text[start:end]) <= sum(spoken_weights(text)[start:end])


@pytest.mark.parametrize("code", ["en", "zh", "ja", "es", "ar"])
def test_each_languages_sample_is_recognised(code):
    assert detect_language(languages()[code].sample) == code


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("El tren sale del segundo anden a las nueve.", "es"),
        ("Buenos dias", "es"),
        ("No quiero ir.", "es"),
        ("We flew to Los Angeles to see El Niño with José.", "en"),
        ("No.", "en"),
        ("Order a jalapeño pizza tonight, please, Mario.", "en"),
        ("我们用 Python 写代码。", "zhen"),
        ("请做出你的xuan3 ze2。", "zh"),
        ("他在银<行|HANG2>里。", "zh"),
        ("The Arabic for peace is سلام, he said.", "en"),
        ("東京駅は右です。", "ja"),
        ("12345", "en"),
    ],
)
def test_language_is_told_by_the_whole_text_not_by_one_word(text, language):
    assert detect_language(text) == language
