"""`voicebooth say`."""

import asyncio
from typing import Annotated

from typer import Argument, Option

from voicebooth.cli import options as flag
from voicebooth.cli.opening import own_studio, server_settings
from voicebooth.core.people import OWNER


def say(
    output: flag.Output,
    text: Annotated[str | None, Argument(help="What to say.")] = None,
    file: flag.Files = None,
    model: flag.Model = "piper",
    voice: flag.Voice = None,
    reference: flag.Reference = None,
    transcript: flag.Transcript = "",
    seed: Annotated[int | None, Option(help="Repeat an earlier take.")] = None,
    settings: flag.ModelSettings = None,
    captions: flag.Captions = None,
    check: flag.Check = False,
    engine: flag.Engines = None,
    checkpoint: flag.Checkpoints = None,
    loudness: flag.Loudness = None,
    rate: flag.Rate = None,
    server: flag.Server = None,
    consent: flag.Consent = False,
) -> None:
    """Speak a text into a file. Without --server, the take is also kept in the library."""
    from voicebooth.cli.say.ordering import Wish, order_for, read_text
    from voicebooth.cli.say.recording import Destination, record
    from voicebooth.cli.say.remotely import say_remotely
    from voicebooth.studio.audio.finish import Finish
    from voicebooth.studio.synthesis.base import Care

    destination = Destination(output, captions, Finish(loudness, rate))
    wish = Wish(model, read_text(text, file), voice, reference, transcript, seed, settings or [])

    async def run() -> None:
        async with own_studio(engine=engine, checkpoint=checkpoint) as studio:
            if check:
                studio.require_transcriber()
            job = studio.start(OWNER, await order_for(studio, wish))
            await record(studio, job, destination, proofread=check)

    if remote := server_settings(server, engine=engine, checkpoint=checkpoint):
        care = Care(proofread=check)
        asyncio.run(say_remotely(remote, wish.as_line(), destination, care, consent))
    else:
        asyncio.run(run())
