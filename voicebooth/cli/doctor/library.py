"""What `doctor` says of the library."""

from pathlib import Path

from voicebooth.core.errors import Damaged
from voicebooth.studio.storage.checkup import Checkup, check_library


def check_only_library(data_dir: Path) -> None:
    checkup = check_library(data_dir)
    print(f"{data_dir}: {checkup.summary}", *checkup.faults, *checkup.notes, sep="\n")
    require_sound(checkup)


def require_sound(checkup: Checkup) -> None:
    if checkup.faults:
        raise Damaged("The library is damaged. The lines above say where, and what to do.")
