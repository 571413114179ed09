"""Delivery and the control check, on actors from RAVDESS (see the outside data's README)."""

import json
import shutil

import pytest

from tests.support.app import run_command

pytestmark = [pytest.mark.transcribe, pytest.mark.timeout(900)]

# Less the first neutral reading, each with its 95% interval: pitch, then brightness.
PUBLISHED = {
    "angry": ((12.3, 3.0), (4.2, 1.0)),
    "happy": ((9.1, 3.0), (2.4, 1.7)),
    "sad": ((0.8, 2.1), (-2.2, 1.5)),
    "again": ((-0.6, 1.6), (-0.8, 0.9)),
}
PLAN = """
control: [happy, sad, angry]
systems: [{name: actors, folder: actors}, {name: neutral, folder: neutral}]
"""


def test_the_actors_respond_and_their_neutral_readings_do_not(shared_data, tmp_path):
    for system in ("actors", "neutral"):
        (tmp_path / system).mkdir()
        for reading in ("", *PUBLISHED):
            acted = system == "actors" and reading not in ("", "again")
            source = f"{reading}-1" if acted else "neutral-2" if reading else "neutral-1"
            for clip in (shared_data / "speech/emotions" / source).iterdir():
                name = "--".join(filter(None, (clip.stem, reading)))
                shutil.copy(clip, tmp_path / system / f"{name}.flac")
    (tmp_path / "plan.yaml").write_text(PLAN)
    flags = ("--skip=likeness,quality", "--baseline=actors", "--json")
    done = run_command(
        tmp_path / "data", "evaluate", "plan.yaml", "-o", "out", *flags, cwd=tmp_path
    )

    assert done.returncode == 3, done.stderr
    assert "neutral no longer responds to “angry”" in done.stderr
    summary = json.loads(done.stdout)
    found = {(each["system"], each["reading"]): each for each in summary["control"]}
    for reading, published in PUBLISHED.items():
        for trait, (mean, half_width) in zip(("pitch", "brightness"), published, strict=True):
            shift = found["actors", reading]["shifts"][trait]
            print(reading, trait, shift)
            assert shift["mean"] == pytest.approx(mean, abs=half_width)
    assert [found["actors", name]["outcome"] for name in ("happy", "angry")] == ["responds"] * 2
    assert {found["neutral", name]["outcome"] for name in PUBLISHED} == {"no_response"}
    assert summary["lines"] == 12
    assert all(pair["worse"] is None for pair in summary["pairs"])
