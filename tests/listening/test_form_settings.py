import json
from pathlib import Path

import pytest

from voicebooth.core.errors import InvalidInput
from voicebooth.listening.plans.plan import Plan
from voicebooth.listening.plans.plan_input import parse_form_as


def settings_from(lines):
    typed = {"name": "Typed", "model": "piper", "settings": {"voice": "a"}, "setting_lines": lines}
    form = {"sentences": "Hello.", "systems": [typed, {"name": "Plain", "model": "piper"}]}
    body = json.dumps({"title": "T"} | form).encode()
    return parse_form_as(Plan, body, Path).systems[0].settings


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("", {}),
        ("\n speed = 1.2 \r\n\nlang: en", {"speed": "1.2", "lang": "en"}),
        ("instructions: Slow = good", {"instructions": "Slow = good"}),
        ("instructions=[sighs] Say: no", {"instructions": "[sighs] Say: no"}),
        ("Speed=2\ntopP=0.5", {"speed": "2", "topP": "0.5"}),
        ("emo_vector=[0.8, 0]", {"emo_vector": [0.8, 0]}),
        ("speed=1\nspeed=\nvoice=b", {"speed": "", "voice": "b"}),
    ],
)
def test_the_lines_of_a_systems_box_become_its_settings(lines, expected):
    assert settings_from(lines) == {"voice": "a"} | expected


def test_a_line_that_is_no_setting_is_refused_with_its_system():
    with pytest.raises(InvalidInput, match=r"“Typed” takes one name=value a line, and entry 2"):
        settings_from("speed=1\nfaster")
