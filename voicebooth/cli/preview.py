"""`voicebooth preview`."""

from typing import Annotated

from rich.console import Console
from rich.text import Text
from typer import Argument, Option

from voicebooth.cli import options as flag
from voicebooth.cli.opening import here_or_there
from voicebooth.cli.say.ordering import read_settings, read_text
from voicebooth.cli.terminal import tell
from voicebooth.core.people import OWNER
from voicebooth.studio.preview import Preview
from voicebooth.studio.studio import Studio
from voicebooth.studio.synthesis.local import LocalSynthesizer
from voicebooth.studio.synthesis.orders import Orders, line_from
from voicebooth.studio.synthesis.remote import RemoteSynthesizer


def preview(
    text: Annotated[str | None, Argument(help="The text to look at.")] = None,
    file: flag.Files = None,
    model: flag.Model = "piper",
    voice: flag.Voice = None,
    settings: flag.ModelSettings = None,
    as_json: Annotated[bool, Option("--json", help="Print it all as JSON.")] = False,
    engine: flag.Engines = None,
    checkpoint: flag.Checkpoints = None,
    server: flag.Server = None,
    consent: flag.Consent = False,
) -> None:
    """Show the words that a model would be sent for each segment. It needs no engine."""
    line = line_from(read_text(text, file), model, voice, None, "", None, read_settings(settings))

    async def here(studio: Studio) -> Preview:
        async with Orders(LocalSynthesizer(studio, on_note=tell)) as orders:
            order, _ = await orders.order(line)
            return studio.preview(OWNER, order)

    async def there(remote: RemoteSynthesizer) -> Preview:
        async with Orders(remote) as orders:
            order, _ = await orders.order(line)
            reply = await remote.server.ask("POST", "api/text/segments", json=order.model_dump())
            return Preview.model_validate_json(reply.content)

    shown = here_or_there(here, there, consent, engine=engine, checkpoint=checkpoint, server=server)
    if as_json:
        print(shown.model_dump_json(indent=2))
    else:
        _print(shown)


def _print(shown: Preview) -> None:
    console = Console(soft_wrap=True)
    for warning in shown.warnings:
        tell(warning)
    for number, segment in enumerate(shown.segments, 1):
        marks = " · ".join(filter(None, (segment.language_name, segment.voice, segment.emotion)))
        console.print(Text(f"{number}. {marks}".rstrip(), "dim"))
        words = [(each.sent, "bold" * (each.sent != each.typed)) for each in segment.stretches]
        console.print(Text.assemble("   ", *words))
        for each in segment.stretches:
            if each.sent.strip() != each.typed.strip():
                typed, sent = each.typed.strip() or "(nothing)", each.sent.strip() or "(nothing)"
                console.print(Text(f"     {typed} → {sent}", "dim"))
