"""Making a draft's clips, one model at a time. Each is stored as it comes, so work can resume."""

import asyncio
import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from voicebooth.core.audio import Audio
from voicebooth.core.errors import (
    Conflict,
    EngineUnavailable,
    InvalidInput,
    StorageFull,
    TooLarge,
    VoiceboothError,
    WrongModel,
)
from voicebooth.core.tasks import in_thread
from voicebooth.listening.levels import level_of
from voicebooth.listening.limits import MAX_CLIP_S
from voicebooth.listening.making.freezing import write_draft
from voicebooth.listening.making.sources import Made, check_sources, recorded_source, speaker_named
from voicebooth.listening.plans.items import Item
from voicebooth.listening.plans.lines import line_for
from voicebooth.listening.plans.plan import Plan
from voicebooth.listening.store import Clip, Store, StoredTest, unsettled
from voicebooth.studio.audio.loudness import SHORTEST_CLIP_S
from voicebooth.studio.batch.runner import Batch, Task, stamp_of
from voicebooth.studio.lines.line import Line
from voicebooth.studio.studio import Studio
from voicebooth.studio.synthesis.base import CheckOptions, OnProgress, OnWait, Sound
from voicebooth.studio.synthesis.local import LocalSynthesizer
from voicebooth.studio.synthesis.orders import Orders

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
    on_progress: OnProgress,
) -> None:
    """Make the clips that are missing or stale, and the failed or doubtful ones that `again` picks.

    If a system cannot be reached, the others are still made, and then the problem is raised.
    """
    with test.held():
        # It may have been edited since the caller read it.
        test = await asyncio.to_thread(store.get, test.id)
        await asyncio.to_thread(_reset_chosen, studio, store, test, again)
        synthesizer, problem = LocalSynthesizer(studio, on_wait), None
        # All first, so that a run that is stopped leaves no stale clip beside a new one.
        for name in test.plan.sources:
            # A source that has gone cannot add new clips to its old ones.
            with suppress(VoiceboothError):
                await _reset_stale(synthesizer, store, test, name)
        clips = [clip for clip in await asyncio.to_thread(store.clips, test) if clip.is_waiting]
        for name in _by_model(test.plan):
            draft = _Draft(store, test, {clip.item: clip for clip in clips if clip.system == name})
            try:
                if draft.waiting:
                    await _make(synthesizer, name, draft, on_progress)
            except VoiceboothError as error:
                problem = problem or type(error)(f"“{name}”: {error.message}")
        if problem:
            await asyncio.to_thread(store.set_problem, test, problem.message)
            raise problem


def _reset_chosen(studio: Studio, store: Store, test: StoredTest, again: Chooser) -> None:
    if test.status != "draft":
        raise Conflict("This test is frozen, so its clips cannot change.")
    store.set_problem(test, None)
    chosen = [*filter(again, unsettled(store.clips(test)))]
    # If its folder has gone, a doubtful clip is the only copy.
    recorded = {clip.system for clip in chosen if not speaker_named(test.plan, clip.system)}
    check_sources(studio, test.plan, recorded)
    store.save_clips(test, [_reset(clip, [*clip.setbacks, clip.fault]) for clip in chosen])


def _reset(clip: Clip, setbacks: list[str]) -> Clip:
    return replace(clip, duration_s=None, error=None, doubts=[], setbacks=setbacks, digest=None)


async def _reset_stale(
    synthesizer: LocalSynthesizer, store: Store, test: StoredTest, name: str
) -> None:
    plan, studio = test.plan, synthesizer.studio
    own = {c.item: c for c in await asyncio.to_thread(store.clips, test) if c.system == name}
    changed = []
    if not (system := speaker_named(plan, name)):
        read = await asyncio.to_thread(recorded_source, studio, plan, name)
        for item in plan.sentences:
            if await asyncio.to_thread(_reads_otherwise, read, item, own[item.id]):
                changed.append(_reset(own[item.id], []))
    elif studio.pool.has_engine(str(system.model)):
        facts = await synthesizer.model(str(system.model))
        orders = Orders(synthesizer, unmarked=True)
        # Clips from before there were stamps are kept, unless new ones would join them.
        kept = () if any(clip.is_waiting for clip in own.values()) else (None,)
        for item in plan.sentences:
            # A clip keeps its seed when its sentence gets another number.
            line = line_for(facts, system, item, 0)[0].model_copy(update={"seed": None})
            with suppress(InvalidInput, TooLarge):
                stamp = hashlib.sha256((await stamp_of(orders, line)).encode()).hexdigest()
                if (clip := own[item.id]).stamp not in (stamp, *kept):
                    setbacks = [] if clip.stamp else clip.setbacks
                    changed.append(replace(_reset(clip, setbacks), stamp=stamp))
    if plan.scores and changed:
        # They are of the clips that go.
        every = await asyncio.to_thread(store.clips, test)
        await in_thread(
            partial(store.replace_plan, test, plan.model_copy(update={"scores": None}), every)
        )
    await in_thread(partial(store.save_clips, test, changed))


