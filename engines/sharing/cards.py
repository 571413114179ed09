"""The GPUs that we may use, as NVML describes them."""

import os
from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import Any

GIB = 2**30


@dataclass(frozen=True)
class Card:
    # What selects this card in CUDA_VISIBLE_DEVICES.
    id: str
    name: str
    total_gib: float
    free_gib: float
    # By process session. Inside a container NVML names no process of ours, and this is empty.
    used_gib: dict[int, float] = field(default_factory=dict)


def read_cards() -> list[Card]:
    """Every visible card as it is now. There are none without an NVIDIA driver."""
    import pynvml

    cards = []
    with suppress(pynvml.NVMLError), ExitStack() as stack:
        pynvml.nvmlInit()
        stack.callback(pynvml.nvmlShutdown)
        for card_id, handle in _visible(pynvml).items():
            # One card that has fallen off the bus must not hide the others.
            with suppress(pynvml.NVMLError):
                cards.append(_describe(pynvml, card_id, handle))
    return cards


def _visible(nvml: Any) -> dict[str, Any]:
    handles, uuids = {}, {}
    for index in range(nvml.nvmlDeviceGetCount()):
        with suppress(nvml.NVMLError):
            handles[str(index)] = handle = nvml.nvmlDeviceGetHandleByIndex(index)
            uuids[str(index)] = nvml.nvmlDeviceGetUUID(handle)
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return handles
    visible = {}
    for word in (word.strip() for word in chosen.split(",")):
        if word.startswith("MIG-"):
            with suppress(nvml.NVMLError):
                visible[word] = nvml.nvmlDeviceGetHandleByUUID(word)
            break
        if word.startswith("GPU-"):
            word = next((index for index, uuid in uuids.items() if uuid.startswith(word)), word)
        # CUDA too stops at the first entry that names no card.
        if word not in handles:
            break
        visible[word] = handles[word]
    return visible


def _describe(nvml: Any, card_id: str, handle: Any) -> Card:
    memory = nvml.nvmlDeviceGetMemoryInfo(handle)
    used: defaultdict[int, float] = defaultdict(float)
    with suppress(nvml.NVMLError):
        for process in nvml.nvmlDeviceGetComputeRunningProcesses(handle):
            if process.pid and process.usedGpuMemory and hasattr(os, "getsid"):
                with suppress(OSError):
                    used[os.getsid(process.pid)] += process.usedGpuMemory / GIB
    name = nvml.nvmlDeviceGetName(handle)
    return Card(card_id, name, memory.total / GIB, memory.free / GIB, dict(used))
