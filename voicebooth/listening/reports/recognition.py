"""How often listeners heard the emotion that was asked for, against chance. All in percent."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from voicebooth.listening.methods import ALPHA, MIN_ITEMS_AN_EMOTION
from voicebooth.listening.reports import statistics
from voicebooth.listening.reports.report import Recognition
from voicebooth.listening.reports.scopes import Anyone
from voicebooth.listening.reports.statistics import Estimate, Sample


@dataclass(frozen=True)
class _Found:
    """`lead` is the rate less chance."""

    result: Recognition
    lead: Estimate
    is_enough: bool


def balanced(rows: pd.DataFrame, scores: "pd.Series[float]") -> "pd.Series[float]":
    """Scores whose plain mean, and its variance, count every emotion alike however rare it is.

    Guessing is then right once in as many times as there are emotions, whatever it favours.
    """
    by_emotion = scores.groupby(rows["asked"])
    centre = by_emotion.mean().mean()
    return centre + (scores - centre) * len(rows) / by_emotion.ngroups / by_emotion.transform(
        "size"
    )


def covers(rows: pd.DataFrame, emotions: Sequence[str]) -> bool:
    sentences = rows.groupby("asked")["item_code"].nunique().reindex([*emotions], fill_value=0)
    return len(emotions) > 1 and bool(sentences.min() >= MIN_ITEMS_AN_EMOTION)


def recognition(
    systems: Mapping[str, pd.DataFrame], emotions: Sequence[str], scope: Anyone
) -> list[Recognition]:
    """The systems are corrected as one family, and all their single emotions as another."""
    whole = [_overall(name, rows, emotions, scope) for name, rows in systems.items()]
    single = [f for name, rows in systems.items() for f in _each(name, rows, emotions, scope)]
    return [*_judged(whole), *_judged(single)]


def _overall(system: str, rows: pd.DataFrame, emotions: Sequence[str], scope: Anyone) -> _Found:
    sample, chance = Sample.of(rows), 100 / len(emotions)
    rate = scope.mean(sample)
    result = Recognition(
        system=system, n=len(rows), rate=rate.value, half_width=rate.half_width, chance=chance
    )
    is_enough = scope.is_enough(sample) and covers(rows, emotions)
    return _Found(result, replace(rate, value=rate.value - chance), is_enough)


def _each(
    system: str, rows: pd.DataFrame, emotions: Sequence[str], scope: Anyone
) -> Iterator[_Found]:
    """Chance for one emotion is how often that answer is given, whichever was asked for."""
    answers = 100 * pd.crosstab(rows["asked"], rows["heard"], normalize="index")
    is_enough = scope.is_enough(Sample.of(rows)) and covers(rows, emotions)
    for emotion, shares in answers.iterrows():
        is_asked = (rows["asked"] == emotion).to_numpy()
        said = 100.0 * (rows["heard"] == emotion)
        own = Sample.of(rows.assign(value=said)).where(is_asked)
        rate, usual = scope.mean(own), balanced(rows, said).to_numpy()
        # Each rating's part in the rate, less its part in chance.
        parts = rate.value + is_asked * (said.to_numpy() - rate.value) / np.mean(is_asked) - usual
        lead = scope.mean(Sample.of(rows.assign(value=parts)))
        result = Recognition(
            system=system,
            emotion=str(emotion),
            n=len(own.scores),
            rate=rate.value,
            half_width=rate.half_width,
            chance=usual.mean(),
            heard={str(answer): share for answer, share in shares.items() if share},
        )
        lead = replace(lead, listeners=rate.listeners, items=rate.items)
        yield _Found(result, lead, is_enough and scope.is_enough(own))


def _judged(family: list[_Found]) -> Iterator[Recognition]:
    corrected = statistics.holm([found.lead.p if found.is_enough else None for found in family])
    for found, p_holm in zip(family, corrected, strict=True):
        side = "above" if found.lead.value > 0 else "below"
        outcome = "too_few" if p_holm is None else side if p_holm < ALPHA else "unclear"
        yield found.result.model_copy(update={"p_holm": p_holm, "outcome": outcome})
