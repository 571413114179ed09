import pytest

from voicebooth.core.text import spoken_length
from voicebooth.studio.script.cutting import Break, Size, next_cut

BEFORE = "we read about it for a long time in "
AFTER = " and then went on to talk of other things until late"


def cuts(text, language):
    """The first cut at every size that has room for more than the opening words."""
    lengths = range(len(BEFORE), spoken_length(text) - len(AFTER) + 12, 2)
    return {next_cut(text, 0, Size(n, n, n, 400), language)[0] for n in lengths}


@pytest.mark.parametrize("language", ["en", "fr", "zh"])
@pytest.mark.parametrize(
    "phrase",
    [
        *("vol. 2", "Vol. II", "pp. 3", "Fig. 4", "No. 5", "ch. 3", "approx. 5", "Jan. 5"),
        *("52 av. J.-C.", "av. Foch", "M. Roux", "Mme. Roux", "z. B. Obst", "bzw. Obst", "3. Mai"),
        *("pág. 4", "Sra. Gómez", "300 a. C.", "Dott. Rossi", "ул. Ленина", "J. K. Rowling"),
        *("2 500 000", "2 1/2", "12 km", "20 °C", "$ 5", "5 million euros", "3 May 2027"),
        *("Part III", "part 3", "Henry VIII", "Appendix B"),
    ],
)
def test_no_cut_parts_a_phrase_whatever_the_language(phrase, language):
    found = cuts(BEFORE + phrase + AFTER, language)
    inside = range(len(BEFORE) + 1, len(BEFORE + phrase))
    assert [cut for cut in found if cut in inside] == []
    assert max(found) > inside.stop


@pytest.mark.parametrize(
    "end", ["She said no.", "It was art.", "It was in 1987.", "We ate a fig.", "It is at the max."]
)
def test_a_word_that_may_be_an_abbreviation_still_ends_a_sentence(end):
    first = f"That was all there was to tell. {end} "
    size = spoken_length(first) + 8
    text = first + "Then we" + AFTER * 3
    assert next_cut(text, 0, Size(size, size, size, 400)) == (len(first), Break.SENTENCE)


def test_a_text_of_nothing_but_numbers_is_still_cut_between_them():
    cut, _ = next_cut("123 " * 100, 0, Size(100, 100, 100, 400))
    assert cut == 16
