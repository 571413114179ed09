"""Checks of the GPUs, their driver, the machine's memory, and what stages talk through."""

import math
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from voicebooth.runtime.gpu.cards import GIB, Gpus
from voicebooth.runtime.gpu.causes import GET_DRIVER, GET_SHARED_MEMORY
from voicebooth.runtime.gpu.host_memory import read_host_memory
from voicebooth.runtime.gpu.preflight.check import Check

# What the pinned torch and vLLM are built for.
_CUDA = 13.0
_SHARED_MEMORY = Path("/dev/shm")
# A chunk between two stages is a few KB, but a whole IndexTTS segment is about 10 MB.
_LEAST_SHARED_GIB = 16 / 1024
_ENOUGH_SHARED_GIB = 1


def check_gpus(gpus: Gpus) -> Iterator[Check]:
    for card in gpus.cards:
        memory = f"{card.free_gib:.1f} of {card.total_gib:.1f} GiB free"
        yield Check(
            f"GPU {card.id}",
            f"{card.name}, {memory}, compute capability {card.capability or 'unknown'}",
        )
    for trouble in gpus.troubles:
        yield Check("GPU", trouble.message, "warning" if gpus.cards else "missing")
    if gpus.cards:
        yield _check_driver(gpus)
    elif not gpus.troubles:
        yield Check("GPU", _no_gpu(), "missing")


def _no_gpu() -> str:
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return f"No NVIDIA GPU was found. CUDA_VISIBLE_DEVICES is set to {chosen!r}."
    return "No NVIDIA GPU was found."


def _check_driver(gpus: Gpus) -> Check:
    if gpus.cuda is None:
        return Check("Driver", "NVML does not say which CUDA it runs.", "warning")
    if gpus.cuda >= _CUDA:
        return Check("Driver", f"{gpus.driver}, for CUDA {gpus.cuda}")
    found = f"The driver, {gpus.driver}, runs CUDA {gpus.cuda}, and the engine needs {_CUDA}."
    if _has_forward_compatibility():
        hope = "CUDA's forward compatibility may bridge that, on a data-centre card."
        return Check("Driver", f"{found} {hope}", "warning")
    return Check("Driver", f"{found} {GET_DRIVER}", "fault")


def _has_forward_compatibility() -> bool:
    asked = os.environ.get("VLLM_ENABLE_CUDA_COMPATIBILITY", "").lower() in ("1", "true")
    return asked or "compat" in os.environ.get("LD_LIBRARY_PATH", "")


def check_host_memory() -> Check:
    host = read_host_memory()
    if host.total_gib == math.inf:
        return Check("Memory", "The system does not say how much it has.", "warning")
    return Check("Memory", f"{host.free_gib:.1f} of {host.total_gib:.1f} GiB free")


def check_shared_memory() -> Check:
    subject = str(_SHARED_MEMORY)
    if not os.access(_SHARED_MEMORY, os.W_OK):
        return Check(subject, f"{subject} cannot be written. {GET_SHARED_MEMORY}", "fault")
    free_gib = shutil.disk_usage(_SHARED_MEMORY).free / GIB
    if free_gib >= _ENOUGH_SHARED_GIB:
        return Check(subject, f"{free_gib:.1f} GiB free")
    is_enough = free_gib >= _LEAST_SHARED_GIB
    outcome = "may not be enough under load" if is_enough else "is too little"
    found = f"{subject} has {free_gib * 1024:.0f} MiB free, which {outcome}. {GET_SHARED_MEMORY}"
    return Check(subject, found, "warning" if is_enough else "fault")
