"""Many lines in and many files out. A second run makes only what is missing or changed."""

import asyncio
import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from voicebooth.core.errors import InvalidInput, VoiceboothError
from voicebooth.studio.audio.finish import AS_MADE, Finish
from voicebooth.studio.batch.manifest import Manifest, Row, digest_of, file_name
from voicebooth.studio.batch.runner import Batch, Filler, Task
from voicebooth.studio.lines.line import Line
from voicebooth.studio.storage.files import partial_beside, working_in
from voicebooth.studio.synthesis.base import CheckOptions, OnProgress, Sound
from voicebooth.studio.synthesis.orders import Orders
from voicebooth.studio.takes.export import AUDIO_FORMATS


@dataclass(frozen=True)
class Options:
    """`again` also remakes the lines that an earlier run left doubtful."""

    audio_format: str = "wav"
    finish: Finish = AS_MADE
    checks: CheckOptions = field(default_factory=CheckOptions)
    again: bool = False

    def __post_init__(self) -> None:
        if self.audio_format not in AUDIO_FORMATS:
            raise InvalidInput(f"The format is one of {', '.join(AUDIO_FORMATS)}.", param="format")
        self.finish.check_format(self.audio_format)


@dataclass(frozen=True)
class BatchResult:
    """A row for each line, in the list's order. `made` counts the files of this run."""

    folder: Path
    rows: list[Row]
    made: int

    @property
    def failed(self) -> list[Row]:
        return [row for row in self.rows if row.status == "failed"]

    @property
    def doubtful(self) -> list[Row]:
        return [row for row in self.rows if row.status == "doubtful"]


async def batch_into(
    folder: Path,
    orders: Orders,
    fill: Filler,
    lines: Sequence[Line],
    options: Options,
    on_progress: OnProgress,
    on_checked: Callable[[list[Row]], None] = lambda _: None,
) -> BatchResult:
    """`on_checked` gets the lines that cannot be spoken, before any other is."""
    ids = [line.id for line in lines]
    with working_in(folder):
        output = _Files(folder, options, await asyncio.to_thread(Manifest, folder))
        batch = Batch(orders, fill, output, options.checks, on_progress)
        tasks = await batch.check(lines)
        on_checked(BatchResult(folder, output.in_order(ids), 0).failed)
        try:
            await batch.make(tasks, len(lines))
        finally:
            with suppress(VoiceboothError):
                output.manifest.tidy(ids)
    made = sum(output.rows[task.line.id].status != "failed" for task in tasks)
    return BatchResult(folder, output.in_order(ids), made)


@dataclass(frozen=True)
class _Files:
    folder: Path
    options: Options
    manifest: Manifest
    rows: dict[str, Row] = field(default_factory=dict)

    def in_order(self, ids: list[str]) -> list[Row]:
        return [self.rows[line_id] for line_id in ids if line_id in self.rows]

    def has(self, line: Line, stamp: str) -> bool:
        # A file that Whisper has judged also serves a run that does not ask for that.
        stamps = {self._stamp(stamp, checked) for checked in (self.options.checks.proofread, True)}
        row = self.manifest.current(line.id, file_name(line.id, self.options.audio_format), stamps)
        if row and not (self.options.again and row.status == "doubtful"):
            self.rows[line.id] = row
        return line.id in self.rows

    def keep(self, task: Task, sound: Sound, failures: int) -> None:
        options, name = self.options, file_name(task.line.id, self.options.audio_format)
        facts, partial = sound.facts, partial_beside(self.folder / name)
        notes = sound.write(partial, options.audio_format, options.finish)
        row = Row(
            **_given(task.line),
            **facts.model_dump(
                include={"seed", "duration_s", "first_audio_ms", "real_time_factor"}
            ),
            status="doubtful" if facts.findings else "made",
            file=name,
            retries=facts.retries + failures,
            findings=facts.findings,
            warnings=task.left_out + task.notes + facts.warnings + notes,
            sha256=digest_of(partial),
            stamp=self._stamp(task.stamp, options.checks.proofread),
        )
        self.manifest.add(row, partial)
        self.rows[row.id] = row

    def fail(self, line: Line, error: VoiceboothError) -> None:
        row = Row(**_given(line), status="failed", seed=line.seed, error=_writable(error.message))
        self.rows[line.id] = self.manifest.add_failure(row)

    def _stamp(self, of_sound: str, checked: bool) -> str:
        written = float(self.options.finish.loudness_lufs or 0), self.options.finish.rate_hz
        asked = f"{of_sound} {written} {self.options.checks.mend}{' checked' * checked}"
        return hashlib.sha256(asked.encode()).hexdigest()[:32]


def _given(line: Line) -> dict[str, Any]:
    settings = {name: _writable(each) for name, each in (line.settings | line.recordings).items()}
    return {"id": line.id, "text": _writable(line.text), "model": line.model, "settings": settings}


def _writable(value: Any) -> Any:
    """A path or a notebook's string may hold what is not Unicode."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
