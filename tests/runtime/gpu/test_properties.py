"""What must hold whatever happens, on a simulated clock."""

import asyncio
import random
from statistics import mean

import pytest

from tests.runtime.gpu.simulation import MODELS, Machine, simulate
from voicebooth.core.errors import Busy, EngineUnavailable
from voicebooth.core.people import OWNER, Person
from voicebooth.facts import get_preset
from voicebooth.runtime.gpu.causes import StartFailed

PEOPLE = [OWNER, OWNER, Person("ann"), Person("bob"), Person("cat")]
ESTIMATES_GIB = {name: get_preset(name).launch.budget_gib for name in MODELS}
TEN_MINUTES_S = 600
MORE_SEEDS = [pytest.param(range(n, n + 30), marks=pytest.mark.sweep) for n in range(30, 150, 30)]


def random_machine(rng):
    cards = tuple(
        rng.choice([8, 16, 22.5, 24, 40, 48, 80]) for _ in range(rng.choice([1, 1, 2, 3]))
    )
    return Machine(
        cards,
        load_s=rng.choice([1, 20, 90]),
        warm_s=rng.choice([0, 5]),
        download_s=rng.choice([0, 40]),
        stop_s=rng.choice([0, 3, 40]),
        in_container=rng.random() < 0.5,
        host_gib=rng.choice([13, 30, 100]),
        others_gib={"0": rng.choice([0, 0, 3, 7])},
        uses_gib={name: gib * rng.uniform(0.6, 1) for name, gib in ESTIMATES_GIB.items()},
    )


async def random_request(world, rng, troubles):
    name, person = rng.choice(MODELS), rng.choice(PEOPLE)
    patience_s = rng.choice([None, None, None, rng.uniform(0, 120)])
    await asyncio.sleep(rng.uniform(0, 400))
    try:
        async with asyncio.timeout(patience_s):
            if rng.random() < 0.15:
                take = await world.take(name, person, segments=rng.randint(2, 30))
            else:
                take = [await world.speak(name, person, rng.uniform(0.1, 40), rng.choice([1, 2]))]
    except TimeoutError:
        return []
    for outcome in take:
        assert outcome.spoke or has_a_cause(outcome, world, name, person, troubles), (name, outcome)
    return take


def has_a_cause(outcome, world, name, person, troubles):
    """Whether what the request was told is true of what has happened so far."""
    machine, kinds = world.machine, {kind for kind, _ in troubles}
    crashed = ("crash", name) in troubles
    if outcome.crashed:
        return crashed
    if isinstance(outcome.error, Busy):
        # Only the visitors' rule turns anyone away, and only for another model's sake.
        others = set(machine.events("downloaded")) - {name}
        return not person.is_owner and bool(others) and bool(outcome.error.retry_after_s)
    free_gib = (gib - machine.others_gib.get(str(n), 0) for n, gib in enumerate(machine.cards_gib))
    causes = {
        "has too little memory": max(free_gib) < world.entries[name].estimate_gib,
        "Too little memory.": name in machine.events("ran out"),
        "beside the pinned": person.is_owner and "pin" in kinds,
        "It failed.": "fail" in kinds,
        "It exited while loading.": crashed,
        "keeps crashing": crashed,
        "was unloaded": ("unload", name) in troubles,
    }
    return isinstance(outcome.error, EngineUnavailable) and any(
        is_true and words in outcome.error.message for words, is_true in causes.items()
    )


async def random_trouble(world, rng, troubles):
    name = rng.choice(MODELS)
    trouble = rng.choice(["crash", "crash", "crash", "fail", "load", "unload", "pin", "unpin"])
    await asyncio.sleep(rng.uniform(0, 600))
    if trouble == "crash":
        name = rng.choice([*sorted(world.machine.loaded), name])
    troubles.add((trouble, name))
    if trouble == "crash":
        world.machine.crash(name)
    elif trouble == "fail":
        world.machine.failures.append(StartFailed("It failed.", out_of_memory=rng.random() < 0.5))
    else:
        await asyncio.gather(world.supervisor.control(name, trouble), return_exceptions=True)


