"""Taking measurements in turns, and saying whether one meets its target."""

import operator
import statistics
from dataclasses import dataclass

_RULES = {"at most": operator.le, "at least": operator.ge, "under": operator.lt}


def interleave(rounds, *measures, warm_up=1):
    """A list of results for each measure. The order is reversed in every other round."""
    results = [[] for _ in measures]
    for number in range(warm_up + rounds):
        for place in range(len(measures))[:: -1 if number % 2 else 1]:
            results[place].append(measures[place]())
    return [found[warm_up:] for found in results]


@dataclass(frozen=True)
class Figure:
    """`value`, in `unit`, is to be `rule` `target`. `detail` is what it was worked out from."""

    what: str
    value: float
    unit: str
    rule: str
    target: float
    detail: str

    @property
    def holds(self):
        return _RULES[self.rule](self.value, self.target)

    def __str__(self):
        measured = f"{self.value:.2f}" if self.unit.startswith("times") else f"{self.value:.0f}"
        cells = (
            self.what,
            self.detail,
            f"{measured} {self.unit}".strip(),
            f"{self.rule} {self.target:g}",
            "yes" if self.holds else "**no**",
        )
        return f"| {' | '.join(cells)} |"


HEADING = "| what | ours, and the baseline | measured | target | holds |\n|---|---|---|---|---|"


def at_most(target, what, ours_s, baseline_s, summary=statistics.median):
    ours, baseline = summary(ours_s), summary(baseline_s)
    return Figure(what, ours / baseline, "times", "at most", target, _both(ours, baseline))


def sooner(target, what, ours_s, baseline_s):
    ours, baseline = statistics.median(ours_s), statistics.median(baseline_s)
    return Figure(what, baseline / ours, "times sooner", "at least", target, _both(ours, baseline))


def later(target_ms, what, ours_s, baseline_s):
    ours, baseline = statistics.median(ours_s), statistics.median(baseline_s)
    detail = f"{_both(ours, baseline)}: {ours / baseline:.2f} times"
    return Figure(what, 1000 * (ours - baseline), "ms", "at most", target_ms, detail)


def percentile_95(values):
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def _both(*seconds):
    return ", ".join(f"{1000 * s:.1f} ms" if s < 1 else f"{s:.2f} s" for s in seconds)


class CannotMeasure(Exception):
    """This machine lacks something that a row needs."""
