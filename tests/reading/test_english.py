import re
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.readings import is_read_as, public_cases, readings, unread
from tests.support.values.en import same_value, values
from voicebooth.reading.number_rules.english import spell

AMOUNTS = {
    "the 21st floor": "the twenty-first floor",
    "3.14 and .5": "three point one four and point five",
    "agent 007": "agent zero zero seven",
    "25 000, 1,00,000, 1.000.000": "twenty-five thousand, one hundred thousand, one million",
    "100 200 300": "one hundred two hundred three hundred",
    "1,2,3": "one, two, three",
    "In 1984 workers struck.": "In nineteen eighty-four workers struck.",
    "1984 workers struck.": "one thousand nine hundred and eighty-four workers struck.",
    "1.5M users, 2bn people": "one point five million users, two billion people",
    "a population of 5m": "a population of five million",
    "-0.5, −7 and +3": "minus zero point five, minus seven and plus three",
    "① ٣ Ⅷ ２": "one three eight two",
}
DATES = {
    "on May 3rd, 1999": "on May third, nineteen ninety-nine",
    "by 2027-05-03": "by the third of May twenty twenty-seven",
    "25/12/2026": "the twenty-fifth of December twenty twenty-six",
    "03/04/2027": "three, four, twenty twenty-seven",
    "Tue, Mar. 5, 2024": "Tuesday, March fifth, twenty twenty-four",
    "3-5 March": "the third to the fifth of March",
    "due 12/25": "due December twenty-fifth",
    "All 5 may go.": "All five may go.",
    "In March 20 people came.": "In March twenty people came.",
    "the 1990s, the '80s, her 30s": "the nineteen nineties, the eighties, her thirties",
    "1939–45": "nineteen thirty-nine to forty-five",
    "in 44 B.C. he died": "in forty-four B C he died",
}
TIMES = {
    "at 9.30 a.m. on Monday": "at nine thirty A-M on Monday",
    "at 5 p.m. Then home.": "at five P M. Then home.",
    "at 10 p.m. Monday": "at ten P M Monday",
    "at 14:05 or 7:00": "at fourteen oh five or seven o'clock",
    "9-5pm EST, GMT+2": "nine to five P M E S T, GMT plus two",
    "in 2:01:09": "in two hours one minute and nine seconds",
    "1h30m": "one hour and thirty minutes",
    "a timeout of 30s": "a timeout of thirty seconds",
    "2024-03-15T10:30:00Z": "the fifteenth of March twenty twenty-four at ten thirty U T C",
}
MONEY = {
    "It costs $1,250.75 and arrives on 3 May 2027.": (
        "It costs one thousand two hundred and fifty dollars and seventy-five cents and arrives "
        "on the third of May twenty twenty-seven."
    ),
    "$1, $0.05, £4.5 and €3m": (
        "one dollar, five cents, four pounds and fifty pence and three million euros"
    ),
    "$5k-$10k": "five thousand to ten thousand dollars",
    "$2 to $3 million": "two to three million dollars",
    "a $5 T-shirt": "a five dollar T-shirt",
    "-$20/mo": "minus twenty dollars per month",
    "€45,50 or 60 EUR": "forty-five euros and fifty cents or sixty euros",
    "$5 CAD, 99p, 50¢": "five Canadian dollars, ninety-nine pence, fifty cents",
}
MEASURES = {
    "-5°C, 1 km and 50%": "minus five degrees Celsius, one kilometer and fifty percent",
    "a 5 km run": "a five kilometer run",
    "9.81 m/s²": "nine point eight one meters per second squared",
    "5 µg/kg/day": "five micrograms per kilogram per day",
    "50 m² or 3 cu ft": "fifty square meters or three cubic feet",
    "100 Mb/s, 1 GB": "one hundred megabits per second, one gigabyte",
    "He is 6'2\" tall.": "He is six feet two inches tall.",
    'He said "I am 25" and left.': 'He said "I am twenty-five" and left.',
    "5 in a row": "five in a row",
    "1 lb. of beef": "one pound of beef",
    "1-1/2 lbs, ½ tsp, ¾ cup": "one and a half pounds, half a teaspoon, three quarters of a cup",
    "40°26'N": "forty degrees twenty-six minutes north",
}
MATHS = {
    "pages 3-4": "pages three to four",
    "3/4 of an MP3": "three quarters of an MP three",
    "10 - 3 = 7": "ten minus three equals seven",
    "In 2020 - 15 died.": "In twenty twenty - fifteen died.",
    "5*3*2": "five times three times two",
    "6 / 2 = 3 < 4": "six divided by two equals three is less than four",
    "3×10⁸ m/s": "three times ten to the power of eight meters per second",
    "1e-5": "one times ten to the power of minus five",
    "πr²": "pi r squared",
    "1920x1080 at 16:9": "nineteen twenty by ten eighty at sixteen to nine",
    "a 1:10 ratio": "a one to ten ratio",
    "won 3-1 with 4-3-3": "won three to one with four-three-three",
    "24/7, 8/10, 120/80": "twenty-four seven, eight out of ten, one hundred and twenty over eighty",
    "Psalm 23:4": "Psalm twenty-three, verse four",
}
CODES = {
    "call 555-123-4567": "call five five five, one two three, four five six seven",
    "555-0134 or 500-1000": "five five five, zero one three four or five hundred to one thousand",
    "Dial 911, PIN 4821.": "Dial nine one one, PIN four eight two one.",
    "COVID-19 and B-52s": "COVID-nineteen and B-fifty-twos",
    "Seat 12A is on the A320.": "Seat twelve A-is on the A-three twenty.",
    "v2.10.1 or Python 3.11": "version two point ten point one or Python three point eleven",
    "10.0.0.255:80": "ten dot zero dot zero dot two five five colon eighty",
    "350 W. 42nd St., Apt. 4B": "three fifty West forty-second Street, Apartment four B",
    "Austin, TX 78701": "Austin, Texas seven eight seven zero one",
    "jo.b+x@site.co.uk.": "jo dot B plus X at site dot co dot U K.",
    "See www.site.org/my_page.": "See W W W dot site dot org slash my underscore page.",
    "C:\\Temp\\notes.txt": "C colon backslash Temp backslash notes dot T X T",
}
ROMAN = {
    "Part I and Act IV": "Part one and Act four",
    "World War I was long.": "World War one was long.",
    "Super Bowl LVIII": "Super Bowl fifty-eight",
    "Pope John Paul II and Henry V": "Pope John Paul the Second and Henry the Fifth",
    "Elizabeth I's reign": "Elizabeth the First's reign",
    "type I diabetes": "type one diabetes",
    "an IV drip": "an I V drip",
    "the XIX century": "the nineteenth century",
    "(i) this, (iv) that, MCMXCIV": "(one) this, (four) that, nineteen ninety-four",
}
ABBREVIATIONS = {
    "Mr. and Mrs. Hale met Dr. Lee.": "Mister and Missus Hale met Doctor Lee.",
    "St. Mary's is on Elm St. It is old.": "Saint Mary's is on Elm Street. It is old.",
    "J. K. Rowling met John F. Kennedy.": "J K Rowling met John F Kennedy.",
    "The U.S. Army left the U.K. It rained.": "The U S Army left the U K. It rained.",
    "Pens, etc. are fine, e.g. these.": "Pens, et cetera are fine, for example these.",
    "Acme Inc. lost Roe v. Wade, etc.": "Acme Incorporated lost Roe versus Wade, et cetera.",
    "See vol. 2, pp. 4-5, No. 7.": "See volume two, pages four to five, Number seven.",
    "He said no. 5 people left.": "He said no. five people left.",
}
SYMBOLS = {
    "C++, C# and R&D": "C plus plus, C sharp and R and D",
    "tea and/or milk w/o sugar": "tea and or milk without sugar",
    "**Note:** bring water 🎉!": "Note: bring water!",
    "the <Iron Key>": "the Iron Key",
    "§ 5, © Acme™": "section five, copyright Acme trademark",
    "@maria #blessed": "at maria hashtag blessed",
    "~5 km": "about five kilometers",
}
CASES = AMOUNTS | DATES | TIMES | MONEY | MEASURES | MATHS | CODES | ROMAN | ABBREVIATIONS | SYMBOLS
PROSE = (
    "I told Henry I would mix the part I like.",
    "MIX a CD for the MD in DC, size XL.",
    "Plan B. Vitamin C. Oranges help. So do I. Mary too.",
    "“Don’t,” she said — and left  (quietly)…",
    "Henry Víctor sat in the sun. May we march? No. Fine.",
    "Malcolm X read Appendix C.",
)
PIECES = sorted({piece for text in CASES for piece in re.findall(r"\d+|[A-Za-z]+|.", text)})
JUMBLES = st.lists(st.sampled_from([*PIECES, *" ,.:/-019\n" * 12, "9" * 40]), max_size=12)


