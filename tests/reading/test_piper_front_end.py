"""What Piper's own phonemiser makes of the words that we send it."""

import pytest
from piper import PiperVoice
from piper.config import PiperConfig

from voicebooth.models import request_type

CONFIG = {
    "num_symbols": 1,
    "num_speakers": 1,
    "audio": {"sample_rate": 22_050},
    "espeak": {"voice": "en-us"},
    "phoneme_id_map": {},
}


def sentences(text, **fields):
    voice = PiperVoice(session=None, config=PiperConfig.from_dict(CONFIG))
    return list(map("".join, voice.phonemize(request_type("piper")(text=text, **fields).sent.text)))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("We met Mr. Hale.", "We met Mister Hale."),
        ("I was sure… Then it went.", "I was sure. Then it went."),
        ("He said “go...” and left.", "He said go, and left."),
        ("Stop here.Then go.", "Stop here. Then go."),
        ("Read Part III.", "Read Part three."),
        ("It costs $12.50.", "It costs twelve dollars and fifty cents."),
        ("See [[Meeting notes]].", "See Meeting notes."),
    ],
)
def test_it_says_what_was_meant_and_would_not_without_us(typed, meant):
    assert sentences(typed) == sentences(meant, reading="off") != sentences(typed, reading="off")


def test_phonemes_reach_it_as_they_are():
    assert " nˈiːv " in sentences("Ask [[ nˈiːv ]] now.")[0]
