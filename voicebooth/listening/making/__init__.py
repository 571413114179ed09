"""Making a draft's clips, one model at a time. Each is stored as it comes, so work can resume."""

import asyncio
import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from voicebooth.core.audio import Audio
from voicebooth.core.errors import (
    Busy,
    Conflict,
    EngineUnavailable,
    InvalidInput,
    StorageFull,
    VoiceboothError,
    WrongModel,
)
from voicebooth.listening.levels import SHORTEST_CLIP_S, level_of
from voicebooth.listening.making.freezing import write_draft
from voicebooth.listening.making.sources import OnWait, Source, engine_of, source_of
from voicebooth.listening.plans.plan import Plan
from voicebooth.listening.store import Clip, Store, StoredTest, unsettled
from voicebooth.studio.studio import Studio

Chooser = Callable[[Clip], bool]

# Enough for a GPU to batch them, and few enough to leave room for people at the page.
_MOST_AT_ONCE = 4
_NOTABLE_EXCESS_DB = 6
# These say nothing about how a system copes with a sentence, so they are not held against it.
_NOT_THE_SYSTEMS_FAULT = (EngineUnavailable, WrongModel, StorageFull)


async def make_clips(
    studio: Studio,
    store: Store,
    test: StoredTest,
    again: Chooser,
    on_wait: OnWait,
    on_clip: Callable[[Clip], None],
) -> None:
    """Make the clips that are missing, and the failed or doubtful ones that `again` picks.

    If a system cannot be reached, the others are still made, and then the problem is raised.
    """
    with test.held():
        # It may have been edited since the caller read it.
        test = await asyncio.to_thread(store.get, test.id)
        clips = await asyncio.to_thread(_waiting_clips, store, test, again)
        work = _Work(studio, store, test, on_wait, on_clip)
        problem = None
        for name in _by_model(test.plan):
            try:
                await work.make_all(name, [clip for clip in clips if clip.system == name])
            except VoiceboothError as error:
                problem = problem or type(error)(f"“{name}”: {error.message}")
        if problem:
            await asyncio.to_thread(store.set_problem, test, problem.message)
            raise problem


def _waiting_clips(store: Store, test: StoredTest, again: Chooser) -> list[Clip]:
    if test.status != "draft":
        raise Conflict("This test is frozen, so its clips cannot change.")
    store.set_problem(test, None)
    store.save_clips(test, [_reset(clip) for clip in unsettled(store.clips(test)) if again(clip)])
    return [clip for clip in store.clips(test) if clip.is_waiting]


def _reset(clip: Clip) -> Clip:
    setbacks = [*clip.setbacks, clip.fault]
    return replace(clip, duration_s=None, error=None, doubts=[], setbacks=setbacks, digest=None)


def _by_model(plan: Plan) -> list[str]:
    """Systems that share a model go together, so that the GPU loads each model once."""
    models = {system.name: (system.model or "").casefold() for system in plan.systems}
    return sorted(plan.sources, key=lambda name: models.get(name, ""))


@dataclass(frozen=True)
class _Work:
    studio: Studio
    store: Store
    test: StoredTest
    on_wait: OnWait
    on_clip: Callable[[Clip], None]

    async def make_all(self, name: str, clips: list[Clip]) -> None:
        if not clips:
            return
        plan = self.test.plan
        source = await asyncio.to_thread(
            source_of, self.studio, plan, name, self.test.seed, self.on_wait
        )
        engine = engine_of(self.studio, plan, name)
        queue = iter(clips)
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(
                    min(self.studio.pool.parallel(engine), _MOST_AT_ONCE) if engine else 1
                ):
                    group.create_task(self._make_each(source, queue))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _make_each(self, source: Source, queue: Iterator[Clip]) -> None:
        for clip in queue:
            try:
                clip = await asyncio.to_thread(
                    self._keep, clip, *await self._patiently(source, clip)
                )
            except _NOT_THE_SYSTEMS_FAULT:
                raise
            except VoiceboothError as error:
                clip = replace(clip, error=error.message)
            await asyncio.to_thread(self.store.save_clips, self.test, [clip])
            self.on_clip(clip)

    async def _patiently(self, source: Source, clip: Clip) -> tuple[Audio, list[str]]:
        item = next(item for item in self.test.plan.sentences if item.id == clip.item)
        while True:
            try:
                return await source(item, len(clip.setbacks))
            except Busy as busy:
                self.on_wait(busy.message)
                await asyncio.sleep(busy.retry_after_s or 1)

    def _keep(self, clip: Clip, audio: Audio, doubts: list[str]) -> Clip:
        if (level := level_of(audio)) is None:
            cause = "silent" if audio.duration_s > SHORTEST_CLIP_S else f"under {SHORTEST_CLIP_S} s"
            raise InvalidInput(f"The clip is {cause}, so its loudness cannot be matched.")
        if level.excess_db > _NOTABLE_EXCESS_DB:
            doubts = [*doubts, f"A peak in it would lower every clip by {level.excess_db:.0f} dB."]
        write_draft(self.test.draft_path(clip.number), audio)
        digest = hashlib.sha256(b"%d " % audio.rate_hz + audio.pcm16()).hexdigest()
        return replace(clip, duration_s=audio.duration_s, doubts=doubts, digest=digest)
