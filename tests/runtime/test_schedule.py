"""Crowds of listeners on a simulated clock, through the real supervisor and its queue."""

import asyncio
import random
from contextlib import aclosing, nullcontext
from dataclasses import dataclass, field

import pytest

from tests.runtime.gpu.simulation import (
    BREEZE,
    GEPARD,
    INDEX25,
    VOXTRAL,
    Machine,
    now,
    simulate,
)
from voicebooth.core.errors import Busy
from voicebooth.core.people import OWNER, Person
from voicebooth.runtime.base import Waiting
from voicebooth.runtime.playback import Playback

SEGMENT_S = 18
CHUNKS = 6


@dataclass
class Take:
    """It asks for its segments as a job does. Their true lengths stray from the estimate."""

    world: object
    person: Person
    segments: int = 7
    model: str = GEPARD
    factor: float = 0.3
    heard: bool = True
    weight: int = 1
    waits: list = field(default_factory=list)
    # For each chunk: its segment, when it came, and its length.
    chunks: list = field(default_factory=list)

    async def run(self, after_s=0):
        await asyncio.sleep(after_s)
        entry, self.asked_at = self.world.entries[self.model], now()
        self.id, self.sounded = f"take-{next(self.world.takes)}", asyncio.Event()
        self.playback = Playback(self.person, self.segments * SEGMENT_S, entry.preset.streams)
        places = asyncio.Semaphore(min(entry.parallel, 8))
        with self.playback.listening() if self.heard else nullcontext():
            await asyncio.gather(*(self._segment(n, places) for n in range(self.segments)))
        self.playback.end()
        self.ended_at = now()
        return self

    async def _segment(self, number, places):
        if number and self.playback.streams:
            await self.sounded.wait()
        length_s = SEGMENT_S * random.Random(f"{self.id} {number}").uniform(0.8, 1.2)
        chunks = CHUNKS if self.playback.streams else 1
        async with places:
            with self.playback.needing(SEGMENT_S) as need:
                borrow = self.world.supervisor.borrow
                lease = borrow(self.model, self.person, self.weight, self.id, need)
                async with aclosing(lease):
                    while isinstance(event := await anext(lease), Waiting):
                        self.waits.append(event.message)
                    for _ in range(chunks):
                        await asyncio.sleep(self.factor * length_s / chunks)
                        need.add_audio(length_s / chunks)
                        self.chunks.append((number, now(), length_s / chunks))
                        self.sounded.set()
                    need.is_whole = True

    @property
    def first_sound_s(self):
        return min(self.chunks)[1] - self.asked_at

    @property
    def dry_s(self):
        """The silence that a listener hears after the first sound."""
        until, dry_s = min(self.chunks)[1], 0
        for _, came_at, length_s in sorted(self.chunks):
            dry_s += max(0, came_at - until)
            until = max(until, came_at) + length_s
        return dry_s


def visitors(count):
    return [Person(f"visitor-{number}") for number in range(count)]


def on_a_loaded(model, story, **settings):
    async def loaded(world):
        await world.speak(model)
        return await story(world)

    return simulate(loaded, Machine(cards_gib=(80,)), **settings)


@pytest.mark.parametrize(
    ("model", "factor", "weight", "count"),
    [(GEPARD, 0.04, 1, 100), (GEPARD, 0.3, 1, 40), (BREEZE, 0.32, 2, 12), (INDEX25, 0.21, 1, 40)],
)
def test_no_listener_in_a_crowd_runs_dry_and_the_engine_stays_busy(model, factor, weight, count):
    async def story(world):
        takes = [Take(world, one, 7, model, factor, weight=weight) for one in visitors(count)]
        await asyncio.gather(*(take.run() for take in takes))
        return takes, world.entries[model].parallel

    takes, places = on_a_loaded(model, story)
    assert [take.dry_s for take in takes] == [0] * count
    assert sorted(takes, key=lambda take: take.first_sound_s)[-1] in takes[-places:]
    told = [int(wait.split()[-3]) for wait in takes[-1].waits if wait.endswith("in line")]
    assert count - places <= told[0] < count
    assert told == sorted(told, reverse=True)
    work_s = factor * weight * sum(length_s for take in takes for *_, length_s in take.chunks)
    assert max(take.ended_at for take in takes) - takes[0].asked_at < 1.1 * work_s / places


