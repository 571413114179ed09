"""The `vllm serve` command for a model, and the environment that it runs in."""

import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from voicebooth.core.engine_settings import EngineSettings
from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.gpu.cards import GIB, Card
from voicebooth.runtime.gpu.process.checkpoint_folder import weights_to_serve

# Where `make run-gpu` installs the engine.
_OWN_ENGINE = Path(__file__).parents[4] / ".venv-engine" / "bin" / "vllm"
_ENGINE_SITE = Path(__file__).with_name("engine_site")
_LARGEST_SHARE = 0.95
_SAMPLER = "VLLM_USE_FLASHINFER_SAMPLER"
# On a B200 or B300, vLLM would choose FlashInfer's attention, which compiles with nvcc.
_FLASHINFER_GENERATION = 10


def find_vllm(settings: EngineSettings) -> str | None:
    if sys.platform == "win32":
        return None
    if settings.vllm_command:
        found = shutil.which(Path(settings.vllm_command).expanduser())
    else:
        found = shutil.which(_OWN_ENGINE) or shutil.which("vllm")
    return str(Path(found).absolute()) if found else None


def arguments(
    entry: Entry, port: int, share: float | None, start_s: float, state_dir: Path, card: Card
) -> list[str]:
    """What follows `vllm`. `share` is of the card; None keeps the makers' memory settings.

    Call it after the download, and only to launch: it may renew a folder of links in `state_dir`.
    """
    weights = weights_to_serve(entry, state_dir)
    words = ["serve", weights, "--omni", "--trust-remote-code"]
    words += ["--deploy-config", entry.launch.deploy_config]
    words += ["--host", "127.0.0.1", "--port", str(port), "--disable-uvicorn-access-log"]
    words += ["--stage-init-timeout", f"{start_s:.0f}", "--init-timeout", f"{start_s:.0f}"]
    if not entry.is_stock or weights != entry.weights:
        # The client tells models apart by this name, and a folder may be called anything.
        words += ["--served-model-name", entry.model]
    if overrides := _stage_overrides(entry, share, card):
        words += ["--stage-overrides", json.dumps(overrides)]
    return words


def _stage_overrides(entry: Entry, share: float | None, card: Card) -> dict[str, dict[str, Any]]:
    overrides = {}
    for number, stage in enumerate(entry.launch.stages):
        settings = dict(stage.always)
        if number == 0 and int(card.capability or 0) == _FLASHINFER_GENERATION:
            settings.setdefault("attention_backend", "TRITON_ATTN")
        if share is not None:
            fraction = stage.part * min(share, _LARGEST_SHARE)
            settings["gpu_memory_utilization"] = max(0.01, round(fraction, 3))
            if stage.cache_gib:
                settings["kv_cache_memory_bytes"] = round(stage.cache_gib * GIB)
        if settings:
            overrides[str(number)] = settings
    return overrides


def environment(entry: Entry, vllm: str, card: Card, key: str) -> dict[str, str]:
    # A model's own code runs in the engine, and has no business with the owner's key.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.upper().startswith("VOICEBOOTH_")
    }
    return {
        "VLLM_NO_USAGE_STATS": "1",
        **entry.launch.environment,
        **inherited,
        # That sampler would be compiled at start, with an nvcc that a driver does not bring.
        _SAMPLER: inherited.get(_SAMPLER) or "0",
        "PYTHONPATH": os.pathsep.join(filter(None, [str(_ENGINE_SITE), os.getenv("PYTHONPATH")])),
        # The engine compiles kernels with tools that are installed beside it.
        "PATH": os.pathsep.join([str(Path(vllm).parent), *os.get_exec_path()]),
        "CUDA_VISIBLE_DEVICES": card.id,
        # CUDA then numbers the cards as NVML does.
        "CUDA_DEVICE_ORDER": "PCI_BUS_ID",
        "VLLM_API_KEY": key,
        "PYTHONUNBUFFERED": "1",
    }
