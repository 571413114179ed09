"""With no true effect in simulated ratings, the whole report rarely finds one."""

import numpy as np
import pytest
from scipy.stats import binom

from tests.listening import simulated
from voicebooth.listening.methods import ALPHA, Method
from voicebooth.listening.reports.analysis import analyse

QUICK, LONG = 80, 600
# Sentences for each emotion, whether they are the same ones, listeners, and trials for each.
EMOTION_DESIGNS = {
    "full": ([10] * 4, True, 10, 80),
    "unbalanced, sparse": ([20, 12, 10], True, 12, 40),
    "one emotion a sentence": ([5] * 4, False, 10, 40),
    "team": ([10] * 4, True, 4, 80),
}
# The method, systems, listeners, sentences, and trials for each.
TEAM_DESIGNS = {
    "cmos": (Method.CMOS, 2, 4, 20, 20),
    "cmos, smallest": (Method.CMOS, 2, 2, 10, 10),
    "mos, sparse": (Method.MOS, 3, 4, 20, 25),
    "mushra": (Method.MUSHRA, 3, 3, 12, 12),
}


def runs_of(designs, quick):
    long = [pytest.param(name, LONG, marks=pytest.mark.sweep) for name in designs]
    return pytest.mark.parametrize(("name", "runs"), [(quick, QUICK), *long])


def require_rare(name, **alarms):
    """No more than a true rate of 5% gives in 99 sets of runs out of 100."""
    print(name, {kind: f"{np.mean(found):.1%}" for kind, found in alarms.items()})
    for found in alarms.values():
        assert sum(found) <= binom.ppf(0.99, len(found), ALPHA)


def differs(figures):
    assert "too_few" not in {pair.outcome for pair in figures.pairs}
    return any(pair.outcome == "different" for pair in figures.pairs)


def emotion_reports(name, runs, clarities):
    counts, shared, listeners, trials = EMOTION_DESIGNS[name]
    lines, rng = simulated.emotion_lines(counts, shared), np.random.default_rng(1)
    # A team's verdict is on those very people, so their tastes are a true effect.
    tastes = np.zeros((listeners, 2)) if name == "team" else None
    for seed in range(runs):
        rows = simulated.layout(Method.EMOTION, 2, listeners, len(lines), trials, seed)
        report = analyse(simulated.named_emotions(lines, rows, rng, clarities, tastes), "Simulated")
        assert bool(report.team) == (name == "team")
        yield report.shown


@pytest.mark.timeout(1800)
@runs_of(EMOTION_DESIGNS, "unbalanced, sparse")
def test_answers_that_ignore_the_emotion_are_rarely_told_from_chance(name, runs):
    whole, single = [], []
    for figures in emotion_reports(name, runs, [0, 0]):
        assert figures.recognition[0].outcome != "too_few"
        told = [found for found in figures.recognition if found.outcome in ("above", "below")]
        whole.append(any(not found.emotion for found in told))
        single.append(any(found.emotion for found in told))
    require_rare(name, system=whole, emotion=single)


@pytest.mark.timeout(1800)
@runs_of(EMOTION_DESIGNS, "one emotion a sentence")
def test_systems_whose_emotions_are_equally_clear_are_rarely_called_different(name, runs):
    require_rare(name, pair=[*map(differs, emotion_reports(name, runs, [2, 2]))])


def team_reports(name, runs, cancel):
    method, rng = TEAM_DESIGNS[name][0], np.random.default_rng(1)
    for seed in range(runs):
        rows = simulated.layout(*TEAM_DESIGNS[name], seed)
        given = simulated.scores(method, rows, rng, tastes_cancel=cancel)[0]
        yield analyse(simulated.as_ratings(method, rows, given), "Simulated")


@pytest.mark.timeout(1800)
@runs_of(TEAM_DESIGNS, "cmos")
def test_a_team_with_no_preference_between_them_is_rarely_given_one(name, runs):
    require_rare(name, pair=[differs(report.team) for report in team_reports(name, runs, True)])


@runs_of(["cmos"], "cmos")
def test_a_teams_verdict_is_not_passed_off_as_everybodys(name, runs):
    """Four people often do share a taste that listeners in general lack."""
    reports = [*team_reports(name, runs, False)]
    share = np.mean([differs(report.team) for report in reports])
    print(f"{name}, teams drawn from an indifferent public: {share:.1%}")
    assert share > 2 * ALPHA
    assert {report.pairs[0].outcome for report in reports} == {"too_few"}
    assert all(report.verdict.startswith("For these 4 listeners alone: ") for report in reports)
