"""The state of the engines, as the Engines tab, `doctor` and the metrics read it."""

from typing import Literal

from pydantic import BaseModel

from voicebooth.runtime.base import State

Action = Literal["load", "unload", "pin", "unpin"]
Where = Literal["gpu", "attached", "outside", "cpu"]


class Counters(BaseModel):
    """`swaps` is how often the model was stopped to make room for another."""

    waiting: int = 0
    speaking: int = 0
    loads: int = 0
    swaps: int = 0
    crashes: int = 0


class ModelReport(BaseModel):
    name: str
    title: str
    where: Where
    state: State
    message: str
    label: str | None = None
    # For the owner: where a checkpoint that can be removed comes from.
    added: str | None = None
    counters: Counters | None = None
    # Whether it is loaded or on its way, so that there is something to unload.
    active: bool = False
    pinned: bool = False
    card: str | None = None
    budget_gib: float | None = None
    measured: bool = False
    log: list[str] = []
    # The budget before it was measured, and what it holds now, where that can be told.
    estimate_gib: float | None = None
    used_gib: float | None = None
    # From its last launch to the end of the warm-up.
    load_s: float | None = None


class CardReport(BaseModel):
    id: str
    name: str
    total_gib: float
    free_gib: float
    # What each of our models holds, by name. The rest of what is not free is other programs'.
    models_gib: dict[str, float]


class Overview(BaseModel):
    cards: list[CardReport] = []
    models: list[ModelReport] = []
    # Why nothing can be launched on this machine.
    obstacle: str | None = None
    # With an obstacle: whether there is a GPU behind it.
    has_gpu: bool = False
