"""`voicebooth batch`."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from voicebooth.cli import options as flag
from voicebooth.cli.progress import showing_progress
from voicebooth.cli.say.ordering import read_settings
from voicebooth.cli.terminal import tell
from voicebooth.core.errors import VoiceboothError
from voicebooth.core.settings import load_settings
from voicebooth.studio.audio.finish import Finish
from voicebooth.studio.batch import BatchResult, Options, Source, batch_into
from voicebooth.studio.batch.defaults import with_defaults
from voicebooth.studio.batch.manifest import MANIFEST, Row
from voicebooth.studio.lines.reading import read_list
from voicebooth.studio.synthesis.base import CheckOptions
from voicebooth.studio.synthesis.opening import open_synthesizer
from voicebooth.studio.synthesis.orders import Orders, line_from

_IDS_SHOWN, _MESSAGES_SHOWN = 3, 20


def batch(
    lines: Annotated[Path, Argument(metavar="LIST", help="A list of lines, or a zip with one.")],
    output: flag.Folder,
    model: flag.Model = "piper",
    voice: flag.Voice = None,
    reference: flag.Reference = None,
    transcript: flag.Transcript = "",
    seed: Annotated[int | None, Option(help="For every line that has none of its own.")] = None,
    settings: flag.ModelSettings = None,
    audio_format: Annotated[str, Option("--format", help="wav, flac, mp3 or opus.")] = "wav",
    loudness: flag.Loudness = None,
    rate: flag.Rate = None,
    check: flag.Check = False,
    again: Annotated[bool, Option("--again", help="Also remake doubtful lines.")] = False,
    overwrite: Annotated[
        bool,
        Option("--overwrite", help="Also replace files that were changed, or are not its own."),
    ] = False,
    engine: flag.Engines = None,
    checkpoint: flag.Checkpoints = None,
    server: flag.Server = None,
    consent: flag.Consent = False,
) -> None:
    """Speak each line of a list into a file. Run it again to make what is missing or changed."""
    checks, source = CheckOptions(proofread=check), Source(lines, overwrite)
    chosen = Options(
        audio_format.lower().lstrip("."), Finish(loudness, rate), checks, again, source
    )
    defaults = line_from("", model, voice, reference, transcript, seed, read_settings(settings))
    app_settings = load_settings(engine=engine, checkpoint=checkpoint, server=server)
    listed = read_list(lines)
    for note in listed.notes:
        tell(note)
    refused: set[str] = set()

    def on_checked(rows: list[Row]) -> None:
        refused.update(row.id for row in rows)
        tell_grouped("Cannot be spoken", ((row.id, str(row.error)) for row in rows))

    async def run() -> BatchResult:
        with showing_progress() as meter:
            async with (
                open_synthesizer(app_settings, meter.wait, consent=consent) as synthesizer,
                Orders(synthesizer) as orders,
            ):
                await orders.model(model)
                fill = partial(with_defaults, orders, defaults)
                return await batch_into(
                    output, orders, fill, listed.lines, chosen, meter.advance, on_checked
                )

    _conclude(asyncio.run(run()), refused)


def tell_grouped(heading: str, messages: Iterable[tuple[str, str]]) -> None:
    """Each message once, with the first few of the ids that have it."""
    groups = defaultdict(list)
    for line_id, message in messages:
        groups[message].append(line_id)
    for message, ids in list(groups.items())[:_MESSAGES_SHOWN]:
        more = f" and {len(ids) - _IDS_SHOWN:,} more" if len(ids) > _IDS_SHOWN else ""
        tell(f"{heading} ({', '.join(ids[:_IDS_SHOWN])}{more}): {message}")
    if len(groups) > _MESSAGES_SHOWN:
        tell(f"The manifest has {len(groups) - _MESSAGES_SHOWN:,} more of these.")


def _conclude(outcome: BatchResult, refused: set[str]) -> None:
    rows, failed, doubtful = outcome.rows, outcome.failed, outcome.doubtful
    tell_grouped("Note", ((row.id, warning) for row in rows for warning in row.warnings))
    tell_grouped("Doubtful", ((row.id, f.message) for row in doubtful for f in row.findings))
    tell_grouped("Failed", ((row.id, str(row.error)) for row in failed if row.id not in refused))
    summary = (
        f"{outcome.made:,} made, {outcome.reused:,} already there, "
        f"{len(failed):,} failed. {f'{len(doubtful):,} of the files doubtful. ' * bool(doubtful)}"
        f"See {outcome.folder / MANIFEST}."
    )
    if failed:
        raise VoiceboothError(f"{summary} Run it again to retry the lines that failed.")
    tell(summary)
