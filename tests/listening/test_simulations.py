"""The intervals and p values keep their promises on simulated ratings."""

from itertools import combinations

import numpy as np
import pytest

from tests.listening import simulated
from voicebooth.listening.methods import Method
from voicebooth.listening.reports import statistics
from voicebooth.listening.reports.analysis import analyse
from voicebooth.listening.reports.statistics import Sample

RUNS = 800
DESIGNS = {
    "cmos full": (Method.CMOS, 2, 10, 20, 20),
    "cmos sparse": (Method.CMOS, 3, 15, 20, 16),
    "mos full": (Method.MOS, 2, 10, 20, 40),
    "mos sparse": (Method.MOS, 3, 15, 20, 20),
    "mushra full": (Method.MUSHRA, 2, 10, 12, 12),
    "mushra sparse": (Method.MUSHRA, 3, 16, 20, 8),
}


def estimates(method, rows, given):
    """System 0's mean, and the difference in every pair."""

    def of(system, rival=None):
        if method is not Method.CMOS:
            chosen, signed = rows[:, 2] == system, given
        else:
            chosen = (rows[:, 2:] == system).any(1)
            chosen &= True if rival is None else (rows[:, 2:] == rival).any(1)
            signed = np.where(rows[:, 3] == system, given, -given)
        return Sample(rows[chosen, 0], rows[chosen, 1], signed[chosen])

    pairs = combinations(range(rows[:, 2:].max() + 1), 2)
    if method is Method.CMOS:
        return statistics.mean(of(0)), [statistics.mean(of(a, b)) for a, b in pairs]
    return statistics.mean(of(0)), [statistics.difference(of(a), of(b)) for a, b in pairs]


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[] if name == "mos full" else pytest.mark.sweep) for name in DESIGNS],
)
def test_intervals_hold_the_truth_and_identical_systems_are_rarely_called_different(name):
    method = DESIGNS[name][0]
    rows = simulated.layout(*DESIGNS[name])
    truth = simulated.SCALES[method][0]
    means_held, differences_held, called_different = [], [], []
    for given in simulated.scores(method, rows, np.random.default_rng(1), RUNS):
        mean, pairs = estimates(method, rows, given)
        means_held.append(abs(mean.value - truth) <= mean.half_width)
        differences_held += [abs(pair.value) <= pair.half_width for pair in pairs]
        called_different.append(min(statistics.holm([pair.p for pair in pairs])) < 0.05)
    shares = [np.mean(found) for found in (means_held, differences_held, called_different)]
    print(name, "means held {:.1%}, differences held {:.1%}, different {:.1%}".format(*shares))
    assert 0.93 <= shares[0] <= 0.99
    assert 0.93 <= shares[1] <= 0.99
    assert shares[2] <= 0.06


@pytest.mark.parametrize("name", DESIGNS)
def test_the_report_gives_the_figures_that_were_simulated(name):
    method = DESIGNS[name][0]
    rows = simulated.layout(*DESIGNS[name])
    given = simulated.scores(method, rows, np.random.default_rng(2))[0]
    mean, pairs = estimates(method, rows, given)

    report = analyse(simulated.as_ratings(method, rows, given), "Simulated")

    first = next(system for system in report.systems if system.name == "0")
    assert (first.mean, first.half_width) == pytest.approx((mean.value, mean.half_width))
    reported = sorted(report.pairs, key=lambda pair: sorted([pair.a, pair.b]))
    assert [p.half_width for p in reported] == pytest.approx([p.half_width for p in pairs])
    assert [p.p_holm for p in reported] == pytest.approx(statistics.holm([p.p for p in pairs]))


def test_the_simulated_effects_are_strong_enough_to_break_the_usual_interval():
    rows = simulated.layout(*DESIGNS["mos full"])
    given = simulated.scores(Method.MOS, rows, np.random.default_rng(1), RUNS)[:, rows[:, 2] == 0]
    usual = 1.97 * given.std(1, ddof=1) / np.sqrt(given.shape[1])
    assert np.mean(abs(given.mean(1) - 3) <= usual) < 0.65
