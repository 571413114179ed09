"""The statistics of an evaluation, on made-up scores."""

import numpy as np
import pytest
from scipy import stats

from voicebooth.listening.plans.items import sentence_set
from voicebooth.listening.scores.comparing import sheet_of, verdict_on
from voicebooth.listening.scores.result import ScoredClip, Summary
from voicebooth.listening.scores.worker import language_of
from voicebooth.studio.checks.words import word_error_rate


def sheet(**systems):
    """Each system is {score: a value for each line}. None is a line that failed."""
    clips = [
        ScoredClip(system=name, item=str(line), error="Failed.")
        if None in values
        else ScoredClip(system=name, item=str(line), values=dict(zip(scores, values, strict=True)))
        for name, scores in systems.items()
        for line, values in enumerate(zip(*scores.values(), strict=True))
    ]
    found = sheet_of(clips, list(systems), {"wer": "w", "likeness": "l", "quality": "q"})
    return Summary(**dict(found), title="", verdict=verdict_on(found), notes=[])


def test_intervals_and_pairs_are_students_t_over_the_lines_and_corrected_together():
    rng = np.random.default_rng(0)
    hard = rng.uniform(0, 0.5, 12)
    old = {"wer": hard, "quality": 4 - hard}
    new = {"wer": hard + rng.normal(0.05, 0.01, 12), "quality": 4 - hard + rng.normal(0, 0.1, 12)}

    found = sheet(old=old, new=new)

    mean = found.systems[0].scores["wer"]
    low, high = stats.ttest_1samp(hard, 0).confidence_interval()
    assert (mean.mean - mean.half_width, mean.mean + mean.half_width) == pytest.approx((low, high))
    wer, quality = found.pairs
    assert wer.p_holm == pytest.approx(2 * stats.ttest_rel(old["wer"], new["wer"]).pvalue)
    assert (wer.worse, quality.worse, quality.outcome) == ("new", None, "unclear")
    assert (found.worse_than("OLD"), found.worse_than("new")) == ([wer], [])
    assert found.verdict[0] == "Word errors: new is clearly worse than old."
    assert (found.systems[0].scores["likeness"].mean, [*found.scorers]) == (
        None,
        ["wer", "quality"],
    )


def test_no_fault_in_a_few_lines_does_not_prove_that_there_are_none():
    faults = sheet(a={"faults": [0] * 10}).systems[0].scores["faults"]
    assert (faults.mean, faults.half_width) == (0, pytest.approx(0.278, abs=0.001))


def test_a_system_gains_nothing_by_failing_on_the_hard_lines():
    found = sheet(
        steady={"quality": [4, 4, 4, 4, 1]},
        shy={"quality": [4, 4, 4, 4, None]},
        down={"quality": [None] * 5},
    )
    means = [(system.scores["quality"].mean, system.failed) for system in found.systems]
    assert (found.lines, means) == (4, [(4, 0), (4, 1), (None, 5)])


@pytest.mark.parametrize(
    ("lines", "step", "outcome"), [(3, 1, "too_few"), (9, 0.001, "unclear"), (9, 0.1, "different")]
)
def test_a_verdict_takes_a_few_lines_and_more_than_a_rounding_error(lines, step, outcome):
    [pair] = sheet(a={"quality": [4] * lines}, b={"quality": [4 - step] * lines}).pairs
    assert pair.outcome == outcome


@pytest.mark.parametrize(
    ("text", "heard", "rate"),
    [
        ("今天天气很好。", "今天天氣很好", 0),
        ("今天天气很好。", "今天天气不好", 1 / 6),
        ("きょうは晴れです。", "きょうは晴れでした", 2 / 8),
    ],
)
def test_chinese_and_japanese_are_counted_by_character(text, heard, rate):
    assert word_error_rate(text, heard) == pytest.approx(rate)


@pytest.mark.parametrize(
    ("line", "languages"),
    [
        ("The bus was late again, so we walked to the market.", {"en"}),
        # By its letters alone, this is Dutch.
        ("If it rains, we will eat indoors.", {"en", None}),
        ("Je ne sais pas où il est allé ce matin.", {"fr", None}),
        ("今天天气很好。", {"zh"}),
        ("きょうは晴れです。", {"ja"}),
    ],
)
def test_whisper_is_never_told_a_language_that_a_line_is_not_in(line, languages):
    english = " ".join(item.text for item in sentence_set("everyday"))
    assert language_of(line, english) in languages
