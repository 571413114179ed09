import subprocess
import sys

import pytest

from tests.support.app import ROOT
from voicebooth.facts import languages
from voicebooth.reading.language import DETECTED, Languages, detect_language

ENGLISH = "The ferry leaves at sunset, so we still have time for a walk along the harbour."
MORE_ENGLISH = "Nobody knew where the captain had gone, although everyone thought they might guess."
SPANISH = "El último ferri sale al atardecer, así que todavía podemos pasear por el puerto."


@pytest.mark.parametrize("code", [*DETECTED, "zhen"])
def test_each_languages_sample_is_recognised(code):
    assert detect_language(languages()[code].sample) == code


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("El tren sale del segundo anden a las nueve.", "es"),
        ("Buenos dias", "es"),
        ("No quiero ir.", "es"),
        ("Son las 8:30", "es"),
        ("Visitamos New York con John Smith en 2019.", "es"),
        ("Flight 25 departs Los Angeles soon.", "en"),
        ("We flew to Los Angeles to see El Niño with José.", "en"),
        ("No.", "en"),
        ("Error 404", "en"),
        ("Order a jalapeño pizza tonight, please, Mario.", "en"),
        ("我们用 Python 写代码。", "zhen"),
        ("请做出你的xuan3 ze2。", "zh"),
        ("限速80km/h。", "zh"),
        ("他在银<行|HANG2>里。", "zh"),
        ("The Arabic for peace is سلام, he said.", "en"),
        ("東京駅は右です。", "ja"),
        ("12345", "en"),
    ],
)
def test_language_is_told_by_the_whole_text_not_by_one_word(text, language):
    assert detect_language(text) == language


@pytest.mark.parametrize(
    "segments",
    [
        {"85%": "zh", "本月完成率如下。": "zh", "80 km/h": "zh", "OK": "zh"},
        {ENGLISH: "en", "3, 2, 1!": "en", "雨停了。": "zh", "12": "zh", "Then we left.": "en"},
        {SPANISH: "es", "No.": "es", "Total: 25": "es", "Final score 3": "es"},
        {
            f"{ENGLISH} {MORE_ENGLISH}": "en",
            "Las Vegas, Los Angeles": "en",
            SPANISH: "es",
            "21": "es",
        },
        {"The sign above the old door said 雨 and nothing else.": "zhen", "12": "en"},
        {"東京駅": "ja", "ここで少し待ってください。": "ja", "2027年": "ja", ENGLISH: "en"},
    ],
)
def test_a_segment_leaves_its_neighbours_language_only_on_strong_evidence(segments):
    detected = Languages("\n\n".join(segments))
    assert {segment: detected.of(segment) for segment in segments} == segments


def test_only_a_language_that_the_model_has_is_chosen():
    assert Languages(SPANISH, ("en", "zh")).main == "en"
    assert Languages("東京です。", ("en", "zh")).main == "zh"


def test_the_detector_is_loaded_only_for_a_model_that_needs_its_answer():
    program = """
import sys
from voicebooth.models import request_type, request_types
from tests.support.speaking import make_request
for model, fields in [
    *((model, {}) for model in ("breeze-tts-2", "indextts-2", "gepard")),
    ("voxtral-tts", {"voice": "fr_male"}),
    ("indextts-2.5", {"lang": "es"}),
]:
    make_request(model, "Tengo 2 gatos.", **fields).body()
make_request("voxtral-tts", "There is nothing here to spell.").body()
request_type("piper")(text="Two or 3.").sent
print("lingua" in sys.modules)
make_request("indextts-2.5", "We have 2 cats in the house.").body()
print("lingua" in sys.modules)
"""
    run = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert run.stdout.split() == ["False", "True"], run.stderr
