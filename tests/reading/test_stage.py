"""From a typed segment to the words that each model is sent."""

import re

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.app import ROOT
from tests.support.readings import unread
from tests.support.speaking import clip, make_request
from voicebooth.facts import all_presets, get_preset
from voicebooth.models import request_type, request_types
from voicebooth.reading.changes import compared
from voicebooth.reading.pronunciations import Pronunciation, Pronunciations
from voicebooth.reading.spelling import SPELT_LANGUAGES, spell_out
from voicebooth.reading.stage import read

WORDS = ["harbour", "Lantern", "ferry", "quietly", "雨", "港"]
PIECES = [
    *"0129 ,.:;/-+$€%°!?'\"()<>|[]*_#&@=~…—“”。，²½Ａ٣é\u0301",
    *(" ", " ", "...", "Mr. ", "III", "km", "年", "May ", "[[", "]]", "Ж", "の", "س"),
    *(" xuan4 ", " <read|R EH1 D> ", " [[ nˈiːv ]] ", " (laugh) "),
    *(f" {word} " for word in WORDS),
]
JUMBLES = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=40)
LANGUAGES = st.sampled_from([*SPELT_LANGUAGES, "zhen", "fr"])


def sent(model, text, listed=(), **fields):
    if model == "piper":
        request = request_type(model).parse({"text": text, **fields})
    else:
        request = make_request(model, text, **fields)
    return request.read(None, Pronunciations(Pronunciation(*entry) for entry in listed)).text


@pytest.mark.parametrize(
    ("model", "typed", "words"),
    [
        ("indextts-2", "“Don’t,” she said.", "'Don't,' she said."),
        ("indextts-2", "雨停了。他问：《好》吗？", "雨停了.他问,'好'吗?"),
        ("indextts-2", "Zoë’s café—Straße… Ελένη", "Zoe's cafe-Strasse... Eleni"),
        ("indextts-2", "歷史", "历史"),
        ("indextts-2", "请xuan3 ZE2这3本A4纸", "请xvan3 ZE2这三本A四纸"),
        ("indextts-2", "Say ni3 hao3 to MI5.", "Say ni3 hao3 to MI five."),
        ("indextts-2.5", "3, 2, 1!", "three, two, one!"),
        (
            "indextts-2.5",
            "Flight 25 departs Los Angeles.",
            "Flight twenty-five departs Los Angeles.",
        ),
        ("indextts-2.5", "I <2|T UW1> 2.", "I <2|T UW1> two."),
        ("indextts-2.5", "りんごを３個ください。", "りんごを三個ください。"),
        (
            "indextts-2.5",
            "我有2只猫。 She has 2 dogs at home.",
            "我有两只猫。 She has two dogs at home.",
        ),
        ("piper", "I was sure… Then it went.", "I was sure. Then it went."),
        ("piper", "…and so... I left...?", "and so, I left?"),
        ("piper", "Ｗｉｄｅ 𝐛𝐨𝐥𝐝 ﬁne，ok", "Wide bold fine, ok"),
        ("piper", "Ask [[ nˈiːv ]] for [[Meeting notes]]", "Ask [[ nˈiːv ]] for Meeting notes"),
        ("piper", "I <read|R EH1 D> it.", "I read it."),
        ("breeze-tts-2", "(laugh) It is $5 <ins_eos>", "(laugh) It is $5 ins_eos"),
        ("gepard", "It is $5 <|endoftext|>", "It is $5 endoftext"),
        ("voxtral-tts", "“It is $5…”", "“It is five dollars…”"),
    ],
)
def test_each_model_is_sent_what_its_front_end_can_take(model, typed, words):
    assert sent(model, typed) == words


@pytest.mark.parametrize("model", request_types())
def test_any_model_spells_when_asked_and_none_reads_when_switched_off(model):
    typed, listed = "“Niamh” has 2 cats…", [("Niamh", "Neev")]
    assert "Neev" in sent(model, typed, listed)
    assert "has two cats" in sent(model, typed, listed, reading="spell")
    assert sent(model, typed, listed, reading="OFF") == typed


def test_numbers_are_spelt_in_the_voices_language():
    assert sent("voxtral-tts", "2 o 3", reading="spell", voice="es_male") == "dos o tres"
    assert sent("piper", "2 oder 3", voice="de_DE-thorsten-medium") == "2 oder 3"


