import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engines.reading.spelling import spell_out

ENGLISH = {
    "It costs $1,250.75 and arrives on 3 May 2027.": (
        "It costs one thousand two hundred and fifty dollars and seventy-five cents and arrives "
        "on the third of May twenty twenty-seven."
    ),
    "$1, $0.05, £4.5 and €3m": (
        "one dollar, five cents, four pounds and fifty pence and three million euros"
    ),
    "on May 3rd, 1999": "on May third, nineteen ninety-nine",
    "by 2027-05-03": "by the third of May twenty twenty-seven",
    "25/12/2026": "the twenty-fifth of December twenty twenty-six",
    "03/04/2027": "three, four, twenty twenty-seven",
    "at 9.30 a.m. on Monday": "at nine thirty A M on Monday",
    "at 5 p.m. Then home.": "at five P M. Then home.",
    "at 14:05 or 7:00": "at fourteen oh five or seven o'clock",
    "the 21st floor": "the twenty-first floor",
    "3.14 and .5": "three point one four and point five",
    "call 555-123-4567": "call five five five, one two three, four five six seven",
    "the 1990s": "the nineteen nineties",
    "-5°C, 1 km and 50%": "minus five degrees Celsius, one kilometer and fifty percent",
    "pages 3-4": "pages three to four",
    "3/4 of an MP3": "three quarters of an MP three",
    "agent 007": "agent zero zero seven",
    "COVID-19": "COVID-nineteen",
    "Say <2|T UW1> 2 times.": "Say <2|T UW1> two times.",
}
CHINESE = {
    "价格是¥1,250.75。": "价格是一千二百五十点七五元。",
    "2027年5月3日下午3:30到": "二零二七年五月三日下午三点三十分到",
    "电话13812345678": "电话幺三八幺二三四五六七八",
    "第2名有2个，占50%": "第二名有两个，占百分之五十",
    "要等3-5天": "要等三到五天",
    "一共１２元": "一共十二元",
    "请xuan3 ZE2这3本": "请xuan3 ZE2这三本",
}
SPANISH = {
    "Cuesta 1.250,75 €": "Cuesta mil doscientos cincuenta euros con setenta y cinco",
    "el 3/5/2027 a las 9:30": "el tres de mayo de dos mil veintisiete a las nueve y treinta",
    "la 3.ª vez, el 21%": "la tercera vez, el veintiuno por ciento",
    "3,5 kilos por $21": "tres coma cinco kilos por veintiún dólares",
}


@pytest.mark.parametrize(("text", "spoken"), [*ENGLISH.items(), *CHINESE.items()])
def test_numbers_are_spelt_as_people_say_them(text, spoken):
    assert spell_out(text) == spoken


@pytest.mark.parametrize(("text", "spoken"), SPANISH.items())
def test_spanish_numbers_are_spelt_in_spanish(text, spoken):
    assert spell_out(text, "es") == spoken


def test_text_without_digits_or_in_another_language_is_left_as_typed():
    assert spell_out("Dr. Okafor & Co. cost $.") == "Dr. Okafor & Co. cost $."
    assert spell_out("りんごを3つください。") == "りんごを3つください。"


@settings(max_examples=500, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"0129,.:/-+$€¥%° ", "9" * 40, "00", "th", " May ", "pm", "年", "º", "٣"])
    ).map("".join),
    st.sampled_from(["en", "es", "zh"]),
)
def test_any_jumble_of_numbers_comes_out_without_digits(text, language):
    assert not re.search("[0-9]", spell_out(text, language))


@pytest.mark.parametrize("language", ["en", "es", "zh"])
def test_a_number_too_long_to_name_is_read_digit_by_digit(language):
    seven = spell_out("7", language)
    assert spell_out("7" * 5000, language).count(seven) == 5000
