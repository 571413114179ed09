"""The methods: their scales, their words, and the names that mark a role."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

Role = Literal["system", "reference", "anchor"]

HIDDEN_REFERENCE = "reference"
ANCHOR_CUTOFFS_HZ = {"anchor35": 3500, "anchor70": 7000}
_ANCHOR = re.compile(r"anchor(low|mid|high|lp|pass|range|\dk?|hz)*")

# The columns of a ratings file.
SINGLE = ("listener", "item", "system", "score")
PAIRED = ("listener", "item", "system_a", "system_b", "score")
NAMED = ("listener", "item", "sentence", "system", "asked", "heard")
EXCLUDED = "excluded"
# What stands under `heard` where the answer was that the clip is only noise.
ONLY_NOISE = "(noise)"

MIN_LISTENERS, MIN_ITEMS = 5, 10
MIN_ITEMS_AN_EMOTION = 5
# For a verdict that speaks only for those who listened.
MIN_TEAM = 2
ADVISED_LISTENERS, ADVISED_ITEMS = 10, 20
ALPHA = 0.05


class Method(StrEnum):
    CMOS = "cmos"
    MOS = "mos"
    MUSHRA = "mushra"
    EMOTION = "emotion"

    @property
    def facts(self) -> "Facts":
        return _FACTS[self]

    @property
    def columns(self) -> tuple[str, ...]:
        return {Method.CMOS: PAIRED, Method.EMOTION: NAMED}.get(self, SINGLE)


@dataclass(frozen=True)
class Facts:
    """`labels` run from the low end of the scale. `trials` is the most a listener gets unasked.

    `typical_spread` holds the standard deviations that a listener, an item and a single rating
    add to the difference between two systems. It serves only to plan a test.
    """

    summary: str
    low: int
    high: int
    labels: tuple[str, ...]
    min_systems: int
    max_systems: int
    trials: int
    typical_spread: tuple[float, float, float]


_QUALITY = ("Bad", "Poor", "Fair", "Good", "Excellent")
_FACTS = {
    Method.CMOS: Facts(
        summary="Listeners hear two versions of a sentence and say which is better.",
        low=-3,
        high=3,
        labels=(
            "Strongly A",
            "A",
            "Slightly A",
            "No preference",
            "Slightly B",
            "B",
            "Strongly B",
        ),
        min_systems=2,
        max_systems=6,
        trials=40,
        typical_spread=(0.35, 0.45, 1.1),
    ),
    Method.MOS: Facts(
        summary="Listeners hear one clip at a time and rate it from 1 to 5.",
        low=1,
        high=5,
        labels=_QUALITY,
        min_systems=1,
        max_systems=20,
        trials=80,
        typical_spread=(0.25, 0.35, 1.0),
    ),
    Method.MUSHRA: Facts(
        summary="Listeners score every version against a true recording, from 0 to 100.",
        low=0,
        high=100,
        labels=_QUALITY,
        min_systems=1,
        max_systems=9,
        trials=20,
        typical_spread=(8.0, 8.0, 16.0),
    ),
    # Its scale is the percentage of right answers, and its labels are the plan's emotions.
    Method.EMOTION: Facts(
        summary="Listeners hear one clip at a time and pick its emotion. Each line asks for one, "
        "in a list's emotion column or with a tag such as [emotion happy].",
        low=0,
        high=100,
        labels=(),
        min_systems=1,
        max_systems=20,
        trials=80,
        typical_spread=(6.0, 8.0, 62.0),
    ),
}


def role_of(name: str) -> Role:
    if name.casefold() == HIDDEN_REFERENCE:
        return "reference"
    return "anchor" if _ANCHOR.fullmatch(_squashed(name)) else "system"


def is_mid_anchor(name: str) -> bool:
    """Whether this is the 7 kHz anchor: `anchor70`, `Anchor 7 kHz`, `anchor_7000` and the like."""
    return bool(re.fullmatch(r"anchor(70|7|70?k(hz)?|7000(hz)?)", _squashed(name)))


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[str], most: int | None = None) -> str:
    """As in "a, b and c". Past the `most`, as in "a, b and 3 more"."""
    if most and len(words) > most:
        words = [*words[:most], f"{len(words) - most} more"]
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last