def test_a_new_take_goes_before_segments_that_nobody_needs_yet():
    async def story(world):
        takes = [Take(world, one, 60).run() for one in visitors(8)]
        return await asyncio.gather(Take(world, Person("new")).run(after_s=120), *takes)

    new, *others = on_a_loaded(GEPARD, story)
    assert new.first_sound_s < 0.3 * SEGMENT_S * 1.4
    assert min(take.ended_at for take in others) > new.ended_at
    assert not any(take.dry_s for take in (new, *others))


@pytest.mark.parametrize("heard", [True, False])
def test_one_persons_many_takes_and_a_batch_starve_nobody(heard):
    async def story(world):
        many = [Take(world, OWNER, 30, heard=heard).run() for _ in range(24)]
        others = [Take(world, one).run(after_s=20) for one in visitors(4)]
        return await asyncio.gather(*others, *many)

    takes = on_a_loaded(GEPARD, story)
    assert all(take.first_sound_s < 60 and not take.dry_s for take in takes[:4])
    assert min(take.ended_at for take in takes[4:]) > max(take.ended_at for take in takes[:4])


def test_a_take_that_nobody_plays_gets_its_turn_in_a_crowd_and_the_owner_goes_first():
    async def story(world):
        crowd = [Take(world, one).run(after_s=n / 2) for n, one in enumerate(visitors(48))]
        two = Take(world, Person("script"), heard=False).run(), Take(world, OWNER).run(after_s=40)
        return await asyncio.gather(*two, *crowd)

    unplayed, owners, *crowd = on_a_loaded(GEPARD, story)
    assert owners.first_sound_s < 30 < 240 < crowd[-1].first_sound_s
    assert unplayed.ended_at - unplayed.asked_at < 2 * 7 * SEGMENT_S
    assert not any(take.dry_s for take in (owners, *crowd))


def test_people_take_turns_on_an_engine_that_is_too_slow_for_even_one():
    async def story(world):
        takes = [Take(world, one, 20, BREEZE, factor=1.5, weight=2) for one in visitors(2)]
        return await asyncio.gather(takes[0].run(), takes[1].run(after_s=60))

    _, second = on_a_loaded(BREEZE, story)
    assert second.first_sound_s < 3 * 1.5 * SEGMENT_S


def test_a_visitors_take_outlasts_the_owners_use_of_another_model():
    async def story(world):
        take = Take(world, Person("ann"), 400, BREEZE)
        owners = world.later(400, world.take(VOXTRAL, segments=20))
        newcomer = world.later(620, world.speak(BREEZE, Person("bob")))
        return *await asyncio.gather(take.run(), owners, newcomer), world.machine.events("start")

    take, _, newcomer, starts = simulate(story)
    assert starts == [BREEZE, VOXTRAL, BREEZE]
    assert len(take.chunks) == 400 * CHUNKS
    assert isinstance(newcomer.error, Busy)


def test_a_model_makes_room_while_takes_are_held_back_and_they_are_made_afterwards():
    async def story(world):
        takes = [Take(world, one, 30, BREEZE, 0.32, weight=2) for one in visitors(12)]
        owners = world.later(400, world.speak(VOXTRAL))
        return await asyncio.wait_for(asyncio.gather(owners, *(one.run() for one in takes)), 6000)

    owners, *takes = simulate(story)
    assert owners.began_at < 400 + 200
    assert max(take.first_sound_s for take in takes) > owners.began_at
    assert [len(take.chunks) for take in takes] == [30 * CHUNKS] * 12


def test_a_visitors_take_gets_its_model_back_though_the_other_stays_in_use():
    async def story(world):
        take = Take(world, Person("ann"), 400, BREEZE)
        owners = world.later(400, world.take(VOXTRAL, segments=300))
        return await asyncio.gather(take.run(), owners)

    take, owners = simulate(story)
    assert all(outcome.spoke for outcome in owners)
    assert any(owners[0].began_at < at < owners[-1].began_at for _, at, _ in take.chunks)
