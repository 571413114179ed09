"""The GPUs that we may use, as NVML describes them."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import Any

import psutil

from voicebooth.core.errors import EngineUnavailable

GIB = 2**30


@dataclass(frozen=True)
class Card:
    """A GPU, or a MIG slice of one."""

    # What selects this card in CUDA_VISIBLE_DEVICES.
    id: str
    name: str
    total_gib: float
    free_gib: float
    # By process session. Inside a container NVML names no process of ours, and this is empty.
    used_gib: dict[int, float] = field(default_factory=dict)
    capability: float | None = None

    def reaches(self, capability: float) -> bool:
        return self.capability is None or self.capability >= capability


@dataclass
class Gpus:
    """All that NVML tells. `troubles` says why cards that are there cannot be used."""

    cards: list[Card] = field(default_factory=list)
    troubles: list[EngineUnavailable] = field(default_factory=list)
    driver: str | None = None
    # The newest CUDA that the driver can run.
    cuda: float | None = None

    @property
    def found(self) -> bool:
        return bool(self.cards or self.troubles)


def read_cards() -> list[Card]:
    """Every visible card as it is now. There are none without an NVIDIA driver."""
    return read_gpus().cards


def read_gpus() -> Gpus:
    import pynvml

    gpus = Gpus()
    try:
        with ExitStack() as stack:
            pynvml.nvmlInit()
            stack.callback(pynvml.nvmlShutdown)
            with suppress(pynvml.NVMLError):
                gpus.driver = pynvml.nvmlSystemGetDriverVersion()
                major, minor = divmod(pynvml.nvmlSystemGetCudaDriverVersion() // 10, 100)
                gpus.cuda = major + minor / 10
            for card_id in _visible(pynvml):
                _add_card(pynvml, card_id, gpus)
    except (pynvml.NVMLError_LibraryNotFound, pynvml.NVMLError_DriverNotLoaded):
        pass
    except pynvml.NVMLError as error:
        gpus.troubles.append(_unreadable("The NVIDIA driver", error))
    return gpus


def _visible(nvml: Any) -> Iterator[str]:
    indices = [str(index) for index in range(nvml.nvmlDeviceGetCount())]
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        yield from indices
        return
    uuids = {}
    for index in indices:
        with suppress(nvml.NVMLError):
            uuids[index] = nvml.nvmlDeviceGetUUID(nvml.nvmlDeviceGetHandleByIndex(int(index)))
    for word in dict.fromkeys(word.strip() for word in chosen.split(",")):
        if word.startswith("GPU-"):
            word = next((index for index, uuid in uuids.items() if uuid.startswith(word)), word)
        # CUDA too stops at the first entry that names no card.
        if word not in indices and not word.startswith("MIG-"):
            return
        yield word


def _add_card(nvml: Any, card_id: str, gpus: Gpus) -> None:
    """One card that has fallen off the bus must not hide the others."""
    find = _named_slice if card_id.startswith("MIG-") else _card_or_first_slice
    try:
        gpus.cards.append(_describe(nvml, card_id, *find(nvml, card_id)))
    except EngineUnavailable as trouble:
        gpus.troubles.append(trouble)
    except nvml.NVMLError as error:
        gpus.troubles.append(_unreadable(f"GPU {card_id}", error))


def _card_or_first_slice(nvml: Any, index: str) -> tuple[Any, Any]:
    """What CUDA gives for an index, and the whole card that it belongs to."""
    whole = nvml.nvmlDeviceGetHandleByIndex(int(index))
    try:
        is_sliced = nvml.nvmlDeviceGetMigMode(whole)[0] == nvml.NVML_DEVICE_MIG_ENABLE
    except nvml.NVMLError:
        is_sliced = False
    if not is_sliced:
        return whole, whole
    for place in range(nvml.nvmlDeviceGetMaxMigDeviceCount(whole)):
        with suppress(nvml.NVMLError_NotFound):
            return nvml.nvmlDeviceGetMigDeviceHandleByIndex(whole, place), whole
    raise EngineUnavailable(
        f"GPU {index} is in MIG mode and has no slice that this process may use.",
        advice="Make one with `nvidia-smi mig -cgi PROFILE -C`, or switch MIG off.",
    )


def _named_slice(nvml: Any, uuid: str) -> tuple[Any, Any]:
    part = nvml.nvmlDeviceGetHandleByUUID(uuid)
    # vLLM 0.30 takes a slice's number within its card for the number of a GPU.
    if nvml.nvmlDeviceGetIndex(part) >= nvml.nvmlDeviceGetCount():
        raise EngineUnavailable(
            f"vLLM cannot start on the MIG slice {uuid}, because it is not its card's first.",
            advice="Name the first slice in CUDA_VISIBLE_DEVICES, or run in a container that "
            "is given only this one.",
        )
    return part, nvml.nvmlDeviceGetDeviceHandleFromMigDeviceHandle(part)


def _describe(nvml: Any, card_id: str, handle: Any, whole: Any) -> Card:
    name = nvml.nvmlDeviceGetName(handle)
    try:
        memory = nvml.nvmlDeviceGetMemoryInfo(handle)
        total, free = memory.total, memory.free
    except nvml.NVMLError_NotSupported:
        # A GPU with no memory of its own, as in a DGX Spark. vLLM counts it this way too.
        shared = psutil.virtual_memory()
        name, total, free = f"{name}, sharing the machine's memory", shared.total, shared.available
    used: defaultdict[int, float] = defaultdict(float)
    with suppress(nvml.NVMLError):
        for process in nvml.nvmlDeviceGetComputeRunningProcesses(handle):
            if process.pid and process.usedGpuMemory and hasattr(os, "getsid"):
                with suppress(OSError):
                    used[os.getsid(process.pid)] += process.usedGpuMemory / GIB
    capability = None
    with suppress(nvml.NVMLError):
        major, minor = nvml.nvmlDeviceGetCudaComputeCapability(whole)
        capability = major + minor / 10
    return Card(card_id, name, total / GIB, free / GIB, dict(used), capability)


def _unreadable(what: str, error: Exception) -> EngineUnavailable:
    return EngineUnavailable(
        f"{what} cannot be read: {str(error).rstrip('.')}.",
        advice="See whether `nvidia-smi` works. A driver update needs a restart of the machine.",
    )
