"""What each listener hears, in what order and on which side. Seeded, and balanced over listeners.

All that could be asked is laid out in one ring of cells, an item and a condition each. Listeners
take successive stretches of the ring, so no cell is rated twice before every cell has been rated
once. Each lap of the ring moves every version one place along, which balances the sides.
"""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

from voicebooth.listening.methods import ANCHOR_CUTOFFS_HZ, HIDDEN_REFERENCE, Method

# No system's name can start with a space.
NOISE = " noise"
CHECKS = 3
MOST_CHECKS_FAILED = 1

Kind = Literal["practice", "rated", "check"]


@dataclass(frozen=True)
class Trial:
    """`versions` are the systems heard, in the order in which they are shown."""

    kind: Kind
    item: str
    versions: tuple[str, ...]


@dataclass(frozen=True)
class Design:
    """`most_trials` is how many rated trials a listener gets if there are more to choose from."""

    method: Method
    systems: Sequence[str]
    items: Sequence[str]
    most_trials: int
    seed: int

    @property
    def conditions(self) -> list[tuple[str, ...]]:
        if self.method is Method.CMOS:
            return list(combinations(self.systems, 2))
        if self.method in (Method.MOS, Method.EMOTION):
            return [(system,) for system in self.systems]
        return [(*self.systems, HIDDEN_REFERENCE, *ANCHOR_CUTOFFS_HZ)]

    @property
    def rated_trials(self) -> int:
        return min(self.most_trials, len(self.items) * len(self.conditions))

    @property
    def check_items(self) -> Sequence[str]:
        return self._rng("checks").sample(self.items, min(CHECKS, len(self.items)))

    def trials(self, listener: int) -> list[Trial]:
        """Everything for the listener with this number, counted from 0."""
        trials = self.rated(listener)
        rng = self._rng("extras", listener)
        practice = replace(rng.choice(trials), kind="practice")
        count, items = len(trials), self.check_items
        for part in reversed(range(CHECKS)):
            place = rng.randint(part * count // CHECKS, (part + 1) * count // CHECKS)
            trials.insert(max(place, 1), self._check(items[part % len(items)], rng))
        return [practice, *trials]

    def rated(self, listener: int) -> list[Trial]:
        ring, count = self._ring(), self.rated_trials
        taken = [
            divmod(step, len(ring)) for step in range(listener * count, (listener + 1) * count)
        ]
        trials = [
            replace(ring[cell], versions=_rotated(ring[cell].versions, lap)) for lap, cell in taken
        ]
        # Listeners come in twos, of whom the second goes through the first one's order backwards.
        self._rng("order", listener // 2).shuffle(trials)
        return trials[::-1] if listener % 2 else trials

    def _ring(self) -> list[Trial]:
        rng = self._rng("ring")
        items = rng.sample(self.items, len(self.items))
        conditions = rng.sample(self.conditions, len(self.conditions))
        uses: Counter[tuple[str, ...]] = Counter()
        ring = []
        for shift in range(len(conditions)):
            for place, item in enumerate(items):
                condition = conditions[(place + shift) % len(conditions)]
                # A pair alternates sides. A longer row is shuffled, so neighbours vary too.
                if len(condition) > 2:
                    versions = tuple(rng.sample(condition, len(condition)))
                else:
                    versions = _rotated(condition, uses[condition])
                uses[condition] += 1
                ring.append(Trial("rated", item, versions))
        return ring

    def _check(self, item: str, rng: random.Random) -> Trial:
        speech = {
            Method.CMOS: [rng.choice(self.systems)],
            Method.MOS: [],
            Method.EMOTION: [],
            Method.MUSHRA: [rng.choice(self.systems), HIDDEN_REFERENCE],
        }[self.method]
        return Trial("check", item, tuple(rng.sample([NOISE, *speech], len(speech) + 1)))

    def _rng(self, *purpose: str | int) -> random.Random:
        return random.Random(repr((self.seed, *purpose)))


def passes_check(method: Method, versions: Sequence[str], scores: Sequence[int]) -> bool:
    """Whether the noise was put at, or next to, the bottom of the scale, or was called noise."""
    if method is Method.EMOTION:
        return scores[0] == 0
    place = versions.index(NOISE)
    if method is Method.CMOS:
        return (-scores[0] if place else scores[0]) >= method.facts.high - 1
    return scores[place] <= method.facts.low + (method.facts.high - method.facts.low) / 4


def _rotated(versions: tuple[str, ...], steps: int) -> tuple[str, ...]:
    steps %= len(versions)
    return versions[steps:] + versions[:steps]
