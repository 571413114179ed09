"""What an evaluation found, as it is kept in its folder."""

from datetime import datetime
from pathlib import Path, PurePath
from typing import Literal, Self

from pydantic import BaseModel, Field, JsonValue, ValidationError

from voicebooth.core.errors import InvalidInput, NotFound
from voicebooth.listening.plans.plan import Lineup
from voicebooth.listening.score_sheet import Mean, Measure, Score, ScoredPair, ScoreSheet, Trait
from voicebooth.studio.lines.tables import folded

RESULT, REPORT, FIGURE, ROWS = "evaluation.json", "report.html", "figure.svg", "scores.csv"


class ScoredClip(BaseModel):
    """One system's try at one line. With an `error`, it has no scores.

    `reading` names one that a control check added.
    """

    system: str
    item: str
    reading: str | None = None
    error: str | None = None
    sha256: str | None = None
    seed: int | None = None
    duration_s: float | None = None
    heard: str | None = None
    findings: list[str] = []
    values: dict[Measure, float] = {}


class Source(BaseModel):
    """What spoke for a system. For a folder of clips, `weights` is the folder."""

    system: str
    model: str | None = None
    checkpoint: str | None = None
    weights: str
    settings: dict[str, JsonValue] = {}

    @property
    def described(self) -> str:
        """A report is sent on, so it gives only the end of a folder's path."""
        path = PurePath(self.weights)
        is_long = path.is_absolute() and len(path.parts) > 3
        place = PurePath("…", *path.parts[-2:]) if is_long else self.weights
        if not self.model:
            return f"clips from {place}"
        checkpoint = [f"checkpoint {self.checkpoint}"] * bool(self.checkpoint)
        settings = [f"{name} {value}" for name, value in self.settings.items()]
        return ", ".join([self.model, *checkpoint, f"weights from {place}", *settings])


class Shift(Mean):
    """A reading less the plain one. Another seed moves one line by `by_seed`, on average."""

    by_seed: float | None = None
    moves: bool = False


class Response(BaseModel):
    """What one emotion, or another seed, does to one system's lines."""

    system: str
    reading: str
    shifts: dict[Trait, Shift]
    costs: dict[Score, Mean]
    outcome: Literal["responds", "no_response", "too_few"]
    # None where the baseline shows no sign of responding.
    against_baseline: Literal["kept", "weaker", "stopped", "unclear"] | None = None
    # The scores in which the emotion clearly costs it more than it does the baseline.
    costs_more: list[Score] = []


class Slice(BaseModel):
    """The `lines` that have this `value` in the column `by`, and each system's scores on them."""

    by: str
    value: str
    lines: int
    systems: dict[str, dict[Score, Mean]]


class Decision(BaseModel):
    """Whether a system can replace the baseline. None: that is not known yet."""

    system: str
    can_replace: bool | None
    sentence: str


class Summary(ScoreSheet):
    """`reused` counts the clips that a model spoke in an earlier run."""

    title: str
    verdict: list[str]
    notes: list[str]
    reused: int = 0
    made_at: datetime | None = None
    sources: list[Source] = Field([])
    baseline: str | None = None
    decisions: list[Decision] = Field([])
    control: list[Response] = Field([])
    slices: list[Slice] = Field([])

    def proper_name(self, name: str) -> str:
        return system_called(name, [system.name for system in self.systems])

    def worse_than(self, baseline: str) -> list[ScoredPair]:
        """The comparisons in which another system is clearly worse than this one."""
        name = self.proper_name(baseline)
        return [p for p in self.pairs if name in (p.a, p.b) and p.worse not in (None, name)]


class Evaluation(BaseModel):
    """`folders` has each system's clips, from the evaluation's own folder."""

    summary: Summary
    plan: Lineup
    folders: dict[str, str]
    clips: list[ScoredClip]
    readings: list[ScoredClip] = []

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / RESULT).read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            raise NotFound(
                f"{folder} holds no finished evaluation. Run `voicebooth evaluate` to its end."
            ) from None
        except ValidationError as error:
            raise InvalidInput(
                f"{folder / RESULT} is damaged. Run the evaluation again."
            ) from error


def system_called(name: str, names: list[str]) -> str:
    for known in names:
        if folded(known) == folded(name):
            return known
    listed = ", ".join(f"“{known}”" for known in names)
    raise NotFound(f"There is no system called “{name[:80]}”. Choose from {listed}.")
