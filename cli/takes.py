"""`voicebooth takes`."""

import asyncio
from datetime import datetime
from typing import Annotated

from typer import Argument, Option, Typer

from cli.opening import own_studio
from cli.options import Captions, Checkpoints, Engines, Output
from core.people import OWNER

app = Typer(help="Find, finish and export takes.", no_args_is_help=True)

TakeId = Annotated[str, Argument(metavar="ID", help="As `voicebooth takes list` shows it.")]


@app.command("list")
def list_takes(
    search: Annotated[str, Argument(help="Words that the text holds.")] = "",
    limit: Annotated[int, Option(min=1, help="How many, from the newest.")] = 20,
) -> None:
    """List takes, newest first."""
    from cli.terminal import print_table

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
                take.opening[:60],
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
) -> None:
    """Finish a take that was stopped, without remaking the segments that it has."""
    from cli.say.recording import Destination, record

    destination = Destination(output, captions)

    async def run() -> None:
        async with own_studio(engine=engine, checkpoint=checkpoint) as studio:
            await record(studio, studio.resume(OWNER, take_id), destination, proofread=False)

    asyncio.run(run())


@app.command()
def export(take_id: TakeId, output: Output, captions: Captions = None) -> None:
    """Write a take to a file, as far as it has been made."""
    from cli.say.recording import Destination
    from cli.terminal import tell

    destination = Destination(output, captions)

    async def run() -> None:
        async with own_studio() as studio:
            take = studio.take(OWNER, take_id)
            destination.write(studio, take)
        if take.status != "finished":
            tell(f"This take is incomplete: {output} holds its first {take.duration_s:.1f} s.")

    asyncio.run(run())
