"""Where a test's clips come from: a model by way of the studio, a folder, or a saved voice."""

import asyncio
import io
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput, NotFound, TooLarge
from voicebooth.core.people import OWNER
from voicebooth.facts import example_voices
from voicebooth.listening.limits import MAX_CLIP_S
from voicebooth.listening.methods import Method
from voicebooth.listening.plans.folders import Folder
from voicebooth.listening.plans.items import Item
from voicebooth.listening.plans.lines import line_for
from voicebooth.listening.plans.plan import Plan, System
from voicebooth.studio.audio.decode import decode_recording
from voicebooth.studio.checks import check_segment
from voicebooth.studio.lines.archive import Files
from voicebooth.studio.order import Order
from voicebooth.studio.script.heard import as_heard
from voicebooth.studio.studio import Studio
from voicebooth.studio.synthesis.base import Care, OnWait
from voicebooth.studio.synthesis.local import LocalSynthesizer, model_facts
from voicebooth.studio.synthesis.orders import Orders

__all__ = ["Made", "OnWait", "Source", "check_sources", "engine_of", "source_of"]

# A clip, and what is doubtful about it.
Made = tuple[Audio, list[str]]
# Takes the item and the number of attempts that came before.
Source = Callable[[Item, int], Awaitable[Made]]


def check_sources(studio: Studio, plan: Plan) -> None:
    """Refuse a plan that cannot work before any clip is made. This blocks."""
    for name in plan.sources:
        try:
            source_of(studio, plan, name, 0, lambda _: None)
            if (system := _system(plan, name)) and system.model:
                _check_lines(studio, system, plan)
        except (InvalidInput, NotFound, TooLarge) as error:
            raise type(error)(f"“{name}”: {error.message}", param=error.param) from error


def source_of(studio: Studio, plan: Plan, name: str, seed: int, on_wait: OnWait) -> Source:
    """This blocks, since it lists folders."""
    system, reference = _system(plan, name), plan.reference
    if system and system.model:
        return partial(_speak, LocalSynthesizer(studio, on_wait), system, seed)
    # Any other reference is there for its voice, and says words of its own.
    says_the_text = bool(system) or plan.method is Method.MUSHRA
    if (origin := system or reference) and origin.folder:
        folder = Folder(Path(origin.folder))
        folder.require_any([item.id for item in plan.sentences])
        return partial(_from_file, lambda item: folder.read(item.id), says_the_text)
    if reference and reference.listed:
        files = Files()
        return partial(
            _from_file, lambda item: files.read(str(reference.listed_for(item))), says_the_text
        )
    voices = studio.voices.store
    voice = voices.get(OWNER, str(reference and reference.voice))
    return lambda *_: asyncio.to_thread(lambda: (voices.audio(voice, MAX_CLIP_S), []))


def engine_of(studio: Studio, plan: Plan, name: str) -> str | None:
    system = _system(plan, name)
    return studio.pool.resolve(system.model) if system and system.model else None


def _system(plan: Plan, name: str) -> System | None:
    return next((system for system in plan.systems if system.name == name), None)


def _check_lines(studio: Studio, system: System, plan: Plan) -> None:
    """A line's recordings must be there, and an example voice stands in for each."""
    facts, files = model_facts(studio, str(system.model)), Files()
    for item in plan.sentences:
        line, _ = line_for(facts, system, item, 0)
        for location in line.recordings.values():
            files.read(location)
        settings = line.settings | dict.fromkeys(line.recordings, next(iter(example_voices())))
        order = Order(model=facts.name, text=line.text, settings=settings, seed=line.seed)
        studio.check(OWNER, order)


async def _from_file(
    read: Callable[[Item], bytes], says_the_text: bool, item: Item, _: int
) -> Made:
    def decode() -> Made:
        audio = decode_recording(io.BytesIO(read(item)), longest_s=MAX_CLIP_S, rate_hz=None)
        findings = check_segment(audio, as_heard(item.text) * says_the_text, cut_off=False)
        return audio, [finding.message for finding in findings]

    return await asyncio.to_thread(decode)


async def _speak(
    synthesizer: LocalSynthesizer, system: System, seed: int, item: Item, attempt: int
) -> Made:
    async with Orders(synthesizer) as orders:
        line, left_out = line_for(await orders.model(system.model), system, item, seed, attempt)
        order, _ = await orders.order(line)
        async with synthesizer.speak(order, Care(mend=False)) as sound:
            facts = sound.facts
            if facts.duration_s > MAX_CLIP_S:
                raise TooLarge(
                    f"It lasts {facts.duration_s:.0f} s, and a clip may last {MAX_CLIP_S} s."
                )
            doubts = left_out + facts.warnings + [finding.message for finding in facts.findings]
            return await asyncio.to_thread(sound.whole), doubts
