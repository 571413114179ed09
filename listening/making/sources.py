"""Where a test's clips come from: a model by way of the studio, a folder, or a saved voice."""

import asyncio
import io
import zlib
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from core.audio import Audio
from core.errors import EngineUnavailable, InvalidInput, NotFound, TooLarge
from core.people import OWNER
from engines.models import REQUEST_TYPES
from listening.limits import MAX_CLIP_S
from listening.plans.folders import Folder
from listening.plans.items import Item
from listening.plans.plan import Plan, System
from studio.audio.decode import decode_recording
from studio.checks import check_segment
from studio.order import Order
from studio.studio import Studio
from studio.takes.take import Take
from studio.takes.timeline import Timeline

# A clip, and what is doubtful about it.
Made = tuple[Audio, list[str]]
# Takes the item and the number of attempts that came before.
Source = Callable[[Item, int], Awaitable[Made]]
# Is told why there is no sound yet, such as a model that is loading.
OnWait = Callable[[str], None]

_DRAWN_SEEDS = 1_000_000_000


def check_sources(studio: Studio, plan: Plan) -> None:
    """Refuse a plan that cannot work before any clip is made. This blocks."""
    for name in plan.sources:
        try:
            source_of(studio, plan, name, 0, lambda _: None)
            if (system := _system(plan, name)) and system.model:
                for item in plan.sentences:
                    studio.check(OWNER, _order(studio, system, item, 0))
        except (InvalidInput, NotFound, TooLarge) as error:
            raise type(error)(f"“{name}”: {error.message}", param=error.param) from error


def source_of(studio: Studio, plan: Plan, name: str, seed: int, on_wait: OnWait) -> Source:
    """This blocks, since it lists folders."""
    system = _system(plan, name)
    if system and system.model:
        return partial(_speak, studio, system, seed, on_wait)
    origin = system or plan.reference
    if origin and origin.folder:
        folder = Folder(Path(origin.folder))
        if not any(folder.has(item.id) for item in plan.sentences):
            raise InvalidInput(
                f"No file is named after a sentence, like {plan.sentences[0].id}.wav. Rename the "
                "files, or give the sentences the files' names as ids."
            )
        return lambda item, _: asyncio.to_thread(_from_folder, folder, item)
    voices = studio.voices.store
    voice = voices.get(OWNER, str(plan.reference and plan.reference.voice))
    return lambda *_: asyncio.to_thread(lambda: (voices.audio(voice, MAX_CLIP_S), []))


def engine_of(studio: Studio, plan: Plan, name: str) -> str | None:
    system = _system(plan, name)
    return studio.pool.resolve(system.model) if system and system.model else None


def _system(plan: Plan, name: str) -> System | None:
    return next((system for system in plan.systems if system.name == name), None)


def _from_folder(folder: Folder, item: Item) -> Made:
    audio = decode_recording(io.BytesIO(folder.read(item.id)), longest_s=MAX_CLIP_S, rate_hz=None)
    findings = check_segment(audio, item.text, cut_off=False)
    return audio, [finding.message for finding in findings]


def _order(studio: Studio, system: System, item: Item, drawn_seed: int, attempt: int = 0) -> Order:
    model = str(system.model)
    seed = None if system.seed is None else system.seed + attempt
    if seed is None and REQUEST_TYPES[studio.pool.preset(model).id].draws_seed():
        seed = zlib.crc32(repr((drawn_seed, item.id, attempt)).encode()) % _DRAWN_SEEDS
    return Order(model=model, text=item.text, settings=system.settings, seed=seed)


async def _speak(
    studio: Studio, system: System, seed: int, on_wait: OnWait, item: Item, attempt: int
) -> Made:
    """The take is deleted once its sound is copied, so that a test does not fill the library."""
    job = studio.start(OWNER, _order(studio, system, item, seed, attempt))
    try:
        async for waiting in job.waits():
            on_wait(waiting.message)
        take = await job.wait()
        if take.status != "finished":
            raise EngineUnavailable("Making the clips was interrupted. Carry on when ready.")
        doubts = [finding.message for part in take.parts for finding in part.findings]
        return await asyncio.to_thread(_sound_of, studio, take), take.warnings + doubts
    finally:
        with suppress(NotFound):
            await studio.delete(OWNER, job.take.id)


def _sound_of(studio: Studio, take: Take) -> Audio:
    if take.duration_s > MAX_CLIP_S:
        raise TooLarge(f"It lasts {take.duration_s:.0f} s, and a clip may last {MAX_CLIP_S} s.")
    blocks = [block.samples for block in Timeline(take, studio.takes).audio()]
    return Audio(np.concatenate(blocks), take.rate_hz)
