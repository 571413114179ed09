"""Takes the place of `Path.read_text`, so that the memory is that of `DESCRIBED_MACHINE`."""

import json
import os
from pathlib import Path

_read_text = Path.read_text


def read_text(path, *arguments, **options):
    if not str(path).startswith(("/proc/meminfo", "/proc/self/cgroup", "/sys/fs/cgroup/")):
        return _read_text(path, *arguments, **options)
    machine = json.loads(Path(os.environ["DESCRIBED_MACHINE"], "machine.json").read_bytes())
    kib = round(machine["host_gib"] * 2**20)
    files = {"/proc/meminfo": f"MemTotal: {kib} kB\nMemAvailable: {kib} kB\n", **machine["cgroups"]}
    if str(path) not in files:
        raise FileNotFoundError(path)
    return files[str(path)]
