"""From each clip's scores to means, paired differences and a verdict."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from statsmodels.stats.proportion import proportion_confint

from voicebooth.listening.methods import ALPHA, listed
from voicebooth.listening.reports import statistics
from voicebooth.listening.reports.statistics import Estimate, Sample
from voicebooth.listening.score_sheet import (
    FEWEST_LINES,
    SCALES,
    SCORES,
    TRAITS,
    Mean,
    Measure,
    Score,
    ScoredPair,
    ScoreSheet,
    SystemScores,
    Trait,
)
from voicebooth.listening.scores.result import ScoredClip

# Each system's clips, by line.
Clips = dict[str, dict[str, ScoredClip]]


def common_clips(clips: Sequence[ScoredClip], names: Sequence[str]) -> tuple[Clips, list[str]]:
    """A line that one system failed on counts for none, or failing would raise a mean."""
    made: Clips = {name: {} for name in names}
    for clip in clips:
        if clip.system in made and not clip.error:
            made[clip.system][clip.item] = clip
    ids = dict.fromkeys(clip.item for clip in clips)
    return made, [item for item in ids if all(item in own for own in made.values() if own)]


def sheet_of(
    clips: Sequence[ScoredClip], names: Sequence[str], scorers: dict[Score, str]
) -> ScoreSheet:
    made, common = common_clips(clips, names)
    ids = {clip.item for clip in clips}
    values = {
        (name, measure): values_of(made[name], common, measure)
        for name in names
        for measure in SCALES
    }
    systems = [
        SystemScores(
            name=name,
            scores={measure: mean_of(values[name, measure], measure) for measure in SCALES},
            failed=len(ids) - len(made[name]),
        )
        for name in names
    ]
    pairs = []
    # Corrected apart, so that describing the delivery takes no power from the verdict.
    for family in (SCORES, TRAITS):
        found = [
            (a, b, score, estimate_of(between))
            for score in family
            for a, b in combinations(names, 2)
            if (between := differences(values[a, score], values[b, score]))
        ]
        corrected = statistics.holm([estimate.p for *_, estimate in found])
        pairs += [_pair(*each, p_holm) for each, p_holm in zip(found, corrected, strict=True)]
    return ScoreSheet(
        lines=len(common) if any(made.values()) else 0,
        scorers={s: m for s, m in scorers.items() if any(values[name, s] for name in names)},
        systems=systems,
        pairs=pairs,
    )


def verdict_on(sheet: ScoreSheet) -> list[str]:
    return [*_on_scores(sheet), *_on_delivery(sheet)]


def _on_scores(sheet: ScoreSheet) -> list[str]:
    if not sheet.pairs:
        return ["No verdict: no two systems were compared."]
    if all(pair.outcome == "too_few" for pair in sheet.pairs):
        return [f"No verdict: it takes {FEWEST_LINES} lines that every system has."]
    clear = {(pair.a, pair.b) for pair in sheet.pairs if pair.worse}
    close = dict.fromkeys(f"{p.a} and {p.b}" for p in sheet.pairs if (p.a, p.b) not in clear)
    if not any(pair.score in SCORES for pair in sheet.pairs):
        return ["Only the delivery was measured."]
    if not clear:
        return ["No score shows a clear difference. Listeners may still hear one."]
    lines = [line for score in SCORES for line in _on_score(sheet, score)]
    return lines + [f"{pair} differ clearly on no score." for pair in list(close)[:3]]


def _on_delivery(sheet: ScoreSheet) -> Iterator[str]:
    ways: dict[tuple[str, str], list[str]] = {}
    for pair in sheet.pairs:
        if pair.score in TRAITS and pair.outcome == "different":
            ways.setdefault((pair.a, pair.b), []).append(in_words(pair.score, pair.difference))
    for (a, b), words in list(ways.items())[:3]:
        yield f"Delivery: next to {b}, {a} is {listed(words)}."


def in_words(trait: Measure, difference: float) -> str:
    scale = SCALES[trait]
    return f"{scale.text(abs(difference))} {scale.unit} {scale.ways[difference > 0]}"


def _on_score(sheet: ScoreSheet, score: Score) -> Iterator[str]:
    title, pairs = SCALES[score].title, [pair for pair in sheet.pairs if pair.score == score]
    if pairs and not any(pair.worse for pair in pairs):
        yield f"{title}: no clear difference."
    for name in (system.name for system in sheet.systems):
        if better := [p.b if p.a == name else p.a for p in pairs if p.worse == name]:
            yield f"{title}: {name} is clearly worse than {listed(better)}."


def values_of(clips: dict[str, ScoredClip], items: list[str], measure: Measure) -> dict[str, float]:
    found = (clips[item] for item in items if item in clips)
    return {clip.item: clip.values[measure] for clip in found if measure in clip.values}


def differences(a: dict[str, float], b: dict[str, float]) -> dict[str, float]:
    return {item: a[item] - b[item] for item in a if item in b}


def estimate_of(values: dict[str, float]) -> Estimate:
    """With each line a cluster of its own, this is Student's t over the lines."""
    lines = np.arange(len(values), dtype=np.int64)
    return statistics.mean(Sample(lines, lines, np.array([*values.values()], np.float64)))


def is_clear(measure: Measure, estimate: Estimate, p_holm: float | None) -> bool:
    is_unlikely = estimate.items >= FEWEST_LINES and p_holm is not None and p_holm < ALPHA
    return is_unlikely and abs(estimate.value) >= SCALES[measure].least_step


def mean_of(values: dict[str, float], measure: Measure) -> Mean:
    if not values:
        return Mean()
    estimate = estimate_of(values)
    half_width = estimate.half_width
    if measure == "faults":
        # By Student's t, no fault in ten lines would prove that there never is one.
        ends = proportion_confint(sum(values.values()), len(values), ALPHA, method="wilson")
        half_width = max(abs(end - estimate.value) for end in ends)
    return Mean(mean=estimate.value, half_width=half_width, n=len(values))


def _pair(
    a: str, b: str, score: Score | Trait, estimate: Estimate, p_holm: float | None
) -> ScoredPair:
    scale, is_enough = SCALES[score], estimate.items >= FEWEST_LINES
    differs = is_clear(score, estimate, p_holm)
    worse = b if (estimate.value > 0) == scale.higher_is_better else a
    return ScoredPair(
        a=a,
        b=b,
        score=score,
        difference=estimate.value,
        half_width=estimate.half_width,
        p_holm=p_holm,
        outcome="different" if differs else "unclear" if is_enough else "too_few",
        worse=worse if differs and score in SCORES else None,
    )
