"""The settings that say where engines are and how they are run."""

import platform
from pathlib import Path
from typing import Annotated

from platformdirs import user_cache_path
from pydantic import BaseModel, BeforeValidator, Field
from pydantic_settings import NoDecode


def _split(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


def _machine_folder() -> Path:
    # The machines of a cluster share one home folder, but not their GPUs.
    return user_cache_path("voicebooth", appauthor=False) / "engines" / platform.node()


# A repeated flag is, as a variable, one comma-separated string.
Listed = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class EngineSettings(BaseModel):
    engine: Listed = Field(
        [], description="Engines that run elsewhere as MODEL=URL, and outside servers as NAME=URL."
    )
    engine_key: Listed = Field(
        [], repr=False, description="The keys of attached engines, each as MODEL=KEY."
    )
    engine_model: Listed = Field(
        [], description="What an outside server calls its model, each as NAME=MODEL."
    )
    engine_parallel: Listed = Field(
        [], description="Requests that an attached engine serves at once, each as MODEL=NUMBER."
    )
    engine_stall_s: float = Field(
        60, gt=0, description="Seconds of silence after which an engine counts as stalled."
    )
    queue_limit: int = Field(
        256, ge=1, description="Takes that may wait for one engine before visitors get 429."
    )
    voxtral_encoder: bool = Field(
        False, description="The Voxtral checkpoint has its encoder, so it can clone."
    )
    checkpoint: Listed = Field([], description="Fine-tunes, each as NAME=MODEL:PATH_OR_URL.")
    models: Listed = Field([], description="Models to load at start, as far as they fit.")
    pinned: Listed = Field([], description="Models to load at start and never stop to make room.")
    budget_gib: Listed = Field(
        [], description="GPU memory to expect of a model until it is measured, each as MODEL=GIB."
    )
    idle_unload_s: float | None = Field(
        None, gt=0, description="Seconds without use after which a model is unloaded."
    )
    swap_after_s: float = Field(
        60, ge=0, description="Seconds that a request waits before a model in use must make room."
    )
    visitor_swap_after_s: float = Field(
        300, ge=0, description="Seconds that others must have left a model alone to displace it."
    )
    vllm_command: str | None = Field(
        None, description="The `vllm` program. By default the one in .venv-engine, or on PATH."
    )
    preflight: bool = Field(
        True, description="Launch no model that a look at the machine says would fail."
    )
    download_weights: bool = Field(
        True, description="Fetch weights before making room. If off, the engine fetches them."
    )
    engine_start_s: float = Field(
        1800, gt=0, description="Seconds that an engine may take to load and warm up."
    )
    engine_state_dir: Path = Field(
        default_factory=_machine_folder,
        description="Where this machine's supervisor keeps its lock and measured budgets.",
    )
