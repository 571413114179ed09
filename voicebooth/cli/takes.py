"""`voicebooth takes`."""

import asyncio
import re
import sys
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer, confirm

from voicebooth.cli.opening import own_settings, own_studio
from voicebooth.cli.options import Captions, Checkpoints, Engines, Files, Loudness, Output, Rate
from voicebooth.cli.say.ordering import read_text
from voicebooth.cli.say.recording import Destination, record_the_rest
from voicebooth.cli.terminal import print_table, tell
from voicebooth.core.errors import Conflict, InvalidInput, NotFound
from voicebooth.core.people import OWNER
from voicebooth.listening.methods import counted
from voicebooth.studio.audio.finish import Finish
from voicebooth.studio.directing import undo_update
from voicebooth.studio.storage.files import protect_inputs
from voicebooth.studio.studio import Studio
from voicebooth.studio.synthesis.local import sound_of
from voicebooth.studio.takes.stems import write_folder

app = Typer(help="Find, finish, update, export and remove takes.", no_args_is_help=True)

TakeId = Annotated[str, Argument(metavar="ID", help="As `voicebooth takes list` shows it.")]
MaybeOutput = Annotated[
    Path | None, Option("--output", "-o", help="A .wav, .flac, .mp3 or .opus file to write.")
]

_UNITS_S = {"min": 60, "h": 3600, "d": 86_400, "w": 604_800}


@app.command("list")
def list_takes(
    search: Annotated[str, Argument(help="Words that the text holds.")] = "",
    limit: Annotated[int, Option(min=1, help="How many, from the newest.")] = 20,
) -> None:
    """List takes, newest first."""

    async def run() -> None:
        async with own_studio() as studio:
            takes = studio.takes.find(OWNER, search=search, limit=limit)
        rows = [
            (
                take.id,
                f"{datetime.fromtimestamp(take.created_at):%Y-%m-%d %H:%M}",
                take.engine,
                take.status,
                f"{take.duration_s:.1f} s",
                (take.name or take.opening)[:60],
            )
            for take in takes
        ]
        print_table(("Id", "Made", "Model", "Status", "Length", "Text"), rows)

    asyncio.run(run())


@app.command()
def resume(
    take_id: TakeId,
    output: Output,
    captions: Captions = None,
    engine: Engines = None,
    checkpoint: Checkpoints = None,
    loudness: Loudness = None,
    rate: Rate = None,
) -> None:
    """Finish a take that was stopped, without remaking the segments that it has."""
    destination = Destination(output, captions, Finish(loudness, rate))
    settings = own_settings(engine=engine, checkpoint=checkpoint)
    protect_inputs((output, captions), (), settings.data_dir)
    asyncio.run(record_the_rest(settings, take_id, destination))


@app.command()
def update(
    take_id: TakeId,
    text: Annotated[str | None, Argument(help="The take's whole text, as changed.")] = None,
    file: Files = None,
    output: MaybeOutput = None,
    captions: Captions = None,
    engine: Engines = None,
    checkpoint: Checkpoints = None,
    loudness: Loudness = None,
    rate: Rate = None,
) -> None:
    """Have a take follow a changed text, making only the segments that differ."""
    destination = _destination(output, captions, Finish(loudness, rate))
    settings = own_settings(engine=engine, checkpoint=checkpoint)
    protect_inputs((output, captions), file or (), settings.data_dir)
    asyncio.run(record_the_rest(settings, take_id, destination, read_text(text, file)))


@app.command()
def undo(take_id: TakeId) -> None:
    """Put a take back as it was before its last update."""

    async def run() -> None:
        async with own_studio() as studio:
            take = await undo_update(studio, OWNER, take_id)
        tell(f"Undone. The take has {counted(len(take.parts), 'segment')}, and is {take.status}.")

    asyncio.run(run())


@app.command("name")
def name_take(take_id: TakeId, name: str) -> None:
    """Give a take a name, by which it is listed, found and downloaded."""

    async def run() -> None:
        async with own_studio() as studio:
            studio.takes.rename(OWNER, take_id, name)

    asyncio.run(run())


@app.command()
def export(
    take_id: TakeId,
    output: MaybeOutput = None,
    lines: Annotated[
        Path | None, Option(metavar="DIR", help="A new folder for each line, each voice and cues.")
    ] = None,
    captions: Captions = None,
    loudness: Loudness = None,
    rate: Rate = None,
) -> None:
    """Write a take to a file or as stems, as far as it has been made."""
    if not (output or lines):
        raise InvalidInput("Give -o with a file to write, or --lines with a folder.")
    if lines and (loudness or rate):
        raise InvalidInput("--lines writes the sound as it was made, without --loudness or --rate.")
    destination = _destination(output, captions, Finish(loudness, rate))

    async def run() -> None:
        async with own_studio() as studio:
            protect_inputs((output, captions, lines), (), studio.settings.data_dir)
            take = await studio.take_to_hear(OWNER, take_id)
            if lines:
                write_folder(take, studio.takes.files_of(take), lines)
            if destination:
                destination.write(sound_of(studio, take))
        if take.status != "finished":
            written = output or lines
            tell(f"This take is incomplete: {written} holds its first {take.duration_s:.1f} s.")

    asyncio.run(run())


def _destination(output: Path | None, captions: Path | None, finish: Finish) -> Destination | None:
    if not output and (captions or finish != Finish()):
        raise InvalidInput("--captions, --loudness and --rate go with -o. Give that too.")
    return Destination(output, captions, finish) if output else None


@app.command()
def remove(
    take_ids: Annotated[list[str] | None, Argument(metavar="[ID]...", show_default=False)] = None,
    older_than: Annotated[
        str | None, Option(metavar="AGE", help="All the unstarred takes older than 12h, 30d or 2w.")
    ] = None,
    yes: Annotated[bool, Option("--yes", help="With --older-than, do not ask first.")] = False,
) -> None:
    """Delete takes and their audio, by id or by age."""
    if bool(take_ids) == (older_than is not None):
        raise InvalidInput("Give either the ids of takes, or an age such as --older-than 30d.")
    before = None if older_than is None else time.time() - _age_s(older_than)

    async def run() -> None:
        async with own_studio() as studio:
            if before is None:
                doomed = [_at_rest(studio, take_id) for take_id in dict.fromkeys(take_ids or ())]
            else:
                old = studio.takes.find(OWNER, before=before, limit=sys.maxsize)
                doomed = [take.id for take in old if not take.starred and take.status != "running"]
                if doomed and not yes:
                    confirm(
                        f"Delete {counted(len(doomed), 'take')} older than {older_than}?",
                        abort=True,
                    )
            for take_id in doomed:
                # The page may have deleted it meanwhile.
                with suppress(NotFound):
                    await studio.delete(OWNER, take_id)
        tell(f"Removed {counted(len(doomed), 'take')}.")

    asyncio.run(run())


def _at_rest(studio: Studio, take_id: str) -> str:
    try:
        status = studio.take(OWNER, take_id).status
    except NotFound:
        raise NotFound(f"There is no take {take_id!r}, so none was removed.") from None
    if status == "running":
        raise Conflict(f"The take {take_id} is still being made, so none was removed.")
    return take_id


def _age_s(age: str) -> float:
    if not (found := re.fullmatch(r"(\d+(?:\.\d+)?) ?(min|[hdw])", age.strip())):
        raise InvalidInput(
            f"{age!r} is not an age. Give minutes, hours, days or weeks: 90min, 12h, 30d or 2w."
        )
    return float(found[1]) * _UNITS_S[found[2]]
