"""Seeing a take through in the terminal: progress, retries, and the files at the end."""

import asyncio
import shlex
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from voicebooth.cli.terminal import tell
from voicebooth.core.errors import VoiceboothError
from voicebooth.core.people import OWNER
from voicebooth.runtime.base import Waiting
from voicebooth.studio.audio.finish import AS_MADE, Finish
from voicebooth.studio.retries import Retries, Setback
from voicebooth.studio.studio import Studio
from voicebooth.studio.synthesis.base import Sound
from voicebooth.studio.takes.captions import Cue, captions
from voicebooth.studio.takes.export import (
    AUDIO_FORMATS,
    CAPTION_FORMATS,
    cues_of,
    export_audio,
    format_to_write,
)
from voicebooth.studio.takes.job import Job
from voicebooth.studio.takes.take import Take
from voicebooth.studio.takes.timeline import Entered

_LINES_IN_A_LOG = 10


@dataclass(frozen=True)
class Destination:
    """Checked when it is made, so that no work is done for a file that cannot be written."""

    audio: Path
    captions: Path | None
    finish: Finish = AS_MADE

    def __post_init__(self) -> None:
        format_to_write(self.audio, AUDIO_FORMATS)
        self.finish.check_format(_format_of(self.audio))
        if self.captions:
            format_to_write(self.captions, CAPTION_FORMATS)

    def write(self, studio: Studio, take: Take) -> None:
        notes = export_audio(take, studio.takes, self.audio, _format_of(self.audio), self.finish)
        self._add(notes, cues_of(take))

    def write_sound(self, sound: Sound) -> None:
        self._add(sound.write(self.audio, _format_of(self.audio), self.finish), sound.facts.cues)

    def tell_written(self, duration_s: float, model: str, seed: int | None) -> None:
        seeded = "" if seed is None else f", seed {seed}"
        tell(f"Wrote {self.audio}: {duration_s:.1f} s by {model}{seeded}.")

    def _add(self, notes: list[str], cues: list[Cue]) -> None:
        for note in notes:
            tell(note)
        if self.captions:
            self.captions.write_text(captions(cues, _format_of(self.captions)), encoding="utf-8")


async def record(studio: Studio, job: Job, destination: Destination, *, proofread: bool) -> None:
    take = job.take
    made_before = {part.position for part in take.parts if part.is_made}
    for warning in take.warnings:
        tell(warning)
    try:
        await _show_progress(job)
        await job.wait()
    except VoiceboothError as error:
        raise VoiceboothError(
            f"{error.message}{_how_to_resume(studio, take, destination)}"
        ) from error
    except asyncio.CancelledError:
        tell(f"Stopped.{_how_to_resume(studio, take, destination)}")
        raise
    retries = Retries(studio, OWNER, take.id, proofread)
    for part in take.parts:
        if part.position not in made_before:
            async for setback in retries.mend(part):
                _report(setback, take.id, part.position)
    take = studio.take(OWNER, take.id)
    await asyncio.to_thread(destination.write, studio, take)
    destination.tell_written(take.duration_s, take.engine, take.seed)
    if retries.whisper_problem:
        raise VoiceboothError(f"Its words were not all checked. {retries.whisper_problem}")


async def _show_progress(job: Job) -> None:
    """A bar on a terminal. In a log, a few plain lines, and only for a long text or wait."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    logged: object = None
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        row = bar.add_task("Speaking", total=None)
        async with aclosing(job.follow()) as events:
            async for event in events:
                stage: object = logged
                if isinstance(event, Waiting):
                    message, share = event.message, event.progress
                    stage = logged if share is None else message.split()[0]
                elif isinstance(event, Entered) and job.is_planned:
                    done, total = event.part.position, len(job.take.parts)
                    message, share = f"Segment {done + 1} of {total}", done / total
                    stage = int(share * _LINES_IN_A_LOG) if total > _LINES_IN_A_LOG else logged
                else:
                    continue
                bar.update(row, description=message, completed=share or 0, total=1)
                if stage != logged and not console.is_terminal:
                    logged = stage
                    tell(message)


def _report(setback: Setback, take_id: str, position: int) -> None:
    segment = f"Segment {position + 1}"
    match setback.kind:
        case "again":
            tell(f"{segment}: {setback.reason} Trying it again.")
        case "failed":
            tell(setback.reason)
        case "doubtful":
            tell(f"{segment} is still doubtful, so listen to it. {setback.reason}")
        case "cut_off":
            raise VoiceboothError(
                f"{segment} was cut off on every try, so no file was written. "
                f"Reword it, or get what there is with: voicebooth takes export {take_id} -o FILE"
            )


def _how_to_resume(studio: Studio, take: Take, destination: Destination) -> str:
    if not (made := sum(part.is_made for part in take.parts)):
        return ""
    command = ["voicebooth", "takes", "resume", take.id, "-o", str(destination.audio)]
    command += [f"--captions={destination.captions}"] if destination.captions else []
    wanted = {"loudness": destination.finish.loudness_lufs, "rate": destination.finish.rate_hz}
    command += [f"--{name}={value:g}" for name, value in wanted.items() if value]
    command += [f"--engine={entry}" for entry in studio.settings.engine]
    command += [f"--checkpoint={entry}" for entry in studio.settings.checkpoint]
    return f" {made} of {len(take.parts)} segments are kept. To go on: {shlex.join(command)}"


def _format_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")
