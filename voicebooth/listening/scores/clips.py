"""Getting each system's clips for an evaluation: a batch for a model, a listing for a folder."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import regex

from voicebooth.core.errors import InvalidInput, NotFound, TooLarge
from voicebooth.listening.methods import counted
from voicebooth.listening.plans.control import AGAIN, Reading
from voicebooth.listening.plans.folders import Folder
from voicebooth.listening.plans.lines import line_for, reading_for
from voicebooth.listening.plans.plan import Lineup, System
from voicebooth.listening.scores.result import Source
from voicebooth.studio.batch import Options, batch_into
from voicebooth.studio.batch.manifest import Row
from voicebooth.studio.lines.line import Line, item_key
from voicebooth.studio.synthesis.base import CheckOptions, OnProgress
from voicebooth.studio.synthesis.orders import Orders

# A second try would hide how often a system goes wrong.
_AS_IT_COMES = Options(checks=CheckOptions(mend=False))


@dataclass(frozen=True)
class Clips:
    """`read` gives a line's file, and blocks. `rows` are the manifest's, where a model spoke."""

    folder: str
    source: Source
    read: Callable[[str], bytes]
    rows: dict[str, Row] = field(default_factory=dict)

    @property
    def notes(self) -> list[str]:
        # Each recording has notes of its own, which stay in the manifest.
        counts = Counter(warning for row in self.rows.values() for warning in row.warnings)
        return [f"{warning} ({counted(count, 'line')})" for warning, count in counts.most_common(3)]


async def check_systems(orders: Orders, plan: Lineup) -> None:
    """Refuse a plan that cannot work before hours are spent on its other systems."""
    for system in plan.systems:
        try:
            if system.folder:
                await asyncio.to_thread(_listed, system, plan)
            else:
                await _try_settings(orders, system, plan)
        except (InvalidInput, NotFound, TooLarge) as error:
            raise type(error)(f"“{system.name}”: {error.message}", param=error.param) from error


async def gather_clips(
    orders: Orders, plan: Lineup, folder: Path, on_progress: OnProgress
) -> dict[str, Clips]:
    found = {}
    # Systems that share a model go together, so that the GPU loads each model once.
    for system in sorted(plan.systems, key=lambda system: (system.model or "").casefold()):
        if system.folder:
            found[system.name] = await asyncio.to_thread(_listed, system, plan)
        else:
            found[system.name] = await _spoken(orders, system, plan, folder, on_progress)
    return found


async def _try_settings(orders: Orders, system: System, plan: Lineup) -> None:
    """One line may be at fault itself, so the system is refused only if several fail."""
    facts, refusals = await orders.model(system.model), []
    for item in plan.sentences[:: max(1, len(plan.sentences) // 3)]:
        try:
            order, _ = await orders.order(line_for(facts, system, item, 0)[0])
            await orders.synthesizer.check(order)
        except (InvalidInput, TooLarge) as error:
            refusals.append((item, error))
            continue
        for name in plan.control:
            order, _ = await orders.order(reading_for(facts, system, Reading(item, name), 0)[0])
            await orders.synthesizer.check(order)
        return
    item, first = refusals[0]
    is_the_systems = len(refusals) > 1 and all(e.message == first.message for _, e in refusals)
    where = "" if is_the_systems else f"Sentence {item.id}: "
    raise type(first)(where + first.message, param=first.param)


def _listed(system: System, plan: Lineup) -> Clips:
    listing = Folder(Path(str(system.folder)))
    listing.require_any([item.id for item in plan.sentences])
    for name in (AGAIN, *plan.control) if plan.control else ():
        listing.require_any([Reading(item, name).id for item in plan.sentences])
    source = Source(system=system.name, weights=str(system.folder))
    return Clips(str(system.folder), source, listing.read)


async def _spoken(
    orders: Orders, system: System, plan: Lineup, folder: Path, on_progress: OnProgress
) -> Clips:
    facts, place = await orders.model(system.model), f"clips/{_folder_name(system.name)}"

    readings = {reading.id: reading for reading in plan.readings}
    lines = [*plan.sentences, *(Line(id=key, text=each.text) for key, each in readings.items())]

    async def fill(item: Line) -> tuple[Line, list[str]]:
        if item.id in readings:
            return reading_for(facts, system, readings[item.id], plan.seed or 0)
        return line_for(facts, system, item, plan.seed or 0)

    def tell(stage: str, done: int, total: int) -> None:
        on_progress(f"{stage}, {system.name}", done, total)

    outcome = await batch_into(folder / place, orders, fill, lines, _AS_IT_COMES, tell)
    rows = {row.id: row for row in outcome.rows}
    # The file of an id that has been respelt would match the same line in a listening test.
    current = {item_key(row.file): row.file for row in outcome.rows if row.file}
    for path in (folder / place).glob("*.wav"):
        named = folder / place / current.get(item_key(path.name), path.name)
        if not named.samefile(path):
            path.unlink()

    def read(item_id: str) -> bytes:
        if error := rows[item_id].error:
            raise InvalidInput(error)
        return orders.files.read(str(folder / place / str(rows[item_id].file)))

    assert facts.origin
    source = Source(system=system.name, settings=system.settings, **dict(facts.origin))
    return Clips(place, source, read, rows)


def _folder_name(name: str) -> str:
    """Two names may differ only in what a folder's name cannot hold."""
    plain = "-".join(regex.findall(r"[\p{L}\p{N}]+", name.lower()))[:40]
    return f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:6]}".lstrip("-")
