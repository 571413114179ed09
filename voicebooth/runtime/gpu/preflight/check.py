"""One thing that the preflight looked at."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from voicebooth.core.engine_settings import EngineSettings

# A `fault` would make a start fail. Where a part is `missing`, there is nothing to start.
Verdict = Literal["ok", "warning", "fault", "missing"]


@dataclass(frozen=True)
class Check:
    """`found` is for the owner alone. Unless all is well, it says what to install or change."""

    subject: str
    found: str
    verdict: Verdict = "ok"


def fault_in(checks: Iterable[Check], settings: EngineSettings) -> str | None:
    stopping = ("fault", "missing") if settings.preflight else ("missing",)
    return " ".join(check.found for check in checks if check.verdict in stopping) or None
