"""Takes the place of NVML, for the machine that `DESCRIBED_MACHINE` describes.

A handle is a card's index and, for a MIG slice, its place in that card. What is refused for which
kind of handle follows nvml.h.
"""

import json
import os
import threading
from pathlib import Path
from types import SimpleNamespace

import psutil

from tests.support.records import whole_lines

GIB = 2**30
NVML_DEVICE_MIG_ENABLE = 1
MOST_SLICES = 7
_reading = threading.local()


class NVMLError(Exception):
    pass


ERRORS = {
    name: type(f"NVMLError_{name}", (NVMLError,), {})
    for name in ("DriverNotLoaded", "LibraryNotFound", "NotFound", "NotSupported", "NoPermission")
}


def _folder():
    return Path(os.environ["DESCRIBED_MACHINE"])


def _description():
    return json.loads((_folder() / "machine.json").read_text())


def _card(handle):
    return _description()["cards"][handle[0]]


def _is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _processes(handle):
    launches = map(json.loads, whole_lines(_folder() / "launches.jsonl"))
    peak_gib = _reading.at_peak and _description()["peak_gib"]
    names = (str(handle[0]), _uuid(handle))
    return [
        SimpleNamespace(
            pid=launch["pid"], usedGpuMemory=round((peak_gib or launch["uses_gib"]) * GIB)
        )
        for launch in launches
        if launch["env"]["CUDA_VISIBLE_DEVICES"] in names and _is_alive(launch["pid"])
    ]


def _gib(handle):
    return _card(handle)["gib"] if handle[1] is None else _card(handle)["slices"][handle[1]]


def _memory(handle):
    card = _card(handle)
    if card.get("unified"):
        raise ERRORS["NotSupported"]("Not Supported")
    if "slices" in card and handle[1] is None:
        raise ERRORS["NoPermission"]("Insufficient Permissions")
    used = card["others_gib"] * GIB + sum(process.usedGpuMemory for process in _processes(handle))
    return SimpleNamespace(total=_gib(handle) * GIB, free=_gib(handle) * GIB - used)


def _shutdown():
    if _reading.at_peak:
        (_folder() / "peak").unlink(missing_ok=True)


def _init():
    _reading.at_peak = (_folder() / "peak").exists()
    if complaint := _description()["complaint"]:
        raise NVMLError(complaint)
    if not _description()["cards"]:
        raise ERRORS["DriverNotLoaded"]("Driver Not Loaded")


def _whole(index):
    if _card((index, None)).get("lost"):
        raise NVMLError("GPU is lost")
    return index, None


def _uuid(handle):
    return f"GPU-{handle[0]}abc-def" if handle[1] is None else "MIG-{}-{}".format(*handle)


def _name(handle):
    if handle[1] is not None:
        return f"Described MIG {_gib(handle)} GB slice"
    return _card(handle).get("name", f"Described {_gib(handle)} GB card")


def _mig_mode(handle):
    if "slices" not in _card(handle):
        raise ERRORS["NotSupported"]("Not Supported")
    return [NVML_DEVICE_MIG_ENABLE] * 2


def _slice(handle, place):
    if place >= len(_card(handle).get("slices", ())):
        raise ERRORS["NotFound"]("Not Found")
    return handle[0], place


def _by_uuid(uuid):
    _, index, place = uuid.split("-")
    return _slice((int(index), None), int(place))


def _capability(handle):
    if handle[1] is not None:
        raise NVMLError("Invalid Argument")
    return _card(handle).get("capability", (8, 9))


def _named_processes(handle):
    return [] if _description()["in_container"] else _processes(handle)


globals().update(
    {error.__name__: error for error in ERRORS.values()},
    nvmlInit=_init,
    nvmlShutdown=_shutdown,
    nvmlSystemGetDriverVersion=lambda: _description()["driver"][0],
    nvmlSystemGetCudaDriverVersion=lambda: _description()["driver"][1],
    nvmlDeviceGetCount=lambda: len(_description()["cards"]),
    nvmlDeviceGetHandleByIndex=_whole,
    nvmlDeviceGetHandleByUUID=_by_uuid,
    nvmlDeviceGetIndex=lambda handle: handle[0] if handle[1] is None else handle[1],
    nvmlDeviceGetUUID=_uuid,
    nvmlDeviceGetName=_name,
    nvmlDeviceGetMemoryInfo=_memory,
    nvmlDeviceGetCudaComputeCapability=_capability,
    nvmlDeviceGetComputeRunningProcesses=_named_processes,
    nvmlDeviceGetMigMode=_mig_mode,
    nvmlDeviceGetMaxMigDeviceCount=lambda handle: MOST_SLICES,
    nvmlDeviceGetMigDeviceHandleByIndex=_slice,
    nvmlDeviceGetDeviceHandleFromMigDeviceHandle=lambda handle: (handle[0], None),
)
