"""From ratings to a report."""

from collections.abc import Mapping
from itertools import combinations

import pandas as pd

from voicebooth.listening.methods import ALPHA, Method, role_of
from voicebooth.listening.plans.emotions import words_may_tell
from voicebooth.listening.reports import statistics
from voicebooth.listening.reports.ratings import Ratings
from voicebooth.listening.reports.recognition import balanced, covers, recognition
from voicebooth.listening.reports.report import (
    DroppedListener,
    Figures,
    PairResult,
    Report,
    SystemResult,
    WorstItem,
)
from voicebooth.listening.reports.scopes import Anyone, Team
from voicebooth.listening.reports.screening import screen
from voicebooth.listening.reports.statistics import Estimate, Sample
from voicebooth.listening.reports.verdict import verdict

_WORST_SHOWN = 3


def analyse(
    ratings: Ratings, title: str, question: str = "", texts: Mapping[str, str] | None = None
) -> Report:
    """`texts` gives each item's sentence, where that is known."""
    dropped = screen(ratings)
    kept = ratings.frame[~ratings.frame["listener"].isin(dropped)]
    method = ratings.method
    # The same words under several emotions are one sentence.
    sentences = kept["sentence" if method is Method.EMOTION else "item"]
    listeners, items = kept["listener"].nunique(), sentences.nunique()
    coded = kept.assign(
        listener_code=pd.factorize(kept["listener"])[0], item_code=pd.factorize(sentences)[0]
    )
    scores, emotions, cautions = _by_system(coded, method), [], []
    if method is Method.EMOTION:
        emotions = sorted(ratings.frame["asked"].unique())
        texts = dict(zip(kept["item"], sentences + " (" + kept["asked"] + ")", strict=True))
        lines = zip(ratings.frame["sentence"], ratings.frame["asked"], strict=True)
        cautions = [*filter(None, [words_may_tell(lines)])]

    def figures_for(scope: Anyone) -> Figures:
        systems = sorted(
            (_system(name, rows, texts or {}, scope) for name, rows in scores.items()),
            key=lambda system: (-system.mean, system.name),
        )
        rated = {s.name: scores[s.name] for s in systems if s.role == "system"}
        return Figures(
            systems=systems,
            pairs=_pairs(rated, method, emotions, scope),
            recognition=recognition(rated, emotions, scope) if emotions else [],
        )

    figures, team = figures_for(Anyone()), None
    if not figures.is_judged and (alone := figures_for(Team())).is_judged:
        team = alone
    headline, details = verdict(team or figures, listeners, items, is_team=bool(team))
    return Report(
        **dict(figures),
        team=team,
        title=title,
        method=method,
        question=question,
        listeners=listeners,
        items=items,
        ratings=len(kept),
        verdict=headline,
        details=details + cautions,
        dropped_listeners=[DroppedListener(listener=n, reason=r) for n, r in dropped.items()],
        notes=list(ratings.notes),
    )


def _by_system(frame: pd.DataFrame, method: Method) -> dict[str, pd.DataFrame]:
    """A cmos rating counts for both of its systems, with opposite signs.

    Each row has its `score`, and the `value` with which it goes into a mean.
    """
    if method is Method.CMOS:
        frame = frame[frame["system_a"] != frame["system_b"]]
        a, b = frame["system_a"], frame["system_b"]
        frame = pd.concat(
            [
                frame.assign(system=b, rival=a),
                frame.assign(system=a, rival=b, score=-frame["score"]),
            ]
        )
    if is_named := method is Method.EMOTION:
        frame = frame.assign(score=100.0 * (frame["heard"] == frame["asked"]))
    return {
        str(name): rows.assign(value=balanced(rows, rows["score"]) if is_named else rows["score"])
        for name, rows in frame.groupby("system")
    }


def _system(name: str, rows: pd.DataFrame, texts: Mapping[str, str], scope: Anyone) -> SystemResult:
    estimate = scope.mean(Sample.of(rows))
    by_item = rows.groupby("item")["score"].agg(["mean", "size"]).nsmallest(_WORST_SHOWN, "mean")
    return SystemResult(
        name=name,
        role=role_of(name),
        n=len(rows),
        mean=estimate.value,
        half_width=estimate.half_width,
        worst=[
            WorstItem(item=item, text=texts.get(item, ""), n=n, mean=mean)
            for item, mean, n in by_item.itertuples()
        ],
    )


def _pairs(
    scores: dict[str, pd.DataFrame], method: Method, emotions: list[str], scope: Anyone
) -> list[PairResult]:
    found: dict[tuple[str, str], tuple[Estimate, bool]] = {}
    samples = {name: Sample.of(rows) for name, rows in scores.items()}
    enough = {
        name: scope.is_enough(sample) and (not emotions or covers(scores[name], emotions))
        for name, sample in samples.items()
    }
    for a, b in combinations(scores, 2):
        if method is not Method.CMOS:
            estimate = scope.difference(samples[a], samples[b])
            found[a, b] = estimate, enough[a] and enough[b] and estimate.p is not None
        elif len(met := scores[a][scores[a]["rival"] == b]):
            found[a, b] = scope.mean(Sample.of(met)), scope.is_enough(Sample.of(met))
    corrected = statistics.holm([estimate.p for estimate, _ in found.values()])
    return [
        _pair(pair, *found[pair], p_holm, advise=not isinstance(scope, Team))
        for pair, p_holm in zip(found, corrected, strict=True)
    ]


def _pair(
    names: tuple[str, str], estimate: Estimate, enough: bool, p_holm: float | None, advise: bool
) -> PairResult:
    differs = p_holm is not None and p_holm < ALPHA
    pair = PairResult(
        a=names[0],
        b=names[1],
        difference=estimate.value,
        half_width=estimate.half_width,
        p_holm=p_holm,
        outcome="too_few" if not enough else "different" if differs else "unclear",
    )
    listeners = estimate.grown(listeners=2).half_width
    sentences = estimate.grown(items=2).half_width
    if advise and not differs and listeners and sentences:
        pair.more = "listeners" if listeners < sentences else "sentences"
        pair.advice = (
            f"More {pair.more} would help more: about ± {listeners:.2f} with twice the "
            f"listeners, ± {sentences:.2f} with twice the sentences."
        )
    return pair
