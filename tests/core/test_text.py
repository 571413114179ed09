import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voicebooth.core.text import expected_duration_s, spoken_length, spoken_weights
from voicebooth.reading.spelling import spell_out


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
