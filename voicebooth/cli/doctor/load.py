"""What it costs to have a model loaded: the time, and the most GPU memory."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from voicebooth.core.errors import VoiceboothError
from voicebooth.runtime.pool import EnginePool

_SAMPLE_EVERY_S = 0.2


@dataclass
class Load:
    """Empty for a model that is not launched on this machine."""

    name: str
    load_s: float | None = None
    peak_gib: float | None = None
    estimate_gib: float | None = None

    @property
    def is_over_budget(self) -> bool:
        return round(self.peak_gib or 0, 1) > (self.estimate_gib or 0)


@asynccontextmanager
async def watching(pool: EnginePool, name: str) -> AsyncIterator[Load]:
    """Sample the model for as long as the block runs."""
    load = Load(name)

    async def sample() -> None:
        # The trials tell of a supervisor that has gone.
        with suppress(VoiceboothError):
            if report := await pool.launch_report(name):
                load.load_s, load.estimate_gib = report.load_s, report.estimate_gib
                load.peak_gib = max(load.peak_gib or 0, report.used_gib or 0) or None

    async def keep_sampling() -> None:
        while True:
            await asyncio.sleep(_SAMPLE_EVERY_S)
            await sample()

    sampling = asyncio.create_task(keep_sampling())
    try:
        yield load
    finally:
        sampling.cancel()
    await sample()
