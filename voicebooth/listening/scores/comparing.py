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
    Mean,
    Measure,
    Score,
    ScoredPair,
    ScoreSheet,
    SystemScores,
)
from voicebooth.listening.scores.result import ScoredClip

# Each system's clips, by line.
Clips = dict[str, dict[str, ScoredClip]]


def sheet_of(
    clips: Sequence[ScoredClip], names: Sequence[str], scorers: dict[Score, str]
) -> ScoreSheet:
    """A line that one system failed on counts for none, or failing would raise a mean."""
    made: Clips = {name: {} for name in names}
    for clip in clips:
        if clip.system in made and not clip.error:
            made[clip.system][clip.item] = clip
    ids = dict.fromkeys(clip.item for clip in clips)
    common = [item for item in ids if all(item in own for own in made.values() if own)]
    values = {
        (name, measure): _values(made[name], common, measure)
        for name in names
        for measure in SCALES
    }
    systems = [
        SystemScores(
            name=name,
            scores={
                measure: _mean([*values[name, measure].values()], measure) for measure in SCALES
            },
            failed=len(ids) - len(made[name]),
        )
        for name in names
    ]
    found = [
        (a, b, score, _estimate(differences))
        for score in SCORES
        for a, b in combinations(names, 2)
        if (differences := _differences(values[a, score], values[b, score]))
    ]
    corrected = statistics.holm([estimate.p for *_, estimate in found])
    return ScoreSheet(
        lines=len(common) if any(made.values()) else 0,
        scorers={s: m for s, m in scorers.items() if any(values[name, s] for name in names)},
        systems=systems,
        pairs=[_pair(*each, p_holm) for each, p_holm in zip(found, corrected, strict=True)],
    )


def verdict_on(sheet: ScoreSheet) -> list[str]:
    if not sheet.pairs:
        return ["No verdict: no two systems were compared."]
    if all(pair.outcome == "too_few" for pair in sheet.pairs):
        return [f"No verdict: it takes {FEWEST_LINES} lines that every system has."]
    clear = {(pair.a, pair.b) for pair in sheet.pairs if pair.worse}
    close = dict.fromkeys(f"{p.a} and {p.b}" for p in sheet.pairs if (p.a, p.b) not in clear)
    if not clear:
        return ["No score shows a clear difference. Listeners may still hear one."]
    lines = [line for score in SCORES for line in _on_score(sheet, score)]
    return lines + [f"{pair} differ clearly on no score." for pair in list(close)[:3]]


def _on_score(sheet: ScoreSheet, score: Score) -> Iterator[str]:
    title, pairs = SCALES[score].title, [pair for pair in sheet.pairs if pair.score == score]
    if pairs and not any(pair.worse for pair in pairs):
        yield f"{title}: no clear difference."
    for name in (system.name for system in sheet.systems):
        if better := [p.b if p.a == name else p.a for p in pairs if p.worse == name]:
            yield f"{title}: {name} is clearly worse than {listed(better)}."


def _values(clips: dict[str, ScoredClip], items: list[str], measure: Measure) -> dict[str, float]:
    found = (clips[item] for item in items if item in clips)
    return {clip.item: clip.values[measure] for clip in found if measure in clip.values}


def _differences(a: dict[str, float], b: dict[str, float]) -> list[float]:
    return [a[item] - b[item] for item in a if item in b]


def _estimate(values: list[float]) -> Estimate:
    """With each line a cluster of its own, this is Student's t over the lines."""
    lines = np.arange(len(values), dtype=np.int64)
    return statistics.mean(Sample(lines, lines, np.array(values, np.float64)))


def _mean(values: list[float], measure: Measure) -> Mean:
    if not values:
        return Mean()
    estimate = _estimate(values)
    half_width = estimate.half_width
    if measure == "faults":
        # By Student's t, no fault in ten lines would prove that there never is one.
        ends = proportion_confint(sum(values), len(values), ALPHA, method="wilson")
        half_width = max(abs(end - estimate.value) for end in ends)
    return Mean(mean=estimate.value, half_width=half_width, n=len(values))


def _pair(a: str, b: str, score: Score, estimate: Estimate, p_holm: float | None) -> ScoredPair:
    scale, is_enough = SCALES[score], estimate.items >= FEWEST_LINES
    differs = is_enough and p_holm is not None and p_holm < ALPHA
    differs = differs and abs(estimate.value) >= scale.least_step
    return ScoredPair(
        a=a,
        b=b,
        score=score,
        difference=estimate.value,
        half_width=estimate.half_width,
        p_holm=p_holm,
        outcome="different" if differs else "unclear" if is_enough else "too_few",
        worse=(b if (estimate.value > 0) == scale.higher_is_better else a) if differs else None,
    )
