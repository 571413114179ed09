"""Many lines in and many files out. A second run makes only what is missing or changed."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from voicebooth.core.errors import (
    EngineFailed,
    EngineStalled,
    EngineUnavailable,
    InvalidInput,
    StorageFull,
    VoiceboothError,
    WrongModel,
)
from voicebooth.core.tasks import side_by_side
from voicebooth.studio.audio.finish import AS_MADE, Finish
from voicebooth.studio.batch.manifest import Manifest, Row, digest_of, file_name
from voicebooth.studio.lines.line import Line
from voicebooth.studio.order import Order
from voicebooth.studio.storage.files import partial_beside, working_in
from voicebooth.studio.synthesis.base import Care, Sound
from voicebooth.studio.synthesis.orders import Orders
from voicebooth.studio.takes.export import AUDIO_FORMATS

# Gives a line as it is to be spoken, with its model, and warnings of what was left out of it.
Filler = Callable[[Line], Awaitable[tuple[Line, list[str]]]]
# Is told what is being done, and how many of how many are done.
OnProgress = Callable[[str, int, int], None]

_TRIES = 3
_CHECKED_AT_ONCE = 4
# While one line is checked and written, another is ready for its place in the engine.
_LINES_PER_PLACE = 2


@dataclass(frozen=True)
class Options:
    """`again` also remakes the lines that an earlier run left doubtful."""

    audio_format: str = "wav"
    finish: Finish = AS_MADE
    care: Care = field(default_factory=Care)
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


@dataclass(frozen=True)
class _Task:
    line: Line
    order: Order
    name: str
    stamp: str
    warnings: list[str]


@dataclass
class Batch:
    """`on_checked` gets the lines that cannot be spoken, before any other is."""

    orders: Orders
    fill: Filler
    folder: Path
    options: Options
    on_progress: OnProgress = lambda *_: None
    on_checked: Callable[[list[Row]], None] = lambda _: None

    async def run(self, lines: Sequence[Line]) -> BatchResult:
        self._total = len(lines)
        self._rows: dict[str, Row] = {}
        self._tasks: dict[str, _Task] = {}
        self._down: dict[str, VoiceboothError] = {}
        ids = [line.id for line in lines]
        with working_in(self.folder):
            self._manifest = await asyncio.to_thread(Manifest, self.folder)
            await side_by_side(_CHECKED_AT_ONCE, self._check, lines)
            self.on_checked([row for row in self._in_order(ids) if row.status == "failed"])
            tasks = [self._tasks[line_id] for line_id in ids if line_id in self._tasks]
            try:
                # A model at a time, so that a shared GPU loads each once.
                for model in dict.fromkeys(task.order.model for task in tasks):
                    places = (await self.orders.model(model)).places
                    own = (task for task in tasks if task.order.model == model)
                    self._tell()
                    await side_by_side(_LINES_PER_PLACE * places, self._make, own)
            finally:
                with suppress(VoiceboothError):
                    self._manifest.tidy(ids)
        made = sum(self._rows[task.line.id].status != "failed" for task in tasks)
        return BatchResult(self.folder, list(self._in_order(ids)), made)

    def _in_order(self, ids: list[str]) -> Iterator[Row]:
        return (self._rows[line_id] for line_id in ids if line_id in self._rows)

    async def _check(self, line: Line) -> None:
        options = self.options
        try:
            if line.fault:
                raise InvalidInput(line.fault)
            name = file_name(line.id, options.audio_format)
            line, warnings = await self.fill(line)
            written = float(options.finish.loudness_lufs or 0), options.finish.rate_hz
            asked = f"{await self.orders.stamp(line)} {written} {options.care.mend}"
            # A file that Whisper has judged also serves a run that does not ask for that.
            checked, plain = _digest(f"{asked} checked"), _digest(asked)
            stamp = checked if options.care.proofread else plain
            row = await asyncio.to_thread(self._manifest.current, line.id, name, {stamp, checked})
            if row and not (options.again and row.status == "doubtful"):
                self._rows[line.id] = row
            else:
                order, notes = await self.orders.order(line)
                await self.orders.synthesizer.check(order)
                self._tasks[line.id] = _Task(line, order, name, stamp, warnings + notes)
        except VoiceboothError as error:
            self._fail(line, error)
        self.on_progress("Checking", len(self._rows) + len(self._tasks), self._total)

    async def _make(self, task: _Task) -> None:
        model = task.order.model
        try:
            if model in self._down:
                raise self._down[model].with_traceback(None)
            self._rows[task.line.id] = await self._with_retries(task)
        except VoiceboothError as error:
            if isinstance(error, EngineUnavailable | WrongModel):
                self._down[model] = error
            self._fail(task.line, error)
        self._tell()

    async def _with_retries(self, task: _Task) -> Row:
        for failures in range(_TRIES - 1):
            with suppress(EngineFailed, EngineStalled):
                return await self._speak(task, failures)
        return await self._speak(task, _TRIES - 1)

    async def _speak(self, task: _Task, failures: int) -> Row:
        async with self.orders.synthesizer.speak(task.order, self.options.care) as sound:
            if self.options.care.mend and sound.facts.is_cut_off:
                raise InvalidInput("It was cut off on every try. Reword it.")
            if sound.facts.unchecked:
                raise EngineUnavailable(sound.facts.unchecked)
            return await asyncio.to_thread(self._keep, task, sound, failures)

    def _keep(self, task: _Task, sound: Sound, failures: int) -> Row:
        facts, partial = sound.facts, partial_beside(self.folder / task.name)
        notes = sound.write(partial, self.options.audio_format, self.options.finish)
        row = Row(
            **_given(task.line),
            **facts.model_dump(
                include={"seed", "duration_s", "first_audio_ms", "real_time_factor"}
            ),
            status="doubtful" if facts.findings else "made",
            file=task.name,
            retries=facts.retries + failures,
            findings=facts.findings,
            warnings=task.warnings + facts.warnings + notes,
            sha256=digest_of(partial),
            stamp=task.stamp,
        )
        self._manifest.add(row, partial)
        return row

    def _fail(self, line: Line, error: VoiceboothError) -> None:
        if isinstance(error, StorageFull):
            raise error
        reason = _writable(error.message)
        row = Row(**_given(line), status="failed", seed=line.seed, error=reason)
        self._rows[line.id] = self._manifest.add_failure(row)

    def _tell(self) -> None:
        self.on_progress("Speaking", len(self._rows), self._total)


def _digest(asked: str) -> str:
    return hashlib.sha256(asked.encode()).hexdigest()[:32]


def _given(line: Line) -> dict[str, Any]:
    settings = {name: _writable(each) for name, each in (line.settings | line.recordings).items()}
    return {"id": line.id, "text": _writable(line.text), "model": line.model, "settings": settings}


def _writable(value: Any) -> Any:
    """A path or a notebook's string may hold what is not Unicode."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
