"""The report on a published MUSHRA study (Stahl, Windtner and Sontacchi 2024, CC BY 4.0)."""

import json

import pytest

from voicebooth.cli.main import main

MEANS = {
    "Reference": (99.07, 0.84),
    "AudioDec": (66.71, 12.95),
    "Proposed 5.51": (60.44, 8.25),
    "Proposed 1.38": (54.28, 7.04),
    "Proposed 5.51 16kHz": (48.64, 9.05),
    "Proposed 1.38 16kHz": (47.30, 7.86),
    "Lyra 6": (45.55, 9.29),
    "Lyra 3": (29.64, 6.17),
    "Anchor": (19.42, 8.51),
}


@pytest.fixture
def printed(shared_data, capsys):
    def report(*flags):
        path = shared_data / "ratings" / "codec-mushra.csv"
        with pytest.raises(SystemExit, match="0"):
            main(["listening", "report", "--ratings", str(path), "--method", "mushra", *flags])
        return capsys.readouterr().out

    return report


def test_every_figure_matches(printed):
    report = json.loads(printed("--json"))

    assert [dropped["listener"] for dropped in report["dropped_listeners"]] == ["6", "17"]
    assert report["listeners"] == 19
    assert {system["n"] for system in report["systems"]} == {152}
    found = {s["name"]: (round(s["mean"], 2), round(s["half_width"], 2)) for s in report["systems"]}
    assert found == MEANS
    assert len(report["pairs"]) == 21
    assert sum(pair["p_holm"] < 0.05 for pair in report["pairs"]) == 10
    for pair in report["pairs"]:
        gap = MEANS[pair["a"]][0] - MEANS[pair["b"]][0]
        assert pair["difference"] == pytest.approx(gap, abs=0.011)


def test_the_terminal_shows_the_verdict_the_figures_and_who_was_dropped(printed):
    text = printed()

    assert "AudioDec scored highest, with no clear difference from Proposed 5.51," in text
    assert "66.71 ± 12.95" in text
    assert "Screened out: 17, who scored the hidden reference under 90 on 2 of 8 items." in text
