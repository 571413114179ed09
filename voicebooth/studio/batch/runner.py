"""Speaking many lines: all are checked first, and then each model speaks its own."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from voicebooth.core.errors import (
    EngineFailed,
    EngineStalled,
    EngineUnavailable,
    InvalidInput,
    StorageFull,
    VoiceboothError,
    WrongModel,
)
from voicebooth.core.tasks import in_thread, side_by_side
from voicebooth.facts import example_voices
from voicebooth.studio.lines.line import Line
from voicebooth.studio.order import Order
from voicebooth.studio.synthesis.base import CheckOptions, OnProgress, Sound
from voicebooth.studio.synthesis.orders import Orders

# Gives a line as it is to be spoken, with its model, and warnings of what was left out of it.
Filler = Callable[[Line], Awaitable[tuple[Line, list[str]]]]

_CHECKED_AT_ONCE = 4
# While one line is checked and written, another is ready for its place in the engine.
_LINES_PER_PLACE = 2


@dataclass(frozen=True)
class Task:
    """`stamp` stands for all that its sound depends on. `notes` are about its recordings."""

    line: Line
    order: Order
    stamp: str
    left_out: list[str]
    notes: list[str]
    is_remote: bool


async def stamp_of(orders: Orders, line: Line) -> str:
    """Its recordings count by their bytes. An example stands in, so that none is prepared."""
    used = line.recordings.keys() & (await orders.model(line.model)).settings
    settings = line.settings | dict.fromkeys(used, next(iter(example_voices())))
    return await orders.stamp(line.model_copy(update={"settings": settings}))


class Output(Protocol):
    """Where the clips go. Each call is made in a thread."""

    def has(self, line: Line, stamp: str) -> bool: ...

    def keep(self, task: Task, sound: Sound, failures: int) -> None: ...

    def fail(self, line: Line, error: VoiceboothError) -> None:
        """To raise here ends the batch."""


@dataclass
class Batch:
    """A line gets `tries` where its engine fails. `at_once` is given the engine's places."""

    orders: Orders
    fill: Filler
    output: Output
    checks: CheckOptions
    on_progress: OnProgress
    tries: int = 3
    at_once: Callable[[int], int] = lambda places: _LINES_PER_PLACE * places
    _down: dict[str, VoiceboothError] = field(default_factory=dict, init=False)

    async def check(self, lines: Sequence[Line]) -> list[Task]:
        """Those of the lines that can be spoken and that the output lacks, in their order."""
        found: dict[str, Task | None] = {}

        async def check_one(line: Line) -> None:
            found[line.id] = await self._task_for(line)
            self.on_progress("Checking", len(found), len(lines))

        await side_by_side(_CHECKED_AT_ONCE, check_one, lines)
        return [task for line in lines if (task := found[line.id])]

    async def make(self, tasks: list[Task], total: int) -> None:
        """`total` counts the lines that needed no task too."""
        done = total - len(tasks)

        async def make_one(task: Task) -> None:
            nonlocal done
            await self._make(task)
            done += 1
            self.on_progress("Speaking", done, total)

        # A model at a time, so that a shared GPU loads each once.
        for model in dict.fromkeys(task.order.model for task in tasks):
            places = (await self.orders.model(model)).places
            own = (task for task in tasks if task.order.model == model)
            self.on_progress("Speaking", done, total)
            await side_by_side(self.at_once(places), make_one, own)

    async def _task_for(self, line: Line) -> Task | None:
        try:
            if line.fault:
                raise InvalidInput(line.fault)
            line, left_out = await self.fill(line)
            stamp = await stamp_of(self.orders, line)
            if not await asyncio.to_thread(self.output.has, line, stamp):
                order, notes = await self.orders.order(line)
                await self.orders.synthesizer.check(order)
                facts = await self.orders.model(line.model)
                return Task(line, order, stamp, left_out, notes, facts.is_remote)
        except VoiceboothError as error:
            await self._fail(line, error)
        return None

    async def _make(self, task: Task) -> None:
        model = task.order.model
        try:
            if model in self._down:
                raise self._down[model].with_traceback(None)
            for failures in range(self.tries - 1):
                with suppress(EngineFailed, EngineStalled):
                    return await self._speak(task, failures)
            await self._speak(task, self.tries - 1)
        except VoiceboothError as error:
            if isinstance(error, EngineUnavailable | WrongModel):
                self._down[model] = error
            await self._fail(task.line, error)

    async def _speak(self, task: Task, failures: int) -> None:
        async with self.orders.synthesizer.speak(task.order, self.checks) as sound:
            sound.facts.refuse_cut_off()
            if sound.facts.unchecked:
                raise EngineUnavailable(sound.facts.unchecked)
            await in_thread(partial(self.output.keep, task, sound, failures))

    async def _fail(self, line: Line, error: VoiceboothError) -> None:
        if isinstance(error, StorageFull):
            raise error
        await in_thread(partial(self.output.fail, line, error))
