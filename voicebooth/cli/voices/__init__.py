"""`voicebooth voices`."""

import asyncio
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from voicebooth.cli.opening import own_studio, server_settings
from voicebooth.cli.options import Consent, Server
from voicebooth.cli.terminal import print_table, tell
from voicebooth.cli.voices import remotely
from voicebooth.core.people import OWNER
from voicebooth.core.settings import load_settings
from voicebooth.models import models_that
from voicebooth.studio.lines.tables import read_file
from voicebooth.studio.synthesis.local import LocalSynthesizer
from voicebooth.studio.synthesis.orders import largest_recording_mb

app = Typer(help="Keep voices to clone.", no_args_is_help=True)


@app.command()
def add(
    name: str,
    clip: Annotated[Path, Argument(help="Any recording, audio or video.")],
    transcript: Annotated[str, Option(help="What is said in it. Some models need this.")] = "",
    server: Server = None,
    consent: Consent = False,
) -> None:
    """Save a recording as a voice, for every model that clones."""
    settings = load_settings(server=server)
    data = read_file(clip, largest_recording_mb(settings))
    about = {"model": "", "field": "", "label": clip.name, "transcript": transcript}

    async def save_here() -> tuple[dict[str, Any], str]:
        async with own_studio() as studio:
            here = LocalSynthesizer(studio, keep=True, on_note=tell)
            made = await here.add_recording(data, **about)
            saved = await studio.voices.save(OWNER, made.clip_id, name, None)
            return vars(saved), studio.transcriber.how_to_get

    if settings.server:
        voice = remotely.add(settings, name, data, about, consent)
        advice = "Add it again with --transcript."
    else:
        voice, advice = asyncio.run(save_here())
    tell(f"Saved the voice {voice['name']}: {voice['duration_s']:.1f} s.")
    if not voice["transcript"]:
        needy = models_that(lambda kind: kind.needs_transcript)
        tell(f"It has no transcript, which {needy} needs. {advice}")


@app.command("list")
def list_voices(server: Server = None) -> None:
    """List the saved and the example voices."""

    async def listed_here() -> list[dict[str, Any]]:
        async with own_studio() as studio:
            return [vars(v) | {"example": v.is_example} for v in studio.voices.store.voices(OWNER)]

    settings = server_settings(server)
    rows = [
        (
            v["id" if v["example"] else "name"],
            f"{v['duration_s']:.1f} s",
            v["label"],
            v["transcript"],
        )
        for v in (remotely.listed(settings) if settings else asyncio.run(listed_here()))
    ]
    print_table(("Name", "Length", "From", "Transcript"), rows)


@app.command()
def rename(name: str, new_name: str, server: Server = None) -> None:
    """Give a voice another name. Its takes can still be resumed and remade."""

    async def run() -> None:
        async with own_studio() as studio:
            studio.voices.edit(OWNER, name, name=new_name)

    if settings := server_settings(server):
        remotely.change(settings, name, "PATCH", {"name": new_name})
    else:
        asyncio.run(run())


@app.command()
def remove(name: str, server: Server = None) -> None:
    """Delete a voice and its recording. Takes made with it stay."""

    async def run() -> None:
        async with own_studio() as studio:
            studio.voices.remove(OWNER, name)

    if settings := server_settings(server):
        remotely.change(settings, name, "DELETE")
    else:
        asyncio.run(run())