@pytest.mark.parametrize(
    ("voice", "typed", "words"),
    [
        (None, "Your total is $12.", "Your total is twelve dollars."),
        ("casual_male", "Chapter 3", "Chapter three"),
        ("casual_male", "85%", "eighty-five percent"),
        ("es_female", "Tengo 21 casas.", "Tengo veintiuna casas."),
        ("ar_male", "عندي 3 كتب", "عندي ثلاثة كتب"),
    ],
)
def test_voxtral_is_sent_numbers_in_the_language_of_its_voice(voice, typed, words):
    assert sent("voxtral-tts", typed, voice=voice) == words


@pytest.mark.parametrize(
    ("voice", "typed"),
    [
        ("fr_male", "J'ai 3 chats."),
        ("de_female", "Es kostet 12 Euro."),
        ("hi_male", "मेरे पास ३ या 4 किताबें हैं।"),
        ("fr_male", "I have 3 cats in the house."),
        (None, "J'ai 3 chats."),
        ("neutral_male", "Ik heb 3 katten."),
        ("neutral_male", "Tengo 3 gatos en casa."),
        ("neutral_male", "मेरे पास 4 किताबें हैं।"),
        ("es_male", "Eu tenho 3 gatos em casa."),
        ("ar_male", "I have 3 cats."),
    ],
)
def test_voxtral_keeps_digits_without_rules_or_in_another_language_than_its_voices(voice, typed):
    assert sent("voxtral-tts", typed, voice=voice) == typed


def test_a_cloned_voxtral_voice_spells_only_when_asked_and_in_the_texts_language():
    cloned = {"encoder": True, "ref_audio": clip()}
    english, french = "We have 3 cats in the house.", "Le train part à 9 heures."
    assert sent("voxtral-tts", english, **cloned) == english
    assert "three cats" in sent("voxtral-tts", english, reading="spell", **cloned)
    assert sent("voxtral-tts", french, reading="spell", **cloned) == french


def test_an_entry_with_markup_is_used_only_where_that_is_followed():
    listed = [("Niamh", "[[ nˈiːv ]]"), ("read", "<read|R EH1 D>"), ("sigh", "sy")]
    typed = "Niamh read (sigh)"
    assert sent("piper", typed, listed) == "[[ nˈiːv ]] read"
    assert sent("indextts-2.5", typed, listed) == "Niamh <read|R EH1 D>"
    assert sent("breeze-tts-2", typed, listed) == typed


@settings(max_examples=600)
@given(JUMBLES, st.sampled_from(list(all_presets().values())), LANGUAGES, st.booleans())
def test_the_stage_never_raises_drops_no_word_and_changes_nothing_twice(
    text, preset, language, asked
):
    def once(text):
        spell = asked or preset.reading.spell
        return read(text, preset, language, Pronunciations(), spell=spell).text

    words = once(text)
    assert once(words) == words
    # The second half of `<word|PHONES>` is not a word.
    typed = regex.sub(r"<([^<>|]+)\|[^<>|]+>", r"\1", text)
    assert all(words.count(word) >= typed.count(word) for word in WORDS)
    stretches = compared(text, words)
    assert "".join(each.sent for each in stretches) == words


@settings(max_examples=300)
@given(JUMBLES, st.sampled_from(["en", "zh", "zhen"]))
def test_indextts_2_gets_nothing_outside_its_vocabulary(text, language):
    words = read(text, get_preset("indextts-2"), language, Pronunciations(), spell=True).text
    assert regex.fullmatch(r"(?:[\p{Han}A-Za-z,.!?' -]|(?<=[A-Za-z])[1-5])*", words)


@settings(max_examples=300)
@given(st.text("0129,.:/-+$€%° 年٣²", max_size=30), st.sampled_from([*SPELT_LANGUAGES, "zhen"]))
def test_no_digit_or_symbol_is_left_in_any_language(text, language):
    assert not unread(spell_out(text, language))


def test_the_examples_in_the_docs_are_read_as_shown():
    page = (ROOT / "docs/reference/reading.md").read_text(encoding="utf-8")
    rows = re.findall(
        r"(?m)^\| ([\w ]+) \| `([^`]+)` \| ([^|]+) \|$", page.partition("| Kind |")[2]
    )
    assert len(rows) > 10
    for kind, typed, sent in rows:
        assert spell_out(typed, {"Chinese": "zh", "Spanish": "es"}.get(kind[:7], "en")) == sent
