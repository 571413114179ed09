import dataclasses
import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from tests.listening import simulated
from voicebooth.listening.methods import PAIRED, SINGLE, Method
from voicebooth.listening.reports import statistics
from voicebooth.listening.reports.analysis import analyse
from voicebooth.listening.reports.ratings import Ratings
from voicebooth.listening.reports.report_html import render_html
from voicebooth.listening.reports.screening import screen
from voicebooth.listening.reports.statistics import Sample


def mushra(changes, anchor="anchor70", listeners=8, items=20):
    """Everyone scores the reference 100 and the anchor 40, but for `changes`."""
    rows = [
        (f"L{listener}", f"s{item}", name, changes.get((listener, item, name), score))
        for listener in range(listeners)
        for item in range(items)
        for name, score in (("REFERENCE", 100), (anchor, 40), ("x", 70))
    ]
    return Ratings(Method.MUSHRA, pd.DataFrame(rows, columns=SINGLE))


def test_missing_the_reference_on_more_than_15_percent_drops_a_listener():
    changes = {(0, item, "REFERENCE"): 89 for item in range(4)}
    changes |= {(1, item, "REFERENCE"): 0 for item in range(3)}
    changes |= {(2, item, "REFERENCE"): 90 for item in range(20)}
    assert screen(mushra(changes)) == {
        "L0": "scored the hidden reference under 90 on 4 of 20 items"
    }


@pytest.mark.parametrize(
    ("anchor", "dropped"),
    [("anchor70", ["L0"]), ("Anchor 7 kHz", ["L0"]), ("anchor35", []), ("Anchor", [])],
)
def test_only_the_7_khz_anchor_screens(anchor, dropped):
    assert list(screen(mushra({(0, item, anchor): 91 for item in range(4)}, anchor))) == dropped


@pytest.mark.parametrize(("fooled", "dropped"), [(2, ["L0", "L1"]), (3, [])])
def test_items_that_fool_more_than_a_quarter_of_listeners_are_skipped(fooled, dropped):
    changes = {(who, item, "anchor70"): 95 for who in range(fooled) for item in range(4)}
    assert list(screen(mushra(changes))) == dropped


def test_a_test_in_which_everyone_is_dropped_still_has_a_report():
    report = analyse(mushra({(0, 0, "REFERENCE"): 5}, listeners=1, items=1), "t")
    assert report.verdict.startswith("No verdict")
    assert "scored the hidden reference under 90" in render_html(report)


def test_an_unpaired_difference_follows_the_written_rule():
    rows = simulated.layout(Method.MOS, 2, 9, 12, 12)
    given = simulated.scores(Method.MOS, rows, np.random.default_rng(3))[0]
    is_a = rows[:, 2] == 0
    a, b = given[is_a], given[~is_a]
    influence = np.where(is_a, (given - a.mean()) / len(a), (b.mean() - given) / len(b))

    def variance(*keys):
        sums = pd.Series(influence).groupby(list(keys)).sum()
        return (sums**2).sum() * len(sums) / (len(sums) - 1) * (len(given) - 1) / (len(given) - 2)

    vl, vs, v0 = variance(rows[:, 0]), variance(rows[:, 1]), variance(rows[:, 0], rows[:, 1])
    found = statistics.difference(*(Sample(*rows[m, :2].T, given[m]) for m in (is_a, ~is_a)))
    assert found.value == pytest.approx(a.mean() - b.mean())
    assert found.half_width == pytest.approx(
        stats.t.ppf(0.975, 8) * max(vl + vs - v0, vl, vs, v0) ** 0.5
    )


def test_holm_agrees_with_statsmodels():
    p_values = [0.04, 0.001, 0.5, 0.012, 0.012, 0.9, 0.013]
    expected = list(multipletests(p_values, method="holm")[1])
    assert statistics.holm([None, *p_values]) == pytest.approx([None, *expected])


@pytest.mark.parametrize(("method", "lead"), [("cmos", 1.2), ("mos", 1.0), ("mushra", 25)])
def test_a_real_lead_is_found_and_put_in_words(method, lead):
    report = analyse(simulated.ratings(Method(method), [0, lead, 0], listeners=20), "t")
    assert report.verdict == "1 was rated clearly above every other system."
    assert [pair.difference for pair in report.pairs[:2]] == pytest.approx([lead] * 2, rel=0.5)


def test_in_cmos_a_positive_score_favours_system_b():
    rows = [("a", "1", "x", "y", 2), ("b", "2", "y", "x", -3)]
    (pair,) = analyse(Ratings(Method.CMOS, pd.DataFrame(rows, columns=PAIRED)), "t").pairs
    assert (pair.a, pair.b, pair.difference) == ("y", "x", 2.5)


