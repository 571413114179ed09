"""`voicebooth preview`."""

import asyncio
from typing import Annotated

from rich.console import Console
from rich.text import Text
from typer import Argument, Option

from voicebooth.cli.opening import own_studio
from voicebooth.cli.options import Checkpoints, Engines, Files, Model, ModelSettings, Voice
from voicebooth.cli.say.ordering import read_settings, read_text
from voicebooth.cli.terminal import tell
from voicebooth.core.people import OWNER
from voicebooth.studio.preview import Preview
from voicebooth.studio.synthesis.local import LocalSynthesizer
from voicebooth.studio.synthesis.orders import Orders, line_from


def preview(
    text: Annotated[str | None, Argument(help="The text to look at.")] = None,
    file: Files = None,
    model: Model = "piper",
    voice: Voice = None,
    settings: ModelSettings = None,
    as_json: Annotated[bool, Option("--json", help="Print it all as JSON.")] = False,
    engine: Engines = None,
    checkpoint: Checkpoints = None,
) -> None:
    """Show the words that a model would be sent for each segment. It needs no engine."""
    line = line_from(read_text(text, file), model, voice, None, "", None, read_settings(settings))

    async def run() -> Preview:
        async with (
            own_studio(engine=engine, checkpoint=checkpoint) as studio,
            Orders(LocalSynthesizer(studio, on_note=tell)) as orders,
        ):
            order, _ = await orders.order(line)
            return studio.preview(OWNER, order)

    shown = asyncio.run(run())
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