@pytest.mark.parametrize(("text", "spoken"), CASES.items())
def test_text_is_spelt_as_people_say_it(text, spoken):
    assert spell(text) == spoken


@pytest.mark.parametrize("text", PROSE)
def test_ordinary_prose_is_left_as_typed(text):
    assert spell(text) == text


def test_every_outside_reading_is_right(shared_data):
    rows = readings(shared_data, "en")
    assert rows
    assert [spell(text) for _, text, wanted in rows if not is_read_as(spell(text), wanted)] == []


def test_no_public_case_is_left_unread_or_given_a_wrong_value(shared_data):
    cases = [(text, spell(text), theirs) for text, theirs in public_cases(shared_data, "en")]
    assert cases
    assert [case for case in cases if unread(case[1]) or not same_value(*case)] == []


@pytest.mark.parametrize(
    ("written", "theirs", "right", "wrong"),
    [
        ("1932", "nineteen thirty two", "one thousand nine hundred thirty-two", "nineteen thirty"),
        ("-7", "minus seven", "negative seven", "seven"),
        ("3.05", "three point zero five", "three point oh five", "three point five"),
        ("$7.20", "seven dollars twenty cents", "seven point two dollars", "seven hundred twenty"),
        ("£9", "nine pounds", "nine British pounds", "nine dollars"),
        ("$4m", "four million dollars", "four million U S dollars", "four dollars"),
        ("6-9 kg", "six to nine kilograms", "six through nine kilos", "six minus nine kilograms"),
        ("3/8", "three eighths", "three over eight", "eight thirds"),
        ("Oct 4", "october fourth", "the fourth of October", "April tenth"),
        ("7:00", "seven o'clock", "seven hundred", "seventy"),
    ],
)
def test_the_check_of_values_allows_other_wordings_only(written, theirs, right, wrong):
    assert same_value(written, right, [theirs])
    assert not same_value(written, wrong, [theirs])


@given(st.integers(-(10**15), 10**15), st.sampled_from(["{:,}", "{:,} kg", "${:,}.25", "{:,}.5%"]))
def test_any_amount_keeps_its_value(amount, form):
    text = form.format(amount).replace("$-", "-$")
    meant = Decimal(re.sub(r"[^-\d.]", "", text))
    assert values(spell(text)) == [meant]


@settings(max_examples=400)
@given(JUMBLES.map("".join) | st.text(max_size=20))
def test_any_text_comes_out_in_words_that_need_no_more_spelling(text):
    spoken = spell(text)
    assert unread(spoken) == []
    assert spell(spoken) == spoken


@given(st.lists(JUMBLES.map("".join), min_size=2, max_size=4))
def test_no_word_between_jumbles_is_dropped(jumbles):
    assert spell(" harbour ".join(jumbles)).count("harbour") == len(jumbles) - 1


def test_every_numeral_and_symbol_of_unicode_is_read_or_removed():
    assert unread(spell(" ".join(unread("".join(map(chr, range(0x20000))))))) == []


def test_a_number_too_long_to_name_is_read_digit_by_digit():
    assert spell("7" * 5000).split() == ["seven"] * 5000
