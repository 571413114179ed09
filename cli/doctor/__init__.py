"""`voicebooth doctor`."""

import asyncio
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Option

from cli.options import Checkpoints, Engines


def doctor(
    model: Annotated[
        list[str] | None, Option(metavar="ID", help="Check only this model. Repeatable.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The folder for the clips and the report.")
    ] = None,
    engine: Engines = None,
    checkpoint: Checkpoints = None,
) -> None:
    """Check this machine, then speak in every mode of each model, and write a report."""
    from cli.doctor.visit import visit
    from core.settings import load_settings

    folder = output or Path(f"voicebooth-doctor-{datetime.now():%Y%m%d-%H%M%S}")
    asyncio.run(visit(load_settings(engine=engine, checkpoint=checkpoint), model or [], folder))
