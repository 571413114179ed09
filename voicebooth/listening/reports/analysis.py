"""From ratings to a report."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from voicebooth.listening.methods import ALPHA, MIN_ITEMS, MIN_LISTENERS, Method, role_of
from voicebooth.listening.reports import statistics
from voicebooth.listening.reports.ratings import Ratings
from voicebooth.listening.reports.report import (
    DroppedListener,
    PairResult,
    Report,
    SystemResult,
    WorstItem,
)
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
    listeners, items = kept["listener"].nunique(), kept["item"].nunique()
    scores = _by_system(kept, ratings.method)
    systems = sorted(
        (_system(name, rows, texts or {}) for name, rows in scores.items()),
        key=lambda system: (-system.mean, system.name),
    )
    pairs = _pairs([s.name for s in systems if s.role == "system"], scores, ratings.method)
    headline, details = verdict(systems, pairs, listeners, items)
    return Report(
        title=title,
        method=ratings.method,
        question=question,
        listeners=listeners,
        items=items,
        ratings=len(kept),
        verdict=headline,
        details=details,
        systems=systems,
        pairs=pairs,
        dropped_listeners=[DroppedListener(listener=n, reason=r) for n, r in dropped.items()],
        notes=list(ratings.notes),
    )


def _by_system(frame: pd.DataFrame, method: Method) -> dict[str, pd.DataFrame]:
    """A cmos rating counts for both of its systems, with opposite signs."""
    frame = frame.assign(
        listener_code=pd.factorize(frame["listener"])[0], item_code=pd.factorize(frame["item"])[0]
    )
    if method is Method.CMOS:
        frame = frame[frame["system_a"] != frame["system_b"]]
        a, b = frame["system_a"], frame["system_b"]
        frame = pd.concat(
            [
                frame.assign(system=b, rival=a),
                frame.assign(system=a, rival=b, score=-frame["score"]),
            ]
        )
    return {str(name): rows for name, rows in frame.groupby("system")}


def _sample(rows: pd.DataFrame) -> Sample:
    return Sample(
        rows["listener_code"].to_numpy(np.int64),
        rows["item_code"].to_numpy(np.int64),
        rows["score"].to_numpy(np.float64),
    )


def _system(name: str, rows: pd.DataFrame, texts: Mapping[str, str]) -> SystemResult:
    estimate = statistics.mean(_sample(rows))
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


def _pairs(names: list[str], scores: dict[str, pd.DataFrame], method: Method) -> list[PairResult]:
    found: dict[tuple[str, str], tuple[Estimate, bool]] = {}
    samples = {name: _sample(scores[name]) for name in names}
    enough = {name: _is_enough(sample) for name, sample in samples.items()}
    for a, b in combinations(names, 2):
        if method is not Method.CMOS:
            found[a, b] = statistics.difference(samples[a], samples[b]), enough[a] and enough[b]
        elif len(met := scores[a][scores[a]["rival"] == b]):
            found[a, b] = statistics.mean(_sample(met)), _is_enough(_sample(met))
    corrected = statistics.holm([estimate.p for estimate, _ in found.values()])
    return [
        _pair(pair, *found[pair], p_holm) for pair, p_holm in zip(found, corrected, strict=True)
    ]


def _is_enough(sample: Sample) -> bool:
    counts = np.unique(sample.listeners, return_counts=True)[1]
    if len(counts) < MIN_LISTENERS or len(np.unique(sample.items)) < MIN_ITEMS:
        return False
    # Kish's effective number: people who left after a rating or two do not make up a panel.
    return bool(counts.sum() ** 2 / (counts**2).sum() >= MIN_LISTENERS - 1)


def _pair(
    names: tuple[str, str], estimate: Estimate, enough: bool, p_holm: float | None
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
    if not differs and listeners and sentences:
        pair.more = "listeners" if listeners < sentences else "sentences"
        pair.advice = (
            f"More {pair.more} would help more: about ± {listeners:.2f} with twice the "
            f"listeners, ± {sentences:.2f} with twice the sentences."
        )
    return pair
