import pytest

from voicebooth.reading.pronunciations import Pronunciation, Pronunciations

LISTED = {
    "Niamh": "Neev",
    "US": "U S",
    "Polish": "pole-ish",
    "polish": "pollish",
    "New York": "Noo Yawk",
    "New": "Nyoo",
    "don": "dawn",
    "C++": "see plus plus",
    "&": "n",
    "5": "fiver",
    "O'Neil": "oh neel",
    "Neev": "never applied twice",
    "Москва": "Moskva",
    "重庆": "chong2 qing4",
    "हिंदी": "Hindi",
    "a.b": "\\1 $&",
}


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("Niamh, NIAMH and niamh’s hat", "Neev, Neev and Neev’s hat"),
        ("Niamhs Oniamh", "Niamhs Oniamh"),
        ("Tell us of the US.", "Tell us of the U S."),
        ("Polish polish POLISH", "pole-ish pollish pollish"),
        ("New York is New", "Noo Yawk is Nyoo"),
        ("I don't don it", "I don't dawn it"),
        ("C++, not C+", "see plus plus, not C+"),
        ("R&D", "R n D"),
        ("5, 3.5 or 55", "fiver, 3.5 or 55"),
        ("O’Neil", "oh neel"),
        ("МОСКВА, Москвач", "Moskva, Москвач"),
        ("我在重庆住", "我在chong2 qing4 住"),
        ("हिंदी हिंदीभाषी", "Hindi हिंदीभाषी"),
        ("a.b axb", "\\1 $& axb"),
    ],
)
def test_whole_words_are_replaced_once_in_any_script(typed, said):
    listed = Pronunciations(Pronunciation(*entry) for entry in LISTED.items())
    text, applied = listed.apply(typed)
    assert text == said
    assert bool(applied) == (typed != said)
