import random

import numpy as np
import onnxruntime
import pytest
import regex

from tests.studio.sounds import (
    SPEAKERS,
    example,
    joined,
    level_db,
    load,
    scaled,
    stretch,
    with_noise,
)
from voicebooth.core.audio import Audio
from voicebooth.models import request_type
from voicebooth.runtime.piper import PiperEngine
from voicebooth.studio.checks import check_reading, check_segment
from voicebooth.studio.checks.words import word_error_rate


def kinds(audio, text, cut_off=False, **options):
    return [finding.kind for finding in check_segment(audio, text, cut_off=cut_off, **options)]


def faded(audio):
    progress = np.linspace(0, 1, len(audio.samples))
    return scaled(audio, 10 ** (np.interp(progress, [0.4, 1], [0, -36]) / 20))


FAULTS = {
    "ran_on": lambda audio: joined(audio, audio, audio),
    "silent": lambda audio: with_noise(joined(audio.duration_s), -70),
    "silent midway": lambda audio: joined(stretch(audio, 0, 2), 4, stretch(audio, 2, 99)),
    "silent_tail": lambda audio: joined(audio, 3),
    "silent_tail with hiss": lambda audio: with_noise(joined(audio, 20), level_db(audio) - 28),
    "clipped": lambda audio: scaled(audio, 3 / abs(audio.samples).max()),
    "faded": faded,
    "cut_off early": lambda audio: stretch(audio, 0.3, 0.8),
}


@pytest.fixture(params=[*SPEAKERS, "piper-lj", "piper-john", "piper-cori"])
def spoken(request):
    if request.param not in SPEAKERS:
        return example(request.param)
    folder = request.getfixturevalue("shared_data") / "speech"
    return load(folder / f"{request.param}.flac"), SPEAKERS[request.param]


def test_no_check_fires_on_good_speech(spoken):
    assert kinds(*spoken) == []


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_fires_its_own_check_and_no_other(spoken, fault):
    audio, text = spoken
    assert kinds(FAULTS[fault](audio), text) == [fault.split()[0]]


def test_reaching_the_cap_is_a_cut_off():
    assert kinds(*example(), cut_off=True) == ["cut_off"]


def test_no_audio_at_all_is_silent():
    assert kinds(Audio.silence(0, 22050), "Hello.") == ["silent"]


def test_without_a_text_everything_but_the_length_is_checked():
    audio, _ = example()
    found = {fault: kinds(FAULTS[fault](audio), "") for fault in ("ran_on", "clipped", "faded")}
    assert found == {"ran_on": [], "clipped": ["clipped"], "faded": ["faded"]}


def test_speech_that_was_asked_to_be_slow_has_not_run_on():
    audio, text = example()
    slow = Audio(audio.samples, audio.rate_hz // 3)
    assert (kinds(slow, text), kinds(slow, text, pace=1 / 3)) == (["ran_on"], [])


def varied_sentences(count):
    short = ["Yes.", "No!", "Oh?", "Hmm.", "A.", "Shh...", "OK", "Chapter 12", "Thanks.", "Six."]
    odd = [
        *("It costs $1,250.75.", "Call 555-0142.", "The FBI, the BBC and NASA.", "1999", "50%"),
        *("Write to ann@example.org.", "The key is 9f86d081.", "Well (laugh) no. (sigh)"),
        *("Wait... what?! No; never.", "One. Two. Three. Four.", "x = y + 2", "“Go,” she said."),
        *("See www.example.com/a-b.", "She sells sixth-sense thistles.", "WHY ARE YOU SHOUTING?"),
    ]
    who = ["I", "The old keeper", "Dr. Okafor", "Nobody", "Her youngest sister", "We", "A thief"]
    did = ["found", "never saw", "whispered about", "photographed", "lost", "paid for", "fixed"]
    what = ["it", "six fresh fish", "the lighthouse", "42 maps", "an umbrella", "those myths"]
    how = ["", "", " at dusk", ", of course", " on 3 May", " — twice", ", and then it rained"]
    choose = random.Random(4).choice
    sentences = dict.fromkeys(short + odd)
    while len(sentences) < count:
        sentences[f"{choose(who)} {choose(did)} {choose(what)}{choose(how)}{choose('..?!')}"] = None
    return list(sentences)


@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("first", "last"), [(0, 30), pytest.param(30, 200, marks=pytest.mark.sweep)]
)
async def test_no_check_fires_on_varied_piper_sentences(first, last):
    # Piper draws its noise from this seed. Now and then a draw does make a lone word run on.
    onnxruntime.set_seed(4)
    engine, fired = PiperEngine(), {}
    for index, text in enumerate(varied_sentences(last)[first:], first):
        voice = ("en_US-ljspeech-medium", "en_US-john-medium")[index % 2]
        request = request_type("piper")(
            text=text, voice=voice, speed=(1, 1, 1.5, 1, 2, 1, 0.7)[index % 7]
        )
        chunks = [event async for event in engine.speak(request) if isinstance(event, Audio)]
        audio = Audio(np.concatenate([chunk.samples for chunk in chunks]), chunks[0].rate_hz)
        if findings := check_segment(audio, text, cut_off=False, pace=request.pace):
            fired[text] = findings
    await engine.close()
    assert fired == {}


