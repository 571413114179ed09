"""Text as it comes from a PDF, a web page, a chat or another speech tool."""

import json
import re

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.takes import make
from voicebooth.core.errors import InvalidInput
from voicebooth.core.people import OWNER
from voicebooth.facts import all_presets
from voicebooth.reading.pronunciations import Pronunciations
from voicebooth.reading.stage import read
from voicebooth.studio.order import Order
from voicebooth.studio.script.preparing import as_heard, prepared
from voicebooth.studio.script.reading import read_script
from voicebooth.studio.takes.export import export_captions

BREEZE, INDEX = "breeze-tts-2", "indextts-2.5"
SETTINGS = {BREEZE: {"instructions": "Calm."}, INDEX: {"voice": "piper-lj"}}
SETTINGS["indextts-2"] = SETTINGS[INDEX]


@pytest.fixture
def shown(studio):
    """What is sent, with each change of voice and each pause but a sentence's, and the warnings."""

    def shown(text, model="gepard", **more):
        order = Order(model=model, text=text, settings=SETTINGS.get(model, {}) | more)
        preview = studio.preview(OWNER, order)
        words = [
            f"{each.voice}: " * bool(each.voice)
            + each.sent
            + f" |{each.pause_after_ms}|" * (each.pause_after_ms not in (0, 120, 250))
            for each in preview.segments
        ]
        return " ".join(words), " ".join(preview.warnings)

    return shown


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("A diffi-\r\ncult col-\nor, a pho-\nto", "A difficult color, a photo"),
        ("A self-\nmade e-\nmail of COVID-\n19", "A self-made e-mail of COVID-19"),
        ("An Anglo-\nSaxon son-in-\nlaw", "An Anglo-Saxon son-in-law"),
        (
            "A long-\nterm in-\nformation-rich GOVERN-\nMENT",
            "A long-term information-rich GOVERNMENT",
        ),
        ("The US² put it³ so.", "The US put it so."),
        ("<p>Hi.</p><script>go()</script><li>One</li><li>Two</li>", "Hi. |700| One |700| Two"),
        ("| Name | Age |\n|-|-|\n| <b>Ann</b><br>Lee | 7 |", "Name, Age |700| Ann Lee, 7"),
        ("<p>One,<br>two.<hr>Three.</p>", "One, two. |700| Three."),
        ("<div>Hi there.</div><div>Bye.</div>", "Hi there. |700| Bye."),
        ("<h1>Title</h1><ul><li>One<li>Two</ul>", "Title |700| One |700| Two"),
        ("Un<b>real</b> <a href='/x'>links</a> <strong>too</strong>", "Unreal links too"),
        ("<tr><th>Name</th><th>Age</th></tr>", "Name Age"),
        ("<p>It is 10<sup>3</sup> or the <Iron Key>.</p>", "It is 10^3 or the <Iron Key>."),
        ("Both pre-\nand post-war", "Both pre- and post-war"),
        ("A won\xad\nder\ufffeful day", "A wonderful day"),
        ("It grew.¹ In 1990,² NASA³ saw it¹ twice⁴,⁵.", "It grew. In 1990, NASA saw it twice."),
        ("Curie[2] won,[1, 4] and Bohr lost[5].[a]", "Curie won, and Bohr lost."),
        ("It is old[citation needed].", "It is old."),
        ("A &amp; B &#8212; &#x27;C&#39;&nbsp;D", "A & B — 'C' D"),
        ("Nice ;) and thanks :-D I <3 it <3", "Nice and thanks I it"),
        ("Fine [Chuckles softly], so<gasp>then (sighs).", "Fine, so then."),
        ("One.\n\n[laughs]\n\nTwo.", "One. |700| Two."),
        (
            "It ended.\nWhat we did next\nWe went home.",
            "It ended. |700| What we did next |700| We went home.",
        ),
    ],
)
async def test_what_nobody_would_read_out_is_left_out(shown, typed, sent):
    assert shown(typed)[0] == sent


