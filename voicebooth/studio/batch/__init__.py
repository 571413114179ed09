"""Many lines in and many files out. A second run makes only what is missing or changed."""

import asyncio
import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from voicebooth.core.errors import Conflict, InvalidInput, VoiceboothError
from voicebooth.studio.audio.finish import AS_MADE, Finish
from voicebooth.studio.batch.manifest import UNNAMED, Manifest, Row, digest_of, file_name
from voicebooth.studio.batch.runner import Batch, Filler, Task
from voicebooth.studio.lines.line import Line
from voicebooth.studio.storage.files import partial_beside, working_in
from voicebooth.studio.synthesis.base import CheckOptions, OnProgress, Sound
from voicebooth.studio.synthesis.orders import Orders
from voicebooth.studio.takes.export import AUDIO_FORMATS


@dataclass(frozen=True)
class Source:
    """A list whose folder may hold other work, which only `overwrite` lets it replace."""

    path: Path | None
    overwrite: bool

    def name(self, folder: Path, texts: dict[str, str]) -> str:
        if self.path and self.path.is_file():
            return f"./{_writable(os.path.relpath(self.path.resolve(), folder.resolve()))}"
        return UNNAMED + hashlib.sha256(ascii(texts).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Options:
    """`again` also remakes doubtful lines. With no `source`, the folder serves only one list."""

    audio_format: str = "wav"
    finish: Finish = AS_MADE
    checks: CheckOptions = field(default_factory=CheckOptions)
    again: bool = False
    source: Source | None = None

    def __post_init__(self) -> None:
        if self.audio_format not in AUDIO_FORMATS:
            raise InvalidInput(f"The format is one of {', '.join(AUDIO_FORMATS)}.", param="format")
        self.finish.check_format(self.audio_format)


@dataclass(frozen=True)
class BatchResult:
    """A row for each line, in the list's order. `made` counts the files of this run."""

    folder: Path
    rows: list[Row]

    @property
    def made(self) -> int:
        return len(self.rows) - self.reused - len(self.failed)

    @property
    def reused(self) -> int:
        return sum(row.reused for row in self.rows)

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
    ids, source = [line.id for line in lines], options.source
    texts = {line.id: _writable(line.text) for line in lines}
    name = source.name(folder, texts) if source else UNNAMED
    read = {path for line in lines for path in (line.truth, *line.recordings.values())}
    with working_in(folder):
        manifest = await asyncio.to_thread(Manifest, folder)
        manifest.adopt(name, texts)
        inputs = await asyncio.to_thread(_file_ids, [source.path if source else None, *read])
        output = _Files(folder, options, manifest, name, inputs)
        batch = Batch(orders, fill, output, options.checks, on_progress)
        tasks = await batch.check(lines)
        on_checked(BatchResult(folder, output.in_order(ids)).failed)
        try:
            await batch.make(tasks, len(lines))
        finally:
            with suppress(VoiceboothError):
                manifest.tidy(ids)
    return BatchResult(folder, output.in_order(ids))


@dataclass(frozen=True)
class _Files:
    folder: Path
    options: Options
    manifest: Manifest
    source: str
    inputs: set[tuple[int, int]]
    rows: dict[str, Row] = field(default_factory=dict)

    def in_order(self, ids: list[str]) -> list[Row]:
        return [self.rows[line_id] for line_id in ids if line_id in self.rows]

    def has(self, line: Line, stamp: str) -> bool:
        # A file that Whisper has judged also serves a run that does not ask for that.
        stamps = {self._stamp(stamp, checked) for checked in (self.options.checks.proofread, True)}
        name = file_name(line.id, self.options.audio_format)
        self.inputs.update(_file_ids(line.recordings.values()))
        row = self.manifest.intact(line.id, name)
        if row and row.stamp in stamps and not (self.options.again and row.status == "doubtful"):
            self.manifest.reuse(row)
            self.rows[line.id] = row
            return True
        self._require_replaceable(line.id, name)
        return False

    def keep(self, task: Task, sound: Sound, failures: int) -> None:
        options, name = self.options, file_name(task.line.id, self.options.audio_format)
        # Hours may have passed since it was checked.
        self._require_replaceable(task.line.id, name)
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
            source=self.source,
            is_remote=task.is_remote,
        )
        self.manifest.add(row, partial)
        self.rows[row.id] = row

    def fail(self, line: Line, error: VoiceboothError) -> None:
        row = Row(**_given(line), status="failed", seed=line.seed, error=_writable(error.message))
        self.rows[line.id] = self.manifest.add_failure(row)

    def _require_replaceable(self, line_id: str, name: str) -> None:
        path, source = self.folder / name, self.options.source
        if path.is_dir() or _file_ids([path]) & self.inputs:
            raise Conflict("Its file would replace an input or a folder. Choose another folder.")
        if not path.exists() or not path.stat().st_size or (source and source.overwrite):
            return
        row = self.manifest.intact(line_id, name)
        if not row or (source and row.source != self.source):
            cause = "is another list's" if row else "is not as a batch left it"
            flag = ", or replace it with --overwrite (`overwrite=True` in Python)" * bool(source)
            raise Conflict(f"Its file in {self.folder} {cause}. Move it away{flag}.")

    def _stamp(self, of_sound: str, checked: bool) -> str:
        written = float(self.options.finish.loudness_lufs or 0), self.options.finish.rate_hz
        asked = f"{of_sound} {written} {self.options.checks.mend}{' checked' * checked}"
        return hashlib.sha256(asked.encode()).hexdigest()[:32]


def _file_ids(paths: Iterable[str | Path | None]) -> set[tuple[int, int]]:
    """A file has the same under each of its names."""
    found = set()
    for path in filter(None, paths):
        with suppress(OSError, ValueError):
            found.add(((stat := Path(path).stat()).st_dev, stat.st_ino))
    return found


def _given(line: Line) -> dict[str, Any]:
    settings = {name: _writable(each) for name, each in (line.settings | line.recordings).items()}
    return {"id": line.id, "text": _writable(line.text), "model": line.model, "settings": settings}


def _writable(value: Any) -> Any:
    """A path or a notebook's string may hold what is not Unicode."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