@pytest.mark.parametrize(
    ("text", "heard"),
    [
        ("“It’s late,” said Dr. Okafor.", "its late said doctor okafor"),
        ("One hundred and five came on May third.", "105 came on May 3rd."),
        ("It costs $4.50, up 5%.", "It costs four dollars fifty cents, up five per cent."),
        ("The grey lighthouse by the harbour.", "The gray light house by the harbor."),
        ("It came on 23 May.", "It came on twenty-three May."),
        ("Well (sigh) no.", "Well, sigh, no."),
        ("I will <read|R EH1 D> it. (laugh)", "I will read it."),
        ("我有两本书，共12元。", "我有2本书 共十二元"),
    ],
)
def test_case_punctuation_and_spelling_are_no_misreading(text, heard):
    assert (word_error_rate(text, heard), check_reading(text, heard)) == (0, [])


@pytest.mark.parametrize(
    ("text", "heard", "shown", "rate"),
    [
        (
            "Pay the red man now.",
            "Pay the bread van now.",
            "“red man” was heard as “bread van”",
            0.4,
        ),
        ("It costs $15.", "It costs $50.", "“fifteen” was heard as “fifty”", 0.25),
        (
            "go on " * 16 + "until the very end",
            "go on " * 16,
            "“until the very end” is miss",
            1 / 9,
        ),
        ("Hello.", "Hello 9217935377.", "was added", 15),
        ("Hello.", "Hello there, friend.", "“there friend” was added", 2),
        ("Hello there.", "", "“hello there” is missing", 1),
        ("今天天气很好", "今天天气不错", "“很好” was heard as “不错”", 1 / 3),
    ],
)
def test_a_misreading_names_the_differing_words(text, heard, shown, rate):
    (finding,) = check_reading(text, heard)
    assert finding.kind == "misread"
    assert shown in finding.message
    assert word_error_rate(text, heard) == pytest.approx(rate)


@pytest.mark.parametrize(
    ("word", "heard_as", "misread"),
    [
        ("affair", "fair", False),
        ("the", "a", False),
        ("judges", "lawyers", True),
        ("delicate", "", True),
        ("is", "is not", True),
    ],
)
def test_one_word_counts_unless_it_is_small_or_sounds_alike(word, heard_as, misread):
    text = SPEAKERS["p232"]
    heard = text.replace(f" {word}", f" {heard_as}", 1)
    assert word_error_rate(text, heard) > 0
    assert bool(check_reading(text, heard)) == misread


@pytest.mark.parametrize(
    ("words", "digits"),
    [
        ("Il a acheté vingt-cinq pommes au marché.", "Il a acheté 25 pommes au marché."),
        ("Je dois deux euros et vingt et une fleurs.", "Je dois 2 € et 21 fleurs."),
        ("Le premier mai, mille deux cent six personnes.", "Le 1er mai, 1 206 personnes."),
        ("À quatorze heures trente, trois virgule cinq pour cent.", "À 14h30, 3,5 %."),
        ("Am dritten Mai kamen hundertfünfunddreißig Gäste.", "Am 3. Mai kamen 135 Gäste."),
        ("Es war neunzehnhundertvierundachtzig.", "Es war 1984."),
        ("Ho letto milleduecento pagine in tre sere.", "Ho letto 1.200 pagine in 3 sere."),
        ("Comprei duas casas e dezesseis carros.", "Comprei 2 casas e 16 carros."),
        ("Er waren tweeëntwintig mensen.", "Er waren 22 mensen."),
        ("У меня сорок пять книг.", "У меня 45 книг."),
        ("मेरे पास पच्चीस किताबें और पाँच कलम हैं।", "मेरे पास 25 किताबें और ५ कलम हैं।"),
        ("दो लाख तीन हज़ार एक सौ नौ लोग आए।", "2,03,109 लोग आए।"),
    ],
)
def test_digits_match_their_words_in_the_language_of_the_line(words, digits):
    assert word_error_rate(words, digits) == word_error_rate(digits, words) == 0
    wrong = regex.sub(r"\d+", lambda number: str(int(number[0]) + 1), digits)
    assert check_reading(words, wrong)