@pytest.mark.parametrize(
    "typed",
    [
        "Use items[3], a[0] and grid[1][2]; see [3] for [0, 1] and [sic].",
        "It is 5 km², x², 2ab², 10³, (a+b)², sin²x, E=mc² and 3 miles².",
        "He left (in a hurry) and (laughing matter aside) came back - at last.",
        "So base² + height² = side², by a chi² test.",
        "Press [edit] for Data[0], Matrix[2] and children <3 Years old.",
        "R&D; Q&A and &notes; stay.",
        "If x <3 then go, as children <3 years do (see: this).",
        "Take the <Iron Key> to the <break room> now.",
        "I went down to the station that morning, where I met my friend\n"
        "John and all of his many children,\nwho waved.",
        "We wrote to\nMr\nSmith.",
    ],
)
async def test_ordinary_brackets_dashes_powers_and_lines_stay(shown, typed):
    assert shown(typed) == (typed.replace("\n", " "), "")


def test_tags_that_are_talked_about_or_may_be_a_servers_own_are_no_html():
    typed = "A <div> holds a <span>, and is <strong>not</strong> a <p>."
    assert prepared(typed)[0] == typed


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ('A<break/>b <break strength="strong"/>c<break strength="none"/>d', "A |500| b |750| c d"),
        ("A <break time=“1.5s”/> b <break time='2s'> c", "A |1500| b |2000| c"),
        (
            "<speak>\n<p><s>One</s>\n<s>Two!</s></p><p>Th\n\nree</p></speak>",
            "One. Two! |700| Th ree",
        ),
        ('<?xml version="1.0"?><speak><!-- no -->A &lt; b &amp;amp; c</speak>', "A < b &amp; c"),
        ('<sub alias="Doctor Lee">Dr L</sub>, the <Iron Key>', "Doctor Lee, the <Iron Key>"),
        ('<say-as interpret-as="spell-out">a5m</say-as>', "A, 5, M"),
        ('<say-as interpret-as="telephone">(0) 1-2</say-as>', "0, 1, 2"),
        ('<say-as interpret-as="ordinal">3</say-as> time', "third time"),
        ('<say-as interpret-as="cardinal">1900</say-as>', "one thousand nine hundred"),
        ('<say-as interpret-as="date" format="dmy">3/4/2027</say-as>', "2027-04-03"),
    ],
)
async def test_ssml_is_followed(shown, typed, sent):
    assert shown(typed) == (sent, "")


async def test_ssml_has_the_voices_and_phonemes_that_a_model_can_and_names_the_rest(shown):
    john = "en_US-john-medium"
    sent, warning = shown(
        f'<speak>Un<emphasis>real</emphasis> <voice name="{john}">I '
        '<voice name="Jenny">say</voice> '
        '<phoneme alphabet="ipa" ph="nˈiːv">Niamh</phoneme></voice> <x:y a="b">too</x:y></speak>',
        "piper",
    )
    assert sent == f"Unreal {john}: I say [[ nˈiːv ]] too"
    assert warning.endswith("spoken: <emphasis>, the voice “Jenny”, <x:y>.")
    arpabet = '<phoneme alphabet="cmu-arpabet" ph="R EH1 D">read</phoneme>'
    assert [shown(arpabet, model)[0] for model in (INDEX, "piper")] == ["<read|R EH1 D>", "read"]
    with pytest.raises(InvalidInput, match="over 50 tags open"):
        shown("<speak>" * 51 + "Deep.")


async def test_an_event_means_the_same_to_every_model(shown):
    typed = "So funny [laughter] <sigh> （咳嗽） and so on (gasps)."
    assert shown(typed, BREEZE)[0] == "So funny (laugh) (sigh) (cough) and so on."
    assert "cannot perform (gasps)" in shown(typed, BREEZE)[1]
    assert shown("太好笑了(laugh)我们走吧。", BREEZE) == ("太好笑了[笑]我们走吧。", "")
    for model in all_presets().keys() - {BREEZE}:
        sent, warning = shown(typed, model)
        assert (sent, "cannot perform [laughter], <sigh>" in warning) == (
            "So funny and so on.",
            True,
        )
    assert shown("So (laugh) on.", reading="off") == ("So (laugh) on.", "")


@pytest.mark.parametrize("model", ["piper", "indextts-2", INDEX])
async def test_a_language_that_the_voice_lacks_is_named_and_keeps_its_numbers(shown, model):
    sent, warning = shown(
        "Sie hat 1.200 Katzen und ist sehr froh.\n\nNur 3.\n\nWe have 4 of them.", model
    )
    assert re.search(r"hat eintausendzweihundert Katzen.* Nur drei\..* have four of", sent)
    assert re.search(r"German, which .* does not speak. For German, use Voxtral", warning)
    assert (
        "French" in shown("It is so. " * 200 + "\n\nIl y a 25 personnes dans la salle.", model)[1]
    )
    for english in (
        "The café in Los Angeles sold 25 crème brûlée.",
        "Cirque du Soleil costs 25.",
    ):
        sent, warning = shown(english, model)
        assert ("twenty-five" in sent, warning) == (True, "")


