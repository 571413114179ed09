"""Intervals that allow for ratings moving together, by listener and by item."""

import math
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups

from voicebooth.listening.methods import ALPHA

_ROUNDING_ERROR = 1e-9


@dataclass(frozen=True)
class Sample:
    """Scores, with a whole number for the listener and the item of each."""

    listeners: NDArray[np.int64]
    items: NDArray[np.int64]
    scores: NDArray[np.float64]

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        return cls(
            rows["listener_code"].to_numpy(np.int64),
            rows["item_code"].to_numpy(np.int64),
            rows["value"].to_numpy(np.float64),
        )

    def where(self, kept: NDArray[np.bool_]) -> "Sample":
        return Sample(self.listeners[kept], self.items[kept], self.scores[kept])

    @property
    def cells(self) -> NDArray[np.int64]:
        return self.listeners << 32 | self.items


@dataclass(frozen=True)
class Estimate:
    """`variances` are clustered by listener, by item and by both; None if there are too few."""

    value: float
    listeners: int
    items: int
    variances: tuple[float, float, float] | None

    @property
    def half_width(self) -> float | None:
        if self.variances is None:
            return None
        return float(stdtrit(self._freedom, 1 - ALPHA / 2)) * _standard_error(self.variances)

    @property
    def p(self) -> float | None:
        if self.variances is None:
            return None
        error = _standard_error(self.variances)
        if error < _ROUNDING_ERROR:
            return float(abs(self.value) < _ROUNDING_ERROR)
        return 2 * float(stdtr(self._freedom, -abs(self.value) / error))

    def grown(self, listeners: int = 1, items: int = 1) -> "Estimate":
        """What to expect from that many times the listeners and the items."""
        if self.variances is None:
            return self
        by_listener, by_item, by_both = self.variances
        noise = by_both / (listeners * items)
        variances = (
            max(by_listener - by_both, 0) / listeners + noise,
            max(by_item - by_both, 0) / items + noise,
            noise,
        )
        return Estimate(self.value, self.listeners * listeners, self.items * items, variances)

    @property
    def _freedom(self) -> int:
        return min(self.listeners, self.items) - 1


def mean(sample: Sample) -> Estimate:
    return _first_coefficient(sample, np.ones((len(sample.scores), 1)))


def difference(a: Sample, b: Sample) -> Estimate:
    """`a` minus `b`: paired if every rating has exactly one partner, else between the means."""
    cells, in_a, in_b = np.intersect1d(a.cells, b.cells, return_indices=True)
    if len(cells) == len(a.scores) == len(b.scores):
        return mean(Sample(a.listeners[in_a], a.items[in_a], a.scores[in_a] - b.scores[in_b]))
    both = Sample(
        np.concatenate([a.listeners, b.listeners]),
        np.concatenate([a.items, b.items]),
        np.concatenate([a.scores, b.scores]),
    )
    if min(np.ptp(a.listeners), np.ptp(a.items), np.ptp(b.listeners), np.ptp(b.items)) == 0:
        return Estimate(float(a.scores.mean() - b.scores.mean()), 1, 1, None)
    is_a = np.arange(len(both.scores)) < len(a.scores)
    return _first_coefficient(both, np.column_stack([is_a, np.ones(len(is_a))]))


def holm(p_values: list[float | None]) -> list[float | None]:
    """A pair with no p value is not counted among the comparisons."""
    # Not statsmodels' version: that runs a full garbage collection, which stalls playing audio.
    ordered = sorted(p for p in p_values if p is not None)
    scaled = (min(p * (len(ordered) - rank), 1.0) for rank, p in enumerate(ordered))
    by_p = dict(zip(ordered, accumulate(scaled, max), strict=True))
    return [None if p is None else by_p[p] for p in p_values]


def _first_coefficient(sample: Sample, design: NDArray[np.float64]) -> Estimate:
    listener_ids, listeners = np.unique(sample.listeners, return_inverse=True)
    item_ids, items = np.unique(sample.items, return_inverse=True)
    counts = len(listener_ids), len(item_ids)
    if min(counts) < 2:
        return Estimate(float(sample.scores.mean()), *counts, None)
    fit = OLS(sample.scores, design, hasconst=True).fit()
    two_way, by_listener, by_item = (
        float(covariance[0, 0]) for covariance in cov_cluster_2groups(fit, listeners, items)
    )
    variances = by_listener, by_item, by_listener + by_item - two_way
    return Estimate(round(float(fit.params[0]), 12), *counts, variances)


def _standard_error(variances: tuple[float, float, float]) -> float:
    by_listener, by_item, by_both = variances
    return math.sqrt(max(by_listener + by_item - by_both, *variances))
