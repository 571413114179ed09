"""What a report holds. `report --json` prints exactly this."""

from typing import Literal

from pydantic import BaseModel

from voicebooth.listening.methods import Method, Role
from voicebooth.listening.score_sheet import ScoreSheet


class WorstItem(BaseModel):
    item: str
    text: str
    n: int
    mean: float


class SystemResult(BaseModel):
    """In cmos, `mean` is how far the system was preferred to those that it was heard against."""

    name: str
    role: Role
    n: int
    mean: float
    half_width: float | None
    worst: list[WorstItem]


class PairResult(BaseModel):
    """`difference` is `a` minus `b`. `more` is what would best settle an unclear pair."""

    a: str
    b: str
    difference: float
    half_width: float | None
    p_holm: float | None
    outcome: Literal["different", "unclear", "too_few"]
    more: Literal["listeners", "sentences"] | None = None
    advice: str = ""


class Recognition(BaseModel):
    """In percent. With no `emotion`, it is of them all, each counted alike.

    `heard` has the share of each answer that was given.
    """

    system: str
    emotion: str | None = None
    n: int
    rate: float
    half_width: float | None
    chance: float
    p_holm: float | None = None
    outcome: Literal["above", "below", "unclear", "too_few"] = "too_few"
    heard: dict[str, float] = {}


class Figures(BaseModel):
    """`systems` come best first. Only the `emotion` method has `recognition`."""

    systems: list[SystemResult]
    pairs: list[PairResult]
    recognition: list[Recognition] = []

    @property
    def is_judged(self) -> bool:
        outcomes = {pair.outcome for pair in self.pairs} | {r.outcome for r in self.recognition}
        return bool(outcomes - {"too_few"})

    def recognition_of(self, system: str) -> list[Recognition]:
        """That of all its emotions, and then that of each."""
        return [found for found in self.recognition if found.system == system]


class DroppedListener(BaseModel):
    listener: str
    reason: str


class Report(Figures):
    """The counts are of what is left after screening.

    Its own figures speak for listeners in general. Where they are too few for that, `team` has
    figures for these listeners alone, and the verdict is on those.
    """

    title: str
    method: Method
    question: str
    listeners: int
    items: int
    ratings: int
    verdict: str
    details: list[str]
    team: Figures | None = None
    dropped_listeners: list[DroppedListener]
    notes: list[str]
    # Those of the evaluation that the clips came from.
    scores: ScoreSheet | None = None

    @property
    def shown(self) -> Figures:
        return self.team or self

    def figure(self, value: float, half_width: float | None = None, signed: bool = False) -> str:
        """A share of answers is a whole percentage."""
        if self.method is not Method.EMOTION:
            return figure(value, half_width, signed)
        text = f"{value:+z.0f} points" if signed else f"{value:.0f}%"
        return text if half_width is None else f"{text} ± {half_width:.0f}"


OUTCOME_WORDS = {
    "different": "clear difference",
    "unclear": "no clear difference",
    "too_few": "too few to say",
}
CHANCE_WORDS = OUTCOME_WORDS | {
    "above": "clearly above chance",
    "below": "clearly below chance",
    "unclear": "not clearly above chance",
}


def p_text(p: float | None) -> str:
    if p is None:
        return "n/a"
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def figure(value: float, half_width: float | None = None, signed: bool = False) -> str:
    text = f"{value:{'+' if signed else ''}z.2f}"
    return text if half_width is None else f"{text} ± {half_width:.2f}"
