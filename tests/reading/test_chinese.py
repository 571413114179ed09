import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opencc import OpenCC

from tests.support.readings import is_read_as, public_cases, readings, unread
from tests.support.values.zh import same_value, values
from voicebooth.reading.number_rules.chinese import spell


def cases_by_kind():
    """The model-labelled cases beside this file, under their headings."""
    text = Path(__file__).with_name("chinese_cases.txt").read_text(encoding="utf-8")
    kinds = [kind.splitlines() for kind in re.split("(?m)^# ", text)[1:]]
    return {title: dict(line.split(" => ") for line in lines) for title, *lines in kinds}


CASES = cases_by_kind()
JUMBLE = st.lists(
    st.sampled_from(
        [
            *"0129,.:/-~+*=<>^_#&@$¥%°'() 年月日点个第以到型度²½①Ⅳ㎡℃→٣xXIVm",
            *("00", "2024", "110", "9" * 20, "km", "pm", "com", "www.", "拨打", "比分", "歼"),
        ]
    )
    | st.characters(),
    max_size=14,
).map("".join)


@pytest.mark.parametrize("kind", CASES)
def test_numbers_are_spelt_as_people_say_them(kind):
    assert {text: spell(text).strip() for text in CASES[kind]} == CASES[kind]


def test_traditional_characters_give_the_same_readings():
    traditional, simplified = OpenCC("s2t").convert, OpenCC("t2s").convert
    texts = [text for cases in CASES.values() for text in cases]
    heard = [simplified(spell(traditional(text))) for text in texts]
    assert heard == [simplified(spell(text)) for text in texts]


@pytest.mark.parametrize(
    "text",
    [
        "“雨停了，”她说——我们走吧……",
        "X射线、V型发动机、维生素C、XXL码和DIY。",
        "我是I人，爱听mix，也爱说I love you。",
        "约翰·史密斯读《三体》（第二部）。",
    ],
)
def test_prose_is_left_as_typed(text):
    assert spell(text) == text


def test_the_outside_readings_are_right(shared_data):
    rows = readings(shared_data, "zh")
    assert rows
    assert [text for _, text, pattern in rows if not is_read_as(spell(text), pattern)] == []


def test_public_cases_are_read_whole_and_with_the_right_values(shared_data):
    cases = [(text, spell(text), theirs) for text, theirs in public_cases(shared_data, "zh")]
    assert cases
    assert [case for case in cases if unread(case[1]) or not same_value(*case)] == []


@pytest.mark.parametrize(
    ("written", "theirs", "right", "wrong"),
    [
        ("250个", "两百五十个", "二百五十个", "二百零五个"),
        ("3/7", "七分之三", "七分之三", "三分之七"),
        ("-8", "负八", "零下八", "八"),
        ("4-6", "四到六", "四至六", "四负六"),
        ("7.5%", "百分之七点五", "百分之七点五零", "七点五"),
        ("¥8.25", "八点二五元", "八元二角五分", "八十二点五元"),
        ("9:00", "九点", "九点零分", "九点十分"),
        ("6:30", "六点三十分", "六点半", "六点三"),
        ("3.5万", "三点五万", "三万五", "三点五"),
        ("95588", "九五五八八", "九五五，八八", "九五五八"),
        ("2031-04-09", "二零三一年四月九日", "二〇三一年四月九号", "二零三一年九月四日"),
    ],
)
def test_the_check_of_values_allows_other_words_but_not_other_values(written, theirs, right, wrong):
    assert same_value(written, right, [theirs])
    assert not same_value(written, wrong, [theirs])


@given(st.integers(-(10**12), 10**12), st.sampled_from(["{}", "{:,}"]))
def test_any_amount_keeps_its_value(number, form):
    assert values(spell(f"共{form.format(number)}元")) == [number]


@settings(max_examples=300)
@given(JUMBLE)
def test_any_jumble_is_read_whole_and_only_once(text):
    spoken = spell(text)
    assert not unread(spoken)
    assert spell(spoken) == spoken


@given(st.lists(JUMBLE, max_size=4))
def test_no_word_is_dropped(pieces):
    spoken = spell("熊猫 panda 熊猫".join(pieces))
    assert spoken.count("熊猫 panda 熊猫") == max(len(pieces) - 1, 0)


def test_a_number_too_long_to_name_is_read_digit_by_digit():
    assert spell("7" * 5000) == "七" * 5000
