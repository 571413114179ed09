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


class DroppedListener(BaseModel):
    listener: str
    reason: str


class Report(BaseModel):
    """The counts are of what is left after screening."""

    title: str
    method: Method
    question: str
    listeners: int
    items: int
    ratings: int
    verdict: str
    details: list[str]
    systems: list[SystemResult]
    pairs: list[PairResult]
    dropped_listeners: list[DroppedListener]
    notes: list[str]
    # Those of the evaluation that the clips came from.
    scores: ScoreSheet | None = None


OUTCOME_WORDS = {
    "different": "clear difference",
    "unclear": "no clear difference",
    "too_few": "too few to say",
}


def p_text(p: float | None) -> str:
    if p is None:
        return "n/a"
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def figure(value: float, half_width: float | None = None, signed: bool = False) -> str:
    text = f"{value:{'+' if signed else ''}z.2f}"
    return text if half_width is None else f"{text} ± {half_width:.2f}"
