"""Showing how far a long run has come: a bar on a terminal, and a few plain lines in a log."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from voicebooth.cli.terminal import tell

_LINES_IN_A_LOG = 10
# A wait behind the run's own requests is no news.
_QUEUED = (" in line", " to go on")


class Meter:
    def __init__(self, bar: Progress) -> None:
        self._bar = bar
        self._row = bar.add_task("Starting", total=None)
        self._stage = ""
        self._logged: set[object] = set()

    def advance(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage:
            self._stage = stage
            self._bar.reset(self._row, completed=done)
        self._bar.update(self._row, description=stage, completed=done, total=total or None)
        tenth = done * _LINES_IN_A_LOG // total if total > 5 * _LINES_IN_A_LOG else done == total
        if not total:
            self._log(stage, stage)
        elif tenth:
            self._log((stage, tenth), f"{stage}: {done:,} of {total:,}")

    def wait(self, reason: str) -> None:
        if not (self._stage and reason.endswith(_QUEUED)):
            self._bar.update(self._row, description=reason)
            self._log(re.sub(r"[\d.,]", "", reason), reason)

    def _log(self, key: object, line: str) -> None:
        if self._bar.disable and key not in self._logged:
            self._logged.add(key)
            tell(line)


@contextmanager
def showing_progress() -> Iterator[Meter]:
    console = Console(stderr=True)
    description = TextColumn("{task.description}", markup=False)
    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), description
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        yield Meter(bar)
