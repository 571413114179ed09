"""`voicebooth preflight`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from voicebooth.cli.options import Checkpoints
from voicebooth.cli.terminal import print_table
from voicebooth.core.errors import EngineUnavailable
from voicebooth.core.settings import load_settings
from voicebooth.runtime.catalog import read_catalog
from voicebooth.runtime.gpu.preflight import Preflight
from voicebooth.studio.checkpoints import added_in


def preflight(
    checkpoint: Checkpoints = None,
    install_in: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            exists=True,
            file_okay=False,
            help="Check for an engine that is about to be installed in this virtual environment.",
        ),
    ] = None,
) -> None:
    """Say whether this machine can start the GPU models, without downloading anything."""
    settings = load_settings(checkpoint=checkpoint)
    catalog = read_catalog(settings, added_in(settings.data_dir))
    entries = [entry for entry in catalog.values() if entry.needs_gpu]
    look = Preflight(settings, install_in)
    rows = [(check.subject, check.verdict, check.found) for check in look.checks(entries)]
    print_table(("Checked", "Result", "Found"), rows)
    faults = [look.fault or look.fault_of(entry) for entry in entries]
    if faults and all(faults):
        raise EngineUnavailable(
            f"No GPU model can start on this machine. {faults[0]}\n"
            "Piper and attached engines need none of this: `make run` serves them."
        )
