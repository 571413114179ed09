"""Where a test's clips come from: a model by way of the studio, a folder, or a saved voice."""

import io
from collections.abc import Callable, Collection
from pathlib import Path

from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput, NotFound, TooLarge, VoiceboothError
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
from voicebooth.studio.script.preparing import as_heard
from voicebooth.studio.studio import Studio
from voicebooth.studio.synthesis.local import model_facts

# A clip, and what is doubtful about it.
Made = tuple[Audio, list[str]]

_REFUSALS = (InvalidInput, NotFound, TooLarge)


def check_sources(studio: Studio, plan: Plan, names: Collection[str] | None = None) -> None:
    """Refuse a plan that cannot work before any clip is made. This blocks.

    `names` are the sources that are needed, if not all are.
    """
    for name in (name for name in plan.sources if names is None or name in names):
        where = f"“{name}”"
        try:
            if not (system := speaker_named(plan, name)):
                recorded_source(studio, plan, name)
            elif refused := _refusals(studio, system, plan):
                messages = [error.message for error in refused.values()]
                item, first = next(iter(refused.items()))
                # What every line meets alike is the system's own fault.
                if messages.count(first.message) < len(plan.sentences):
                    where += f", sentence {item}"
                raise first
        except _REFUSALS as error:
            raise type(error)(f"{where}: {error.message}", param=error.param) from error


def speaker_named(plan: Plan, name: str) -> System | None:
    """The system of that name, if a model speaks for it."""
    return next((system for system in plan.systems if system.name == name and system.model), None)


def recorded_source(studio: Studio, plan: Plan, name: str) -> Callable[[Item], Made]:
    """What reads the clips of a source for which no model speaks. Both block."""
    system = next((system for system in plan.systems if system.name == name), None)
    reference = plan.reference
    # Any other reference is there for its voice, and says words of its own.
    says_the_text = bool(system) or plan.method is Method.MUSHRA
    if (origin := system or reference) and origin.folder:
        folder = Folder(Path(origin.folder))
        folder.require_any([item.id for item in plan.sentences])
        return lambda item: _decoded(folder.read(item.id), item, says_the_text)
    if reference and reference.listed:
        read = Files().read
        return lambda item: _decoded(read(str(reference.listed_for(item))), item, says_the_text)
    voices = studio.voices.store
    voice = voices.get(OWNER, str(reference and reference.voice))
    return lambda _: (voices.audio(voice, MAX_CLIP_S), [])


def _refusals(studio: Studio, system: System, plan: Plan) -> dict[str, VoiceboothError]:
    """A line's recordings must be there, and an example voice stands in for each."""
    facts, files = model_facts(studio, str(system.model)), Files()
    refused: dict[str, VoiceboothError] = {}
    for item in plan.sentences:
        try:
            line, _ = line_for(facts, system, item, 0)
            for location in line.recordings.values():
                files.read(location)
            settings = line.settings | dict.fromkeys(line.recordings, next(iter(example_voices())))
            order = Order(model=facts.name, text=line.text, settings=settings, seed=line.seed)
            studio.check(OWNER, order)
        except _REFUSALS as error:
            refused[item.id] = error
    return refused


def _decoded(data: bytes, item: Item, says_the_text: bool) -> Made:
    audio = decode_recording(io.BytesIO(data), longest_s=MAX_CLIP_S, rate_hz=None)
    findings = check_segment(audio, as_heard(item.text) * says_the_text, cut_off=False)
    return audio, [finding.message for finding in findings]
