"""Automatic scores of several systems on the same lines. `evaluate --json` prints this."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

Score = Literal["wer", "likeness", "quality"]
# These describe a delivery, and none is better or worse.
Trait = Literal["pitch", "pitch_range", "pace", "brightness"]
Measure = Literal[Score, Trait, "faults", "first_audio_ms", "real_time_factor"]

FEWEST_LINES, ADVISED_LINES = 4, 20
NOT_COMPARABLE = (
    "These figures cannot be set beside a paper's, which comes from other scoring models and other "
    "rules for matching words. Compare only systems that were scored together."
)


@dataclass(frozen=True)
class Scale:
    """A difference under `least_step` is one that a change of gain or format can make.

    A replacement may lose `margin`. `ways` are a trait's words for less and for more.
    """

    title: str
    higher_is_better: bool | None
    form: str
    least_step: float = 0
    margin: float = 0
    unit: str = ""
    ways: tuple[str, str] = ("", "")

    @property
    def hint(self) -> str:
        return self.unit or f"{'higher' if self.higher_is_better else 'lower'} is better"

    def text(self, value: float | None, half_width: float | None = None, sign: str = "") -> str:
        if value is None:
            return "n/a"
        shown = f"{value:{sign}z{self.form}}"
        return shown if half_width is None else f"{shown} ± {half_width:{self.form}}"


SCORES: tuple[Score, ...] = ("wer", "likeness", "quality")
TRAITS: tuple[Trait, ...] = ("pitch", "pitch_range", "pace", "brightness")
SCALES: dict[Measure, Scale] = {
    "wer": Scale("Word errors", False, ".1%", 0.001, margin=0.02),
    "likeness": Scale("Likeness", True, ".3f", 0.005, margin=0.02),
    "quality": Scale("Quality", True, ".2f", 0.05, margin=0.15),
    "faults": Scale("Lines with a fault", False, ".1%"),
    "first_audio_ms": Scale("First audio, ms", False, ".0f"),
    "real_time_factor": Scale("Real-time factor", False, ".3f"),
    "pitch": Scale("Pitch", None, ".1f", 0.2, unit="semitones", ways=("lower", "higher")),
    "pitch_range": Scale(
        "Pitch range", None, ".1f", 0.2, unit="semitones", ways=("flatter", "livelier")
    ),
    "pace": Scale("Pace", None, ".1f", 0.2, unit="letters a second", ways=("slower", "faster")),
    "brightness": Scale("Brightness", None, ".1f", 0.2, unit="dB", ways=("darker", "brighter")),
}


class Mean(BaseModel):
    """Over `n` lines, with a 95% interval. `mean` is None for what was not measured."""

    mean: float | None = None
    half_width: float | None = None
    n: int = 0


class SystemScores(BaseModel):
    """`failed` counts the lines for which it has no clip."""

    name: str
    scores: dict[Measure, Mean]
    failed: int = 0


class ScoredPair(BaseModel):
    """`difference` is `a` minus `b`. `worse` is named only where the difference is clear."""

    a: str
    b: str
    score: Score | Trait
    difference: float
    half_width: float | None
    p_holm: float | None
    outcome: Literal["different", "unclear", "too_few"]
    worse: str | None = None


class ScoreSheet(BaseModel):
    """`scorers` names the model behind each score. `lines` counts those that are compared."""

    lines: int
    scorers: dict[Score, str]
    systems: list[SystemScores]
    pairs: list[ScoredPair]

    @property
    def measures(self) -> list[Measure]:
        measured = {name for each in self.systems for name, mean in each.scores.items() if mean.n}
        return [name for name in SCALES if name in measured]

    @property
    def credit(self) -> str:
        models = [f"{SCALES[score].title} by {model}." for score, model in self.scorers.items()]
        return " ".join([*models, NOT_COMPARABLE])
