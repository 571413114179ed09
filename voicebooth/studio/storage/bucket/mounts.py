"""Whether a folder in a container lies on storage that outlives the container."""

import os
import re
from pathlib import Path

_MOUNTS = Path("/proc/self/mountinfo")


def is_on_a_volume(folder: Path) -> bool:
    folder = folder.resolve()
    return any(_is_lasting_mount(path) for path in (folder, *folder.parents[:-1]))


def _is_lasting_mount(path: Path) -> bool:
    """An image's VOLUME with nothing mounted on it is nameless, and goes with the container."""
    mounts = _MOUNTS.read_text(encoding="utf-8", errors="replace") if _MOUNTS.exists() else ""
    nameless = re.search(rf"/volumes/[0-9a-f]{{64}}\S* {re.escape(str(path))} ", mounts)
    return os.path.ismount(path) and not nameless
