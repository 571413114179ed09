"""What an evaluation found, as it is kept in its folder."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from voicebooth.core.errors import InvalidInput, NotFound
from voicebooth.listening.plans.plan import Lineup
from voicebooth.listening.score_sheet import Measure, ScoredPair, ScoreSheet
from voicebooth.studio.lines.tables import folded

RESULT, REPORT, FIGURE, ROWS = "evaluation.json", "report.html", "figure.svg", "scores.csv"


class ScoredClip(BaseModel):
    """One system's try at one line. With an `error`, it has no scores."""

    system: str
    item: str
    error: str | None = None
    sha256: str | None = None
    seed: int | None = None
    duration_s: float | None = None
    heard: str | None = None
    findings: list[str] = []
    values: dict[Measure, float] = {}


class Summary(ScoreSheet):
    """`reused` counts the clips that a model spoke in an earlier run."""

    title: str
    verdict: list[str]
    notes: list[str]
    reused: int = 0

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
