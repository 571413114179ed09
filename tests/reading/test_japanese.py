import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.readings import unread
from voicebooth.reading.number_rules.japanese import spell

CASES = {
    "りんごを3つと、みかんを１つ。": "りんごを三つと、みかんを一つ。",
    "2人で20日に": "二人で二十日に",
    "11000円と10,000,000円": "一万一千円と一千万円",
    "1万2000人": "一万二千人",
    "3.14と0.5": "三点一四と零点五",
    "¥1,250（税込10%）": "千二百五十円（税込十パーセント）",
    "$5万": "五万ドル",
    "2024/03/05の9:05": "二千二十四年三月五日の九時五分",
    "03月05日の0:30": "三月五日の零時三十分",
    "10:00〜18:30": "十時から十八時三十分",
    "12/25(水)": "十二月二十五日(水)",
    "全体の1/3": "全体の三分の一",
    "03-1234-5678": "ゼロ三の一二三四の五六七八",
    "〒100-0001": "郵便番号一ゼロゼロのゼロゼロゼロ一",
    "-5℃〜3℃": "マイナス五度から三度",
    "60km/hと時速60km/h": "時速六十キロメートルと時速六十キロメートル",
    "50㎡": "五十平方メートル",
    "3-1で勝った": "三対一で勝った",
    "2×3=6": "二かける三イコール六",
    "すご〜い★": "すごーい",
}
PROSE = "「今日は晴れです。」と、コーヒー・カップを置いた。"
PIECES = [*"0129,.:/-+$¥%℃〜^ ½²①万時の", "9" * 30, "000", "km"]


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
