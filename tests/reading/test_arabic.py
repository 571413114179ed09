import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.readings import unread
from voicebooth.reading.number_rules.arabic import spell

CASES = {
    "٣ كتب": "ثلاثة كتب",
    "و5 سيارات": "وخمس سيارات",
    "11 طالبة": "إحدى عشرة طالبة",
    "21 سنة": "إحدى وعشرون سنة",
    "200": "مئتان",
    "2000": "ألفان",
    "101000": "مائة ألف وألف",
    "103000": "مائة وثلاثة آلاف",
    "٣٫١٤": "ثلاثة فاصلة أربعة عشر",
    "3,5": "ثلاثة فاصلة خمسة",
    "٢٥٪": "خمسة وعشرون بالمئة",
    "$5": "خمسة دولارات",
    "2 ر.س": "ريالان",
    "الساعة 3:15 م": "الساعة الثالثة وخمس عشرة دقيقة مساءً",
    "2024-03-01": "الأول من مارس ألفان وأربعة وعشرون",
    "٠٥٠١٢٣٤٥٦٧": "صفر خمسة صفر واحد اثنان ثلاثة أربعة خمسة ستة سبعة",
    "10-15 كم": "عشرة إلى خمسة عشر كيلومتر",
    "-5°C": "سالب خمس درجات مئوية",
    "1/2": "نصف",
    "2+2=4": "اثنان زائد اثنان يساوي أربعة",
}
PROSE = "مرحباً بالعالم، كيف حالك اليوم؟"
PIECES = [*"0129,.:/-+$%°^ ½²٣٫٪م", "9" * 30, "000", " كم"]


@pytest.mark.parametrize(("text", "spoken"), CASES.items())
def test_text_is_spelt_as_people_say_it(text, spoken):
    assert spell(text) == spoken


def test_ordinary_prose_is_left_as_typed():
    assert spell(PROSE) == PROSE


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES) | st.characters()).map("".join))
def test_any_jumble_is_read_whole_and_only_once(text):
    spoken = spell(text)
    assert unread(spoken) == []
    assert spell(spoken) == spoken


def test_a_number_too_long_to_name_is_read_digit_by_digit():
    assert spell("7" * 5000).count(spell("7")) == 5000
