"""What `doctor` finds out about the machine before any model runs."""

import platform
import shutil
import subprocess
from collections.abc import Iterator
from importlib.metadata import distributions, version
from pathlib import Path

import psutil

from core.settings import Settings
from engines.sharing.cards import GIB, read_cards
from engines.sharing.command import find_vllm
from studio.transcribe import Transcriber

_SHARED_MEMORY = Path("/dev/shm")
_ENOUGH_SHARED_GIB = 1
_ENOUGH_DISK_GIB = 40
_ENGINE_PACKAGES = ("vllm", "vllm-omni", "nemo-toolkit", "torch")
_DRIVER_WAIT_S = 20


def describe_machine(settings: Settings, transcriber: Transcriber) -> list[tuple[str, str]]:
    """Each thing that was looked at, and what was found."""
    memory_gib = psutil.virtual_memory().total / GIB
    return [
        ("Voicebooth", f"{version('voicebooth')} on Python {platform.python_version()}"),
        ("System", f"{platform.platform()}, {psutil.cpu_count()} cores, {memory_gib:.0f} GiB"),
        *_gpu_facts(settings),
        ("Whisper", settings.whisper_model if transcriber.available else transcriber.how_to_get),
    ]


def _gpu_facts(settings: Settings) -> Iterator[tuple[str, str]]:
    if not (cards := read_cards()):
        yield "GPU", "No NVIDIA GPU was found, so only Piper and attached engines can be checked."
        return
    for card in cards:
        yield f"GPU {card.id}", f"{card.name}, {card.free_gib:.1f} of {card.total_gib:.1f} GiB free"
    yield "Driver", _driver()
    yield "Engine", _engine(find_vllm(settings))
    if _SHARED_MEMORY.exists():
        advice = "Give the container `--ipc=host` or `--shm-size=8g`."
        yield "/dev/shm", _free_space(_SHARED_MEMORY, _ENOUGH_SHARED_GIB, advice)
    yield from _hub_facts()


def _driver() -> str:
    query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    try:
        return subprocess.check_output(query, text=True, timeout=_DRIVER_WAIT_S).partition("\n")[0]
    except (OSError, subprocess.SubprocessError):
        return "Unknown: nvidia-smi does not answer."


def _engine(vllm: str | None) -> str:
    if not vllm:
        return "vLLM-Omni is not installed. `make run-gpu` installs it."
    folders = [str(path) for path in Path(vllm).parents[1].glob("lib/python*/*-packages")]
    found = [
        f"{name} {package.version}"
        for name in _ENGINE_PACKAGES
        for package in distributions(name=name, path=folders)
    ]
    return ", ".join([vllm, *found])


def _hub_facts() -> Iterator[tuple[str, str]]:
    from huggingface_hub import constants, get_token

    cache = Path(constants.HF_HUB_CACHE).absolute()
    disk = next(folder for folder in (cache, *cache.parents) if folder.exists())
    advice = "It may not hold every model's weights. HF_HOME chooses another disk."
    yield "Weights", f"{cache}, {_free_space(disk, _ENOUGH_DISK_GIB, advice)}"
    yield "Hub token", "Set" if get_token() else "Not set. Gated weights need HF_TOKEN."


def _free_space(folder: Path, enough_gib: float, advice: str) -> str:
    free_gib = shutil.disk_usage(folder).free / GIB
    return f"{free_gib:.1f} GiB free" + (f". {advice}" if free_gib < enough_gib else "")
