"""Making a draft's clips, one model at a time. Each is stored as it comes, so work can resume."""

import asyncio
import hashlib
from collections.abc import Callable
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
from voicebooth.listening.making.sources import recorded_source, speaker_named
from voicebooth.listening.plans.lines import line_for
from voicebooth.listening.plans.plan import Plan
from voicebooth.listening.store import Clip, Store, StoredTest, unsettled
from voicebooth.studio.audio.loudness import SHORTEST_CLIP_S
from voicebooth.studio.batch.runner import Batch, Task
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
    """Make the clips that are missing, and the failed or doubtful ones that `again` picks.

    If a system cannot be reached, the others are still made, and then the problem is raised.
    """
    with test.held():
        # It may have been edited since the caller read it.
        test = await asyncio.to_thread(store.get, test.id)
        clips = await asyncio.to_thread(_waiting_clips, store, test, again)
        problem = None
        for name in _by_model(test.plan):
            draft = _Draft(store, test, {clip.item: clip for clip in clips if clip.system == name})
            try:
                if draft.waiting:
                    await _make(LocalSynthesizer(studio, on_wait), name, draft, on_progress)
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

        async with Orders(synthesizer) as orders:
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
        digest = hashlib.sha256(b"%d " % audio.rate_hz + audio.pcm16()).hexdigest()
        made = replace(clip, duration_s=audio.duration_s, doubts=doubts, digest=digest)
        self.store.save_clips(self.test, [made])
