"""How the showcase gives way, and what a person is told of a wait, on a simulated clock."""

import asyncio

import pytest

from tests.runtime.gpu.simulation import BREEZE, GEPARD, INDEX2, VOXTRAL
from tests.runtime.gpu.test_policy import ANN, BOB, simulated
from voicebooth.core.errors import Busy
from voicebooth.core.people import OWNER, SHOWCASE
from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.gpu.policy.budgets import Budgets


@simulated(24, load_s=100)
async def test_a_load_for_the_showcase_is_given_up_for_a_visitor(world):
    ours, theirs = await asyncio.gather(
        world.speak(VOXTRAL, SHOWCASE), world.later(10, world.speak(GEPARD, ANN))
    )
    assert isinstance(ours.error, Busy)
    assert theirs.began_at == pytest.approx(10 + world.machine.stop_s + 100, abs=2)


@simulated(24, load_s=100)
async def test_a_visitor_who_wants_the_model_that_it_is_loading_takes_the_load_over(world):
    _, theirs, _ = await asyncio.gather(
        world.speak(VOXTRAL, SHOWCASE),
        world.later(10, world.speak(VOXTRAL, ANN)),
        world.later(20, world.speak(GEPARD, BOB)),
    )
    assert theirs.began_at == pytest.approx(100, abs=2)
    assert world.machine.events("start").count(VOXTRAL) == 1


@simulated(24, load_s=100)
async def test_a_model_that_only_the_showcase_is_using_makes_room_at_once(world):
    making = asyncio.create_task(world.take(VOXTRAL, SHOWCASE, segments=5))
    theirs = await world.later(102, world.speak(INDEX2, ANN))
    assert theirs.began_at < 102 + 5 + world.machine.stop_s + 100 + 3
    making.cancel()


@simulated(24)
async def test_the_showcase_displaces_no_model_that_somebody_has_just_used(world):
    await world.speak(VOXTRAL, SHOWCASE)
    await world.speak(VOXTRAL, ANN)
    assert isinstance((await world.later(200, world.speak(INDEX2, SHOWCASE))).error, Busy)
    assert (await world.later(101, world.speak(INDEX2, SHOWCASE))).spoke


@simulated(24)
async def test_a_refused_visitor_is_told_when_to_come_back_and_then_gets_in(world):
    await world.speak(VOXTRAL, ANN)
    refusal = (await world.later(130, world.speak(INDEX2, BOB))).error
    assert "come back in about 3 min" in refusal.message
    assert refusal.retry_after_s == pytest.approx(170, abs=1)
    assert not (await world.later(refusal.retry_after_s - 5, world.speak(INDEX2, BOB))).spoke
    assert (await world.later(5, world.speak(INDEX2, BOB))).spoke


@simulated(24, load_s=99)
async def test_a_wait_is_foretold_from_the_last_load(world):
    first = await world.speak(VOXTRAL)
    assert first.waits[-1].endswith("so far, and a first load takes minutes")
    await world.speak(BREEZE)
    assert "takes about 1 min 40 s" in (await world.supervisor.status(VOXTRAL, OWNER)).message
    world.machine.load_s = 120
    waits = (await world.speak(VOXTRAL)).waits
    assert waits[0].endswith("then about 1 min 40 s to load")
    loading = [wait for wait in waits if wait.startswith("Loading")]
    assert loading[0] == "Loading Voxtral TTS: about 1 min 40 s to go"
    assert loading[40] == "Loading Voxtral TTS: about 1 min to go"
    assert loading[-1].endswith("so far, which is longer than last time")


def test_the_time_of_the_last_load_outlasts_a_restart(tmp_path):
    entry = Entry(GEPARD, GEPARD, "some/weights", 1)
    Budgets(tmp_path / "budgets.json").record_load(entry, 42)
    assert Budgets(tmp_path / "budgets.json").load_s(entry) == 42


@simulated(24)
async def test_a_pin_that_turns_out_not_to_fit_goes_out(world):
    await world.supervisor.control(VOXTRAL, "pin")
    await world.supervisor.control(INDEX2, "pin")
    await asyncio.sleep(200)
    pinned = {model.name for model in (await world.supervisor.overview()).models if model.pinned}
    assert pinned == world.machine.loaded == {VOXTRAL}
