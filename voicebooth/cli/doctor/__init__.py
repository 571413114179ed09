"""`voicebooth doctor`."""

import asyncio
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Option

from voicebooth.cli.doctor.visit import require_sound, visit
from voicebooth.cli.options import Checkpoints, Engines
from voicebooth.core.settings import load_settings
from voicebooth.studio.storage.checkup import check_library


def doctor(
    model: Annotated[
        list[str] | None, Option(metavar="ID", help="Check only this model. Repeatable.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The folder for the clips and the report.")
    ] = None,
    engine: Engines = None,
    checkpoint: Checkpoints = None,
    library: Annotated[bool, Option("--library", help="Check only the library.")] = False,
) -> None:
    """Check this machine and the library, speak in every mode of each model, and write a report."""
    if library:
        checkup = check_library(data_dir := load_settings().data_dir)
        print(f"{data_dir}: {checkup.summary}", *checkup.faults, *checkup.notes, sep="\n")
        require_sound(checkup)
        return
    folder = output or Path(f"voicebooth-doctor-{datetime.now():%Y%m%d-%H%M%S}")
    asyncio.run(visit(load_settings(engine=engine, checkpoint=checkpoint), model or [], folder))
