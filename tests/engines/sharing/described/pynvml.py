"""Takes the place of NVML, for the machine that `DESCRIBED_MACHINE` describes."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import psutil

GIB = 2**30


class NVMLError(Exception):
    pass


def _folder():
    return Path(os.environ["DESCRIBED_MACHINE"])


def _description():
    return json.loads((_folder() / "machine.json").read_text())


def _is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _processes(index):
    launches = map(json.loads, (_folder() / "launches.jsonl").read_text().splitlines())
    return [
        SimpleNamespace(pid=launch["pid"], usedGpuMemory=round(launch["uses_gib"] * GIB))
        for launch in launches
        if launch["env"]["CUDA_VISIBLE_DEVICES"] == str(index) and _is_alive(launch["pid"])
    ]


def _memory(index):
    card = _description()["cards"][index]
    used = card["others_gib"] * GIB + sum(process.usedGpuMemory for process in _processes(index))
    return SimpleNamespace(total=card["gib"] * GIB, free=card["gib"] * GIB - used)


def _init():
    if not _description()["cards"]:
        raise NVMLError("Driver Not Loaded")


def _named_processes(index):
    return [] if _description()["in_container"] else _processes(index)


globals().update(
    nvmlInit=_init,
    nvmlShutdown=lambda: None,
    nvmlDeviceGetCount=lambda: len(_description()["cards"]),
    nvmlDeviceGetHandleByIndex=lambda index: index,
    nvmlDeviceGetUUID=lambda index: f"GPU-{index}abc-def",
    nvmlDeviceGetName=lambda index: f"Described {_description()['cards'][index]['gib']} GB card",
    nvmlDeviceGetMemoryInfo=_memory,
    nvmlDeviceGetComputeRunningProcesses=_named_processes,
)
