"""Seeing a take through in the terminal: its progress, its files, and how to go on with it."""

import asyncio
import shlex
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from voicebooth.cli.progress import Meter, showing_progress
from voicebooth.cli.terminal import tell
from voicebooth.core.errors import VoiceboothError
from voicebooth.core.settings import Settings
from voicebooth.studio.audio.finish import Finish
from voicebooth.studio.lines.line import Line
from voicebooth.studio.studio import open_studio
from voicebooth.studio.synthesis.base import CheckOptions, Sound, Spoken
from voicebooth.studio.synthesis.local import LocalSynthesizer
from voicebooth.studio.synthesis.one_line import speaking
from voicebooth.studio.synthesis.opening import open_remote
from voicebooth.studio.takes.captions import captions
from voicebooth.studio.takes.export import AUDIO_FORMATS, CAPTION_FORMATS, format_to_write
from voicebooth.studio.takes.take import Take


@dataclass(frozen=True)
class Destination:
    """Checked when it is made, so that no work is done for a file that cannot be written."""

    audio: Path
    captions: Path | None
    finish: Finish

    def __post_init__(self) -> None:
        self.finish.check_format(format_to_write(self.audio, AUDIO_FORMATS))
        if self.captions:
            format_to_write(self.captions, CAPTION_FORMATS)

    def write(self, sound: Sound) -> None:
        for note in sound.write(self.audio, _format_of(self.audio), self.finish):
            tell(note)
        if self.captions:
            text = captions(sound.facts.cues, _format_of(self.captions))
            self.captions.write_text(text, encoding="utf-8")


async def record(
    settings: Settings, line: Line, checks: CheckOptions, destination: Destination, consent: bool
) -> None:
    # A take that is made here has told its warnings before the work, and a server's has not.
    tell_once = cache(tell)
    with showing_progress() as meter:
        opening = (
            open_remote(settings, meter.wait, consent=consent)
            if settings.server
            else _keeping(settings, destination, meter, tell_once)
        )
        async with opening as synthesizer, speaking(synthesizer, settings, line, checks) as sound:
            for warning in sound.facts.warnings:
                tell_once(warning)
            await asyncio.to_thread(destination.write, sound)
    _conclude(sound.facts, destination)


async def record_the_rest(
    settings: Settings, take_id: str, destination: Destination | None, text: str | None = None
) -> None:
    with showing_progress() as meter:
        async with _keeping(settings, destination, meter, tell) as synthesizer:
            sound = await synthesizer.resume(take_id, text)
            sound.facts.refuse_cut_off()
            if destination:
                await asyncio.to_thread(destination.write, sound)
    _conclude(sound.facts, destination)


@asynccontextmanager
async def _keeping(
    settings: Settings,
    destination: Destination | None,
    meter: Meter,
    on_note: Callable[[str], None],
) -> AsyncIterator[LocalSynthesizer]:
    """Whatever ends the work early says what the library has of the take."""
    takes: list[Take] = []

    def advice() -> str:
        return _how_to_go_on(settings, takes[0], destination) if takes else ""

    async with open_studio(settings) as studio:
        studio.watchers.append(lambda job: takes.append(job.take))
        try:
            yield LocalSynthesizer(
                studio, meter.wait, keep=True, on_progress=meter.advance, on_note=on_note
            )
        except VoiceboothError as error:
            raise VoiceboothError(f"{error.message}{advice()}") from error
        except asyncio.CancelledError:
            tell(f"Stopped.{advice()}")
            raise


def _conclude(facts: Spoken, destination: Destination | None) -> None:
    for doubt in facts.doubts:
        tell(f"Segment {doubt.segment} is still doubtful, so listen to it. {doubt.reasons}")
    seeded = "" if facts.seed is None else f", seed {facts.seed}"
    done = f"Wrote {destination.audio}" if destination else "The take is up to date"
    tell(f"{done}: {facts.duration_s:.1f} s by {facts.model}{seeded}.")
    if facts.unchecked:
        raise VoiceboothError(facts.unchecked)


def _how_to_go_on(settings: Settings, take: Take, destination: Destination | None) -> str:
    if take.damage or not (made := sum(part.is_made for part in take.parts)):
        return ""
    if take.status == "finished":
        return f" To get what there is: voicebooth takes export {take.id} -o FILE"
    if not destination:
        return f" {made} of {len(take.parts)} segments are kept. Run the same command to go on."
    command = ["voicebooth", "takes", "resume", take.id, "-o", str(destination.audio)]
    command += [f"--captions={destination.captions}"] if destination.captions else []
    wanted = {"loudness": destination.finish.loudness_lufs, "rate": destination.finish.rate_hz}
    command += [f"--{name}={value:g}" for name, value in wanted.items() if value]
    command += [f"--engine={entry}" for entry in settings.engine]
    command += [f"--checkpoint={entry}" for entry in settings.checkpoint]
    return f" {made} of {len(take.parts)} segments are kept. To go on: {shlex.join(command)}"


def _format_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")