def test_identical_systems_are_never_called_the_same():
    report = analyse(simulated.ratings(Method.MOS, [0, 0]), "t")
    assert report.verdict.startswith("No clear difference between")
    assert "the same" not in render_html(report)


@pytest.mark.parametrize(
    ("listeners", "items", "opening"),
    [
        (5, 10, "1 was rated clearly above 0."),
        (4, 20, "For these 4 listeners alone: 1 was rated clearly above 0."),
        (2, 10, "For these 2 listeners alone: 1 was"),
        (20, 9, "No verdict"),
        (1, 20, "No verdict"),
        (1, 1, "No verdict"),
    ],
)
def test_a_verdict_takes_10_sentences_and_speaks_for_others_from_5_listeners(
    listeners, items, opening
):
    report = analyse(simulated.ratings(Method.MUSHRA, [-30, 30], listeners, items), "t")
    assert report.verdict.startswith(opening)
    assert report.pairs[0].outcome == ("different" if listeners == 5 else "too_few")
    assert "NaN" not in json.dumps(report.model_dump())


def test_a_teams_figures_are_students_t_on_each_sentences_mean():
    ratings = simulated.ratings(Method.MOS, [0, 0.5], listeners=3)
    means = ratings.frame.pivot_table("score", "item", "system")
    report = analyse(ratings, "t")
    (pair,) = report.team.pairs
    expected = stats.ttest_rel(means[pair.a], means[pair.b])
    assert pair.difference == pytest.approx((means[pair.a] - means[pair.b]).mean())
    assert pair.p_holm == pytest.approx(expected.pvalue, rel=0.05)
    assert f"± {pair.half_width:.2f}" in render_html(report)


def test_a_lenient_member_of_a_team_does_not_favour_the_system_that_they_heard_most():
    rows = [
        (who, str(item), system, score)
        for who, score, most in (("kind", 5, "x"), ("harsh", 1, "y"))
        for item in range(20)
        for system in "xy"
        if system == most or item < 2
    ]
    report = analyse(Ratings(Method.MOS, pd.DataFrame(rows, columns=SINGLE)), "t")
    assert report.verdict.startswith("No verdict")
    rows += [
        (who, str(n), s, score)
        for who, s, score in (("kind", "y", 5), ("harsh", "x", 1))
        for n in range(2, 12)
    ]
    (pair,) = analyse(Ratings(Method.MOS, pd.DataFrame(rows, columns=SINGLE)), "t").team.pairs
    assert (pair.difference, pair.outcome) == (0, "unclear")


def test_people_who_leave_after_one_sentence_do_not_unlock_a_verdict():
    ratings = simulated.ratings(Method.MUSHRA, [-30, 30], 5, 12)
    frame = ratings.frame
    stayed = frame["listener"] == frame["listener"].iloc[0]
    began = frame["item"] == frame["item"].iloc[0]
    report = analyse(dataclasses.replace(ratings, frame=frame[stayed | began]), "t")
    assert (report.listeners, report.items) == (5, 12)
    assert report.verdict.startswith("No verdict")


@pytest.mark.parametrize(("column", "more"), [(0, "listeners"), (1, "sentences")])
def test_an_unclear_pair_is_told_what_would_help_more(column, more):
    rows = simulated.layout(Method.CMOS, 2, 12, 12, 12)
    taste = np.where(rows[:, column] % 2, 2, -2) * np.where(rows[:, 3], 1, -1)
    given = taste + np.random.default_rng(0).integers(-1, 2, len(rows))
    (pair,) = analyse(simulated.as_ratings(Method.CMOS, rows, given), "t").pairs
    assert (pair.outcome, pair.more) == ("unclear", more)


def test_ratings_that_never_vary_give_plain_figures():
    report = analyse(mushra({}, anchor="y"), "t")
    (pair,) = report.pairs
    assert (pair.difference, pair.p_holm) == (30, 0)
    assert pair.half_width == pytest.approx(0)


def test_a_systems_worst_sentences_come_first():
    changes = {(who, item, "x"): item for who in range(8) for item in (7, 3, 12)}
    system = analyse(mushra(changes), "t", texts={"s3": "Third."}).systems[1]
    assert [(w.item, w.text, w.mean) for w in system.worst] == [
        ("s3", "Third.", 3),
        ("s7", "", 7),
        ("s12", "", 12),
    ]


def test_the_html_report_needs_no_other_file_and_keeps_names_as_text():
    page = render_html(analyse(mushra({}, anchor="<script>x</script>"), "<b>t</b>"))
    assert page.count('<svg class="interval') == 4
    assert "&lt;script&gt;" in page
    assert not re.search(r"<script|<link|<b>t|src=|url\(|http", page)
