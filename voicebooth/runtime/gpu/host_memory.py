"""The machine's own memory, as far as a container's limit lets us have it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.gpu.cards import GIB

# One process of an engine holds the first once it has imported vLLM-Omni. The second is an
# estimate, with CUDA and the weights that pass through.
_LEAST_PROCESS_GIB = 1.1
_PROCESS_GIB = 2.5
# For cgroups 2 and 1, by the controller's name: the limit's file, and what cannot be reclaimed.
_CGROUPS = {
    "": ("memory.max", ("anon", "shmem")),
    "memory": ("memory.limit_in_bytes", ("total_rss", "total_shmem")),
}


@dataclass(frozen=True)
class HostMemory:
    total_gib: float
    free_gib: float


def host_estimate_gib(entry: Entry) -> float:
    return _PROCESS_GIB * _processes(entry)


def least_host_gib(entry: Entry) -> float:
    return _LEAST_PROCESS_GIB * _processes(entry)


def read_host_memory() -> HostMemory:
    """Endless where Linux does not tell."""
    bounds = [HostMemory(math.inf, math.inf)]
    with suppress(OSError, KeyError):
        kib = _figures(Path("/proc/meminfo"))
        bounds.append(HostMemory(kib["MemTotal"] * 1024 / GIB, kib["MemAvailable"] * 1024 / GIB))
    with suppress(OSError):
        bounds += _cgroup_limits()
    return HostMemory(min(one.total_gib for one in bounds), min(one.free_gib for one in bounds))


def _processes(entry: Entry) -> int:
    """The server, and one for each stage."""
    return 1 + len(entry.launch.stages)


def _cgroup_limits() -> Iterator[HostMemory]:
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controller, own = line.split(":", 2)
        if controller not in _CGROUPS:
            continue
        limit_file, held = _CGROUPS[controller]
        # Any group above ours may set the limit, and a container may see its own as the root.
        for group in (PurePosixPath(own), *PurePosixPath(own).parents):
            folder = Path("/sys/fs/cgroup", controller, *group.parts[1:])
            # No limit is written as `max`.
            with suppress(OSError, ValueError):
                limit = int((folder / limit_file).read_text())
                used = _figures(folder / "memory.stat")
                free = limit - sum(used.get(name, 0) for name in held)
                yield HostMemory(limit / GIB, free / GIB)


def _figures(path: Path) -> dict[str, int]:
    rows = map(str.split, path.read_text().splitlines())
    return {name.rstrip(":"): int(figure) for name, figure, *_ in rows}
