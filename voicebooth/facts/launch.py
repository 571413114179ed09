"""The part of a preset that says how to start the model's engine."""

from typing import Any

from pydantic import BaseModel, ConfigDict


class Stage(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    # This stage's part of the model's budget, from 0 to 1.
    part: float
    # Without a fixed size, a cache takes whatever memory is left in its stage's share.
    cache_gib: float | None = None
    # What the stage needs whatever its memory, under vLLM-Omni's names.
    always: dict[str, Any] = {}


class Layout(BaseModel):
    """How the makers lay out weights that have no config.json."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    # The engine tells such a model by the name of its folder.
    folder_name: str
    # The files and folders that a checkpoint must hold itself.
    files: tuple[str, ...]
    # Where else in a checkpoint the engine looks for them.
    subfolders: tuple[str, ...] = ()
    # Those of `also_fetches` that the engine wants inside the folder, by their name there.
    borrows: dict[str, str] = {}


class LargerSize(BaseModel):
    """What replaces these parts of a launch where the card has room for more requests at once."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    parallel: int
    budget_gib: float
    least_gib: float | None = None
    stages: tuple[Stage, ...]


class Launch(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    deploy_config: str
    # An estimate, used until the running model has been measured.
    budget_gib: float
    # What others have run it in. A card that is short of the budget but has this gets a try.
    least_gib: float | None = None
    # The oldest card that it runs on, as NVIDIA's compute capability. bfloat16 needs 8.0.
    lowest_capability: float = 7.5
    # An estimate of what its first start downloads, with `also_fetches`.
    download_gib: float = 0
    stages: tuple[Stage, ...]
    with_room: LargerSize | None = None
    environment: dict[str, str] = {}
    # Other hub repositories that the engine reads, and which of their files.
    also_fetches: dict[str, tuple[str, ...]] = {}
    layout: Layout | None = None
    # Where an engine started with the makers' config cannot serve its stock number at once.
    attached_parallel: int | None = None
    # Each way of using the model, as settings. A clip is the id of an example voice.
    modes: dict[str, dict[str, Any]]
