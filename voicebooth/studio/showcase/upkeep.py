"""How a public server makes its showcase in the gaps between people."""

import asyncio
import logging
import time
from contextlib import suppress

from voicebooth.core.errors import Busy, EngineUnavailable, NotFound, VoiceboothError
from voicebooth.core.people import SHOWCASE
from voicebooth.studio.showcase import load, make, to_make
from voicebooth.studio.showcase.pieces import Piece
from voicebooth.studio.studio import Studio
from voicebooth.studio.takes.job import Job

_LOOK_EVERY_S = 5
# Each try at a model that fails may cost a working one its place on the GPU.
_RETRY_AFTER_S = 3600

_log = logging.getLogger(__name__)


class Upkeep:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        # By a piece's stamp, or by the name of an engine.
        self._failed_at: dict[str, float] = {}
        studio.watchers.append(self._give_way)

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_EVERY_S)
            try:
                # A checkpoint may be removed meanwhile.
                with suppress(NotFound):
                    await self.catch_up()
            except Exception:
                _log.exception("The showcase could not be made")
                await asyncio.sleep(_RETRY_AFTER_S)

    async def catch_up(self) -> None:
        """The models that are loaded go first, and are loaded again if the others displace them."""
        studio = self._studio
        engines = [name for name in studio.pool.names(SHOWCASE) if studio.pool.has_engine(name)]
        wanted = {name: await asyncio.to_thread(to_make, studio, name) for name in engines}
        if not any(self._may_try(piece) for pieces in wanted.values() for piece in pieces):
            return
        loaded = [name for name in engines if await self._state(name) in ("ready", "starting")]
        for name in sorted(engines, key=lambda name: name not in loaded):
            await self._make(wanted[name])
        for name in loaded:
            if await self._state(name) == "idle" and not self._is_in_demand(name):
                with suppress(VoiceboothError):
                    await load(studio, name)

    async def _make(self, pieces: list[Piece]) -> None:
        for piece in filter(self._may_try, pieces):
            name = piece.order.model
            if await self._state(name) not in ("ready", "idle", "starting"):
                return
            try:
                await make(self._studio, piece, lambda _: None)
            except Busy:
                return
            except VoiceboothError as error:
                _log.warning("The showcase lacks “%s” by %s. %s", piece.name, name, error.message)
                is_engines = isinstance(error, EngineUnavailable)
                self._failed_at[name if is_engines else piece.stamp] = time.monotonic()

    async def _state(self, name: str) -> str:
        return (await self._studio.pool.status(name, SHOWCASE)).state

    def _may_try(self, piece: Piece) -> bool:
        failures = [self._failed_at.get(key) for key in (piece.stamp, piece.order.model)]
        has_failed = any(at and time.monotonic() - at < _RETRY_AFTER_S for at in failures)
        return not (has_failed or self._is_in_demand(piece.order.model))

    def _is_in_demand(self, name: str) -> bool:
        """All models but Piper are taken to share one card."""
        preset_of = self._studio.pool.preset
        return any(
            bool(preset_of(job.take.engine).launch) == bool(preset_of(name).launch)
            for job in self._studio.jobs.values()
            if job.person != SHOWCASE
        )

    def _give_way(self, _: Job) -> None:
        for job in self._studio.jobs.values():
            if job.person == SHOWCASE and self._is_in_demand(job.take.engine):
                job.stop()
