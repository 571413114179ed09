from collections import Counter, defaultdict

import pytest

from voicebooth.listening.methods import Method
from voicebooth.listening.plans.assignment import NOISE, Design, passes_check

ITEMS = [f"s{n}" for n in range(12)]
DESIGNS = [
    Design(method, list("wxyz")[:systems], ITEMS, trials, seed=5)
    for method in Method
    for systems in (2, 3, 4)
    for trials in (7, 12, 300)
]


def spread(counts):
    return max(counts) - min(counts)


@pytest.mark.parametrize("design", DESIGNS)
def test_every_sentence_and_condition_is_rated_equally_often(design):
    cells = Counter({(i, frozenset(c)): 0 for i in ITEMS for c in design.conditions})
    for listener in range(25):
        own = [(trial.item, frozenset(trial.versions)) for trial in design.rated(listener)]
        assert len(set(own)) == len(own) == design.rated_trials
        cells.update(own)
        assert spread(cells.values()) <= 1


@pytest.mark.parametrize("design", [d for d in DESIGNS if d.method is not Method.MOS])
def test_every_version_takes_every_place_equally_often(design):
    places = defaultdict(Counter)
    for listener in range(40):
        for trial in design.rated(listener):
            for place, version in enumerate(trial.versions):
                places[trial.item, frozenset(trial.versions), version][place] += 1
    for (_, versions, _), counts in places.items():
        assert spread([counts[place] for place in range(len(versions))]) <= 1


def test_a_listener_hears_each_pair_as_often_one_way_round_as_the_other():
    ways = Counter(trial.versions for trial in Design(Method.CMOS, "xyz", ITEMS, 300, 1).rated(3))
    assert list(ways.values()) == [6] * 6


def test_two_listeners_give_every_trial_the_same_mean_position():
    design = Design(Method.MOS, "xy", ITEMS, 300, 1)
    assert design.rated(5) == design.rated(4)[::-1]
    assert design.rated(6) not in (design.rated(4), design.rated(5))


def test_the_seed_alone_decides_the_assignment():
    first, same, other = (Design(Method.CMOS, "xyz", ITEMS, 20, s).trials(2) for s in (1, 1, 2))
    assert first == same != other


@pytest.mark.parametrize("design", DESIGNS)
def test_practice_comes_first_and_three_checks_are_mixed_in(design):
    trials = design.trials(0)
    assert [trial.kind for trial in trials[:2]] == ["practice", "rated"]
    assert [trial.kind for trial in trials if NOISE in trial.versions] == ["check"] * 3
    assert [trial for trial in trials if trial.kind == "rated"] == design.rated(0)


@pytest.mark.parametrize(
    ("method", "versions", "passing", "failing"),
    [
        (Method.CMOS, [NOISE, "x"], [2], [1]),
        (Method.CMOS, ["x", NOISE], [-2], [3]),
        (Method.MOS, [NOISE], [2], [3]),
        (Method.MUSHRA, ["x", NOISE], [80, 25], [0, 26]),
    ],
)
def test_a_check_is_passed_by_putting_the_noise_at_the_bottom(method, versions, passing, failing):
    assert passes_check(method, versions, passing)
    assert not passes_check(method, versions, failing)