async def test_a_foreign_time_is_two_numbers_and_no_decimal_loses_its_point(shown):
    assert "dix trente" in shown("Il est 10:30 et nous sommes dans la salle.", "piper")[0].replace(
        ":", ""
    )
    for english in ("Sauté 2 onions, 10 minutes.", "Déjà vu, part 2, episode 5."):
        assert " two" in shown(english, "piper")[0]
    sent, warning = shown('<say-as interpret-as="digits">-1.5</say-as>')
    assert (sent, "<say-as> digits" in warning) == ("-1.5", True)


async def test_every_outside_case_is_right(shown, shared_data):
    cases = [case["text"] for case in json.loads((shared_data / "text/pasted.json").read_bytes())]
    # For each: a model, what it is sent, and what is warned of.
    right = [
        ("piper", r"an important decision about the well-known", ""),
        ("voxtral-tts", r"an emotional day", ""),
        ("piper", r"doubled that year\. See the note below", "2 footnote marks"),
        ("piper", r"thirty-two\. It carries eight lanes\.$", "citation marks"),
        ("gepard", r'^Tom & Jerry said "hi"', ""),
        (BREEZE, r"^Wait for it \|800\| now go", ""),
        ("piper", r"is A, B, one, two\. Do not share it\. Ask Doctor Lee\.$", "<emphasis>"),
        (BREEZE, r"funny \(laugh\) but I am tired \(sigh\)", ""),
        (INDEX, r"^Well that was", "cannot perform (laugh)"),
        ("piper", r"Then \[\[ ʃɪvˈɔːn \]\] came", ""),
        ("piper", r"Introduction \|700\| A short history of tea \|700\| Tea", ""),
        (INDEX, r"^Great job see you soon$", "2 emoticons"),
        (INDEX, r"a vingt-cinq personnes", "French"),
        (INDEX, r"一九零零一，二零一六标准", ""),
    ]
    for typed, (model, words, warned) in zip(cases, right, strict=True):
        sent, warning = shown(typed, model)
        assert re.search(words, sent), sent
        assert warned in warning if warned else not warning


async def test_captions_and_scores_have_the_words_without_the_markup(studio):
    typed = (
        "<speak>Tom &amp; [Niamh](/nˈiːv/) <emphasis>laughed</emphasis> [laughs].[1]"
        '<break time="1s"/>The end :)</speak>'
    )
    take = await make(studio, BREEZE, typed, **SETTINGS[BREEZE])
    assert export_captions(take, "srt").split("\n")[2::4] == ["Tom & Niamh laughed.", "The end"]
    assert as_heard(typed) == "Tom & Niamh laughed. The end"


WORDS = ["note", "harbour", "doubled", "Lantern", "ferry", "minted", "quietly", "Amber", "sector"]
BETWEEN = [
    *" ,.:;/-+$€%°!?'\"()<>|[]*_#&@=~…—“”¹²½\n",
    *(" ", " ", " 5", "12 ", " 3.5", " km ", "[3]", "&amp;", " :) ", "[laughs]", "<break/>"),
]
# A double mark inside a word is Markdown's, and a hyphen at a line's end a broken word.
GAPS = st.lists(st.sampled_from(BETWEEN), min_size=1, max_size=3).map("".join)
GAPS = GAPS.filter(lambda gap: not re.search(r"- *\n|[*_~=]{2}|\[\[|\]\]", gap))


@settings(max_examples=500)
@given(
    st.lists(st.tuples(st.sampled_from(WORDS), GAPS), min_size=2, max_size=6),
    st.sampled_from([(one, code) for one in all_presets().values() for code in one.languages]),
)
def test_no_rule_splits_or_joins_a_word_that_it_does_not_replace(pairs, voice):
    preset, language = voice
    typed = "".join(word + gap for word, gap in pairs)
    segments = read_script(typed, preset, languages=("en",)).segments()
    sent = " ".join(
        read(s.text, preset, language, Pronunciations(), spell=True).text for s in segments
    )
    found = iter(regex.findall(r"\p{Latin}+", sent.lower()))
    assert all(word.lower() in found for word, _ in pairs), sent
