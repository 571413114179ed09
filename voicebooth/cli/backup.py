"""`voicebooth backup`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from voicebooth.cli.opening import own_settings
from voicebooth.cli.terminal import tell
from voicebooth.core.errors import Damaged
from voicebooth.core.limits import MEGABYTE
from voicebooth.studio.storage.backup import back_up
from voicebooth.studio.storage.checkup import check_library


def backup(
    destination: Annotated[Path, Argument(metavar="DEST", help="A new or empty folder.")],
) -> None:
    """Copy the library, even while a server is running. The copy opens as a data folder."""
    made = back_up(own_settings().data_dir, destination)
    tell(f"Copied the library to {destination}: {made.size / MEGABYTE:,.1f} MB.")
    if made.lacking:
        tell(
            f"The copy lacks {made.lacking:,} of the library's audio files, which are damaged or "
            "were deleted meanwhile. `voicebooth doctor --library` names any that are damaged."
        )
    if faults := check_library(destination).faults:
        for fault in faults:
            tell(fault)
        raise Damaged("Some files were damaged before they were copied. Keep your older backups.")
