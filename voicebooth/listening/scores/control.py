"""Whether each emotion moves a system's delivery, at what cost, and as it does the baseline's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import TypeVar

from voicebooth.listening.methods import listed
from voicebooth.listening.plans.control import AGAIN
from voicebooth.listening.reports.statistics import holm
from voicebooth.listening.score_sheet import FEWEST_LINES, SCALES, TRAITS, Measure, Score, Trait
from voicebooth.listening.scores.comparing import (
    differences,
    estimate_of,
    in_words,
    is_clear,
    mean_of,
)
from voicebooth.listening.scores.result import Response, ScoredClip, Shift

NO_PROOF = (
    "A change in delivery does not prove that the emotion is the right one: that takes listeners."
)

_COSTS: tuple[Score, ...] = ("likeness", "wer")
_AGAINST = {
    "weaker": " That is weaker than the baseline's response.",
    "stopped": " The baseline's response has gone.",
}

M = TypeVar("M", bound=Measure)
# By system, reading and measure, a value for each line.
Values = dict[tuple[str, str | None, M], dict[str, float]]
Means = dict[tuple[str, str | None, M], float]


def responses_in(clips: Sequence[ScoredClip], baseline: str) -> list[Response]:
    """`clips` are the plain ones and the control check's."""
    values: Values[Measure] = defaultdict(dict)
    for clip in clips:
        for measure, value in clip.values.items():
            values[clip.system, clip.reading, measure][clip.item] = value
    tried = list(dict.fromkeys((clip.system, clip.reading) for clip in clips if clip.reading))

    def change(system: str, reading: str, measure: Measure) -> dict[str, float]:
        return differences(values[system, reading, measure], values[system, None, measure])

    shifts: Values[Trait] = {(*each, t): change(*each, t) for each, t in product(tried, TRAITS)}
    clear = _clear({key: lines for key, lines in shifts.items() if key[1] != AGAIN})

    def shift(system: str, reading: str, trait: Trait) -> Shift:
        mean = mean_of(shifts[system, reading, trait], trait)
        by_seeds = [*map(abs, shifts[system, AGAIN, trait].values())]
        by_seed = fmean(by_seeds) if by_seeds else None
        moves = by_seed is not None and abs(clear.get((system, reading, trait), 0)) > by_seed
        return Shift(**dict(mean), by_seed=by_seed, moves=moves)

    costs: Values[Score] = {(*each, s): change(*each, s) for each, s in product(tried, _COSTS)}
    extra_costs = _gaps(costs, baseline)

    def costs_more(system: str, reading: str, score: Score) -> bool:
        gap, scale = extra_costs.get((system, reading, score), 0), SCALES[score]
        return (-gap if scale.higher_is_better else gap) > scale.margin

    responses = []
    for system, reading in tried:
        own = {trait: shift(system, reading, trait) for trait in TRAITS}
        is_enough = any(s.n >= FEWEST_LINES and s.by_seed is not None for s in own.values())
        moves = any(each.moves for each in own.values())
        responses.append(
            Response(
                system=system,
                reading=reading,
                shifts=own,
                costs={score: mean_of(costs[system, reading, score], score) for score in _COSTS},
                costs_more=[score for score in _COSTS if costs_more(system, reading, score)],
                outcome="responds" if moves else "no_response" if is_enough else "too_few",
            )
        )
    # A silent clip has no delivery at all, and would otherwise only seem to be missing.
    mute = {
        each
        for each in tried
        if 2 * max(len(values[*each, trait]) for trait in TRAITS) < len(values[*each, "faults"])
    }
    _hold_against(baseline, responses, _gaps(shifts, baseline), mute)
    return responses


def _clear(tests: Values[M]) -> Means[M]:
    """The means that clearly differ from nothing, with all of them corrected together."""
    estimates = {key: estimate_of(lines) for key, lines in tests.items() if lines}
    corrected = holm([estimate.p for estimate in estimates.values()])
    return {
        key: estimate.value
        for (key, estimate), p_holm in zip(estimates.items(), corrected, strict=True)
        if is_clear(key[2], estimate, p_holm)
    }


def _gaps(changes: Values[M], baseline: str) -> Means[M]:
    """All are tested, since to test only where the baseline moved would favour it."""
    return _clear(
        {
            (system, reading, measure): differences(lines, changes[baseline, reading, measure])
            for (system, reading, measure), lines in changes.items()
            if system != baseline and reading != AGAIN
        }
    )


def _hold_against(
    baseline: str, responses: list[Response], gaps: Means[Trait], mute: set[tuple[str, str]]
) -> None:
    usual = {each.reading: each for each in responses if each.system == baseline}
    for each in (each for each in responses if each.system != baseline and each.reading != AGAIN):
        theirs = usual[each.reading]
        sure = {trait: s.mean or 0 for trait, s in theirs.shifts.items() if s.moves}
        # A response that these lines only hint at must not pass for none.
        ways = sure or {
            trait: s.mean
            for trait, s in theirs.shifts.items()
            if s.mean and abs(s.mean) > max(s.by_seed or 0, SCALES[trait].least_step)
        }
        is_weaker = any(gaps.get((each.system, each.reading, t), 0) * sure[t] < 0 for t in sure)
        if any(each.shifts[t].moves and (each.shifts[t].mean or 0) * ways[t] > 0 for t in ways):
            each.against_baseline = "weaker" if is_weaker else "kept"
        elif is_weaker or (sure and (each.system, each.reading) in mute):
            each.against_baseline = "stopped"
        elif ways or theirs.outcome == "too_few":
            each.against_baseline = "unclear"


def control_in_words(responses: Sequence[Response]) -> Iterator[str]:
    for each in responses:
        moved = [in_words(t, shift.mean or 0) for t, shift in each.shifts.items() if shift.moves]
        what = listed(moved) if moved else "no clear change beyond another seed's"
        if each.outcome == "too_few":
            what = "too few lines to tell"
        if each.reading != AGAIN:
            against = _AGAINST.get(each.against_baseline or "", "")
            yield f"{each.system}, {each.reading}: {what}.{against}"
