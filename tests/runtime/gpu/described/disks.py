"""Takes the place of `shutil.disk_usage`, for the machine that `DESCRIBED_MACHINE` describes."""

import json
import os
from pathlib import Path
from types import SimpleNamespace


def disk_usage(path):
    machine = json.loads(Path(os.environ["DESCRIBED_MACHINE"], "machine.json").read_text())
    return SimpleNamespace(
        free=machine["shm_gib" if str(path) == "/dev/shm" else "disk_gib"] * 2**30
    )
