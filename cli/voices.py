"""`voicebooth voices`."""

import asyncio
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from cli.opening import own_studio
from core.people import OWNER

app = Typer(help="Keep voices to clone.", no_args_is_help=True)


@app.command()
def add(
    name: str,
    clip: Annotated[Path, Argument(help="Any recording, audio or video.")],
    transcript: Annotated[str, Option(help="What is said in it. Some models need this.")] = "",
) -> None:
    """Save a recording as a voice, for every model that clones."""
    from cli.say.ordering import add_clip
    from cli.terminal import tell
    from engines.models import models_that

    async def run() -> None:
        async with own_studio() as studio:
            prepared = await add_clip(studio, clip, transcript, None, transcribe=True)
            voice = await studio.voices.save(OWNER, prepared.id, name, None)
            tell(f"Saved the voice {voice.name}: {voice.duration_s:.1f} s.")
            if not voice.transcript:
                needy = models_that(lambda kind: kind.needs_transcript)
                tell(f"It has no transcript, which {needy} needs. {studio.transcriber.how_to_get}")

    asyncio.run(run())


@app.command("list")
def list_voices() -> None:
    """List the saved and the example voices."""
    from cli.terminal import print_table

    async def run() -> None:
        async with own_studio() as studio:
            rows = [
                (
                    v.id if v.is_example else str(v.name),
                    f"{v.duration_s:.1f} s",
                    v.label,
                    v.transcript,
                )
                for v in studio.voices.store.voices(OWNER)
            ]
        print_table(("Name", "Length", "From", "Transcript"), rows)

    asyncio.run(run())


@app.command()
def rename(name: str, new_name: str) -> None:
    """Give a voice another name. Its takes can still be resumed and remade."""

    async def run() -> None:
        async with own_studio() as studio:
            studio.voices.edit(OWNER, name, name=new_name)

    asyncio.run(run())


@app.command()
def remove(name: str) -> None:
    """Delete a voice and its recording. Takes made with it stay."""

    async def run() -> None:
        async with own_studio() as studio:
            studio.voices.remove(OWNER, name)

    asyncio.run(run())
