"""Whom a verdict speaks for: listeners in general, or only those who took the test."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from voicebooth.listening.methods import MIN_ITEMS, MIN_LISTENERS, MIN_TEAM
from voicebooth.listening.reports import statistics
from voicebooth.listening.reports.statistics import Estimate, Sample


class Anyone:
    """The listeners and the sentences both stand for others like them."""

    def mean(self, sample: Sample) -> Estimate:
        return statistics.mean(sample)

    def difference(self, a: Sample, b: Sample) -> Estimate:
        return statistics.difference(a, b)

    def is_enough(self, sample: Sample) -> bool:
        counts = np.unique(sample.listeners, return_counts=True)[1]
        return len(np.unique(sample.items)) >= MIN_ITEMS and self._is_a_panel(counts)

    def _is_a_panel(self, counts: NDArray[np.intp]) -> bool:
        """By Kish's effective number: people who left after a rating or two do not make one up."""
        effective = counts.sum() ** 2 / (counts**2).sum()
        return len(counts) >= MIN_LISTENERS and bool(effective >= MIN_LISTENERS - 1)


class Team(Anyone):
    """The listeners stand for nobody else, so only the sentences could have been others."""

    def mean(self, sample: Sample) -> Estimate:
        return statistics.mean(_by_sentence(sample))

    def difference(self, a: Sample, b: Sample) -> Estimate:
        """From those who rated both, each about their own level. A lenient one favours neither."""
        unknown = Estimate(float(a.scores.mean() - b.scores.mean()), 1, 1, None)
        shared = np.intersect1d(a.listeners, b.listeners)
        a, b = (each.where(np.isin(each.listeners, shared)) for each in (a, b))
        if not (self.is_enough(a) and self.is_enough(b)):
            return unknown
        levels = np.zeros(shared.max() + 1)
        for who in shared:
            levels[who] = np.mean([each.scores[each.listeners == who].mean() for each in (a, b)])
        a, b = (replace(each, scores=each.scores - levels[each.listeners]) for each in (a, b))
        return statistics.difference(_by_sentence(a), _by_sentence(b))

    def _is_a_panel(self, counts: NDArray[np.intp]) -> bool:
        return bool(np.sum(counts >= counts.max() / 2) >= MIN_TEAM)


def _by_sentence(sample: Sample) -> Sample:
    """With the sentence in the listener's place, it is the only cluster that is left."""
    return replace(sample, listeners=sample.items)
