"""`voicebooth say`."""

import asyncio
from typing import Annotated

from typer import Argument, Option

from voicebooth.cli import options as flag
from voicebooth.cli.say.ordering import read_settings, read_text
from voicebooth.cli.say.recording import Destination, record
from voicebooth.core.settings import load_settings
from voicebooth.studio.audio.finish import Finish
from voicebooth.studio.storage.files import protect_inputs
from voicebooth.studio.synthesis.base import CheckOptions
from voicebooth.studio.synthesis.orders import line_from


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
    destination = Destination(output, captions, Finish(loudness, rate))
    text = read_text(text, file)
    if reference:
        # A mistyped name is better known before an engine or a server is waited for.
        reference.expanduser().stat()
    line = line_from(text, model, voice, reference, transcript, seed, read_settings(settings))
    app_settings = load_settings(engine=engine, checkpoint=checkpoint, server=server)
    texts = ["/dev/stdin" if str(path) == "-" else path for path in file or ()]
    protect_inputs((output, captions), (*texts, *line.recordings.values()), app_settings.data_dir)
    asyncio.run(record(app_settings, line, CheckOptions(proofread=check), destination, consent))
