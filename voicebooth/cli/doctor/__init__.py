"""`voicebooth doctor`."""

import asyncio
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Option

from voicebooth.cli.options import Checkpoints, Engines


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
    from voicebooth.core.settings import load_settings

    if library:
        from voicebooth.cli.doctor.library import check_only_library

        check_only_library(load_settings().data_dir)
        return
    from voicebooth.cli.doctor.visit import visit

    folder = output or Path(f"voicebooth-doctor-{datetime.now():%Y%m%d-%H%M%S}")
    asyncio.run(visit(load_settings(engine=engine, checkpoint=checkpoint), model or [], folder))