def _reads_otherwise(read: Callable[[Item], Made], item: Item, clip: Clip) -> bool:
    with suppress(VoiceboothError):
        return clip.duration_s is not None and _digest(read(item)[0]) != clip.digest
    return True


def _digest(audio: Audio) -> str:
    return hashlib.sha256(b"%d " % audio.rate_hz + audio.pcm16()).hexdigest()


def _by_model(plan: Plan) -> list[str]:
    """Systems that share a model go together, so that the GPU loads each model once."""
    models = {system.name: (system.model or "").casefold() for system in plan.systems}
    return sorted(plan.sources, key=lambda name: models.get(name, ""))


async def _make(
    synthesizer: LocalSynthesizer, name: str, draft: "_Draft", on_progress: OnProgress
) -> None:
    plan = draft.test.plan
    items = [item for item in plan.sentences if item.id in draft.waiting]

    def tell(stage: str, done: int, total: int) -> None:
        on_progress(f"{stage}, {name}", done, total)

    if system := speaker_named(plan, name):
        facts = await synthesizer.model(str(system.model))

        async def fill(item: Line) -> tuple[Line, list[str]]:
            attempt = len(draft.waiting[item.id].setbacks)
            return line_for(facts, system, item, draft.test.seed, attempt)

        async with Orders(synthesizer, unmarked=True) as orders:
            # One try, since every failure of a system's is reported.
            checks, at_once = CheckOptions(mend=False), partial(min, _MOST_AT_ONCE)
            batch = Batch(orders, fill, draft, checks, tell, tries=1, at_once=at_once)
            await batch.make(await batch.check(items), len(items))
        return
    read = await asyncio.to_thread(recorded_source, synthesizer.studio, plan, name)
    for done, item in enumerate(items, 1):
        try:
            await in_thread(partial(draft.add, item, *await asyncio.to_thread(read, item)))
        except VoiceboothError as error:
            await in_thread(partial(draft.fail, item, error))
        tell("Reading", done, len(items))


@dataclass(frozen=True)
class _Draft:
    """Where one system's clips go. `waiting` has those still to be made, by their sentence."""

    store: Store
    test: StoredTest
    waiting: dict[str, Clip]

    def has(self, line: Line, stamp: str) -> bool:
        return line.id not in self.waiting

    def keep(self, task: Task, sound: Sound, failures: int) -> None:
        facts = sound.facts
        if facts.duration_s > MAX_CLIP_S:
            raise TooLarge(
                f"It lasts {facts.duration_s:.0f} s, and a clip may last {MAX_CLIP_S} s."
            )
        doubts = task.left_out + facts.warnings + [finding.message for finding in facts.findings]
        self.add(task.line, sound.whole(), doubts)

    def fail(self, line: Line, error: VoiceboothError) -> None:
        if isinstance(error, _NOT_THE_SYSTEMS_FAULT):
            raise error
        self.store.save_clips(self.test, [replace(self.waiting[line.id], error=error.message)])

    def add(self, line: Line, audio: Audio, doubts: list[str]) -> None:
        clip = self.waiting[line.id]
        if (level := level_of(audio)) is None:
            cause = "silent" if audio.duration_s > SHORTEST_CLIP_S else f"under {SHORTEST_CLIP_S} s"
            raise InvalidInput(f"The clip is {cause}, so its loudness cannot be matched.")
        if level.excess_db > _NOTABLE_EXCESS_DB:
            doubts = [*doubts, f"A peak in it would lower every clip by {level.excess_db:.0f} dB."]
        write_draft(self.test.draft_path(clip.number), audio)
        made = replace(clip, duration_s=audio.duration_s, doubts=doubts, digest=_digest(audio))
        self.store.save_clips(self.test, [made])