@pytest.mark.parametrize("seeds", [range(30), *MORE_SEEDS])
def test_memory_is_never_exceeded_speech_is_never_stopped_and_every_request_ends(seeds):
    """`simulate` fails on a start without room, a stop during speech and a request that hangs."""
    outcomes, stops = [], 0
    for seed in seeds:
        rng = random.Random(seed)

        async def story(world, rng=rng):
            so_far = set()
            requests = [random_request(world, rng, so_far) for _ in range(rng.randint(5, 30))]
            troubles = [random_trouble(world, rng, so_far) for _ in range(rng.randint(0, 8))]
            takes, _ = await asyncio.gather(asyncio.gather(*requests), asyncio.gather(*troubles))
            counts = world.supervisor.counters().values()
            assert not any(count.waiting or count.speaking for count in counts)
            return [outcome for take in takes for outcome in take]

        machine = random_machine(rng)
        print("seed", seed)
        outcomes += simulate(story, machine, as_shipped=True, idle_unload_s=rng.choice([None, 30]))
        stops += len(machine.events("stop"))
    # The runs did meet what they are meant to survive.
    assert sum(one.spoke for one in outcomes) > 300
    assert any(one.crashed for one in outcomes)
    assert any(isinstance(one.error, Busy) for one in outcomes)
    assert stops > 100


@pytest.mark.parametrize("seed", range(20))
def test_the_owner_is_never_starved_or_refused(seed):
    rng = random.Random(seed)

    async def story(world):
        takes = [
            world.later(rng.uniform(0, 200), world.take(rng.choice(MODELS), segments=60))
            for _ in range(4)
        ]
        return [outcome for take in await asyncio.gather(*takes) for outcome in take]

    outcomes = simulate(story, Machine((rng.choice([24, 40]),), load_s=20))
    assert all(outcome.spoke for outcome in outcomes)
    # A wait is told once a second. Each other model may have one load and one turn first.
    assert max(len(outcome.waits) for outcome in outcomes) < 4 * (20 + 60 + 10)


def crowd(seed, **settings):
    """Forty visitors try one to three models each. Half of them take the advice when refused.

    Returns the share of the ten minutes spent on any load, from a cold start; the share spent on
    loads during which no model could speak; and how many visitors heard something.
    """
    rng = random.Random(seed)
    machine = Machine((24,), load_s=90)

    async def visit(world, person):
        await asyncio.sleep(rng.uniform(0, TEN_MINUTES_S))
        outcomes = []
        for name in rng.sample(MODELS, rng.randint(1, 3)):
            outcomes.append(await world.speak(name, person))
            if outcomes[-1].error and machine.loaded and rng.random() < 0.5:
                outcomes.append(await world.speak(min(machine.loaded), person))
            await asyncio.sleep(rng.uniform(5, 30))
        return any(outcome.spoke for outcome in outcomes)

    async def story(world):
        return sum(await asyncio.gather(*(visit(world, Person(f"v{n}")) for n in range(40))))

    def share(spans):
        return sum(max(0, min(end, TEN_MINUTES_S) - began) for began, end in spans) / TEN_MINUTES_S

    heard = simulate(story, machine, as_shipped=True, **settings)
    return share(machine.loading_spans), share(machine.silent_spans), heard


def test_a_crowd_on_a_small_card_waits_for_one_load_and_never_swaps():
    """Two models fit together, so a second loads while the first speaks. A load is 15%."""
    loading, silent, heard = zip(*map(crowd, range(40)), strict=True)
    print(f"loading {mean(loading):.1%}, at most {max(loading):.1%}; silent {max(silent):.1%}")
    print(f"{mean(heard):.1f} of 40 heard something")
    assert max(loading) < 0.31
    assert max(silent) < 0.25
    assert mean(heard) > 20


def test_without_the_rule_for_visitors_a_crowd_spends_far_more_time_loading():
    loading = mean(crowd(seed, visitor_swap_after_s=0)[0] for seed in range(5))
    print(f"loading {loading:.1%}")
    assert loading > 0.4
