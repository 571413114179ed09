"""`voicebooth say`."""

import asyncio
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cli.opening import own_studio
from cli.options import Captions, Checkpoints, Engines, Files, Model, ModelSettings, Output, Voice
from core.people import OWNER


def say(
    output: Output,
    text: Annotated[str | None, Argument(help="What to say.")] = None,
    file: Files = None,
    model: Model = "piper",
    voice: Voice = None,
    reference: Annotated[Path | None, Option(help="A recording of the voice to clone.")] = None,
    transcript: Annotated[str, Option(help="What is said in that recording.")] = "",
    seed: Annotated[int | None, Option(help="Repeat an earlier take.")] = None,
    settings: ModelSettings = None,
    captions: Captions = None,
    check: Annotated[bool, Option("--check", help="Have Whisper look for misread words.")] = False,
    engine: Engines = None,
    checkpoint: Checkpoints = None,
) -> None:
    """Speak a text into a file. The take is also kept in the library."""
    from cli.say.ordering import Wish, order_for, read_text
    from cli.say.recording import Destination, record

    destination = Destination(output, captions)
    wish = Wish(model, read_text(text, file), voice, reference, transcript, seed, settings or [])

    async def run() -> None:
        async with own_studio(engine=engine, checkpoint=checkpoint) as studio:
            if check:
                studio.require_transcriber()
            job = studio.start(OWNER, await order_for(studio, wish))
            await record(studio, job, destination, proofread=check)

    asyncio.run(run())
