"""What loads and what stops, on a simulated clock."""

import asyncio
import itertools

import pytest

from tests.runtime.gpu.simulation import (
    BREEZE,
    GEPARD,
    INDEX2,
    INDEX25,
    MODELS,
    VOXTRAL,
    Machine,
    now,
    simulate,
)
from voicebooth.core.errors import Busy, EngineUnavailable
from voicebooth.core.people import KEYLESS, OWNER, Person
from voicebooth.runtime.gpu.causes import StartFailed

ANN, BOB, CAT = Person("ann"), Person("bob"), Person("cat")

AS_SHIPPED = {"as_shipped": True}


def simulated(*cards_gib, settings=None, **facts):
    """Make a test of a story that takes the simulated world."""
    return lambda story: lambda: simulate(story, Machine(cards_gib, **facts), **(settings or {}))


def out_of_memory():
    return StartFailed("Too little memory.", out_of_memory=True)


@simulated(24)
async def test_asking_how_a_model_is_loads_nothing(world):
    states = {(await world.supervisor.status(name, OWNER)).state for name in MODELS}
    await asyncio.sleep(600)
    assert states == {"idle"}
    assert not world.machine.history


@simulated(24, download_s=70, warm_s=10)
async def test_a_first_request_is_told_each_step_and_the_time_so_far(world):
    waits = (await world.speak(GEPARD)).waits
    assert "Downloading Gepard: 1 min 5 s so far" in waits
    assert "Loading Gepard: 30 s so far, and a first load takes minutes" in waits
    assert "Warming up Gepard: 1 min 35 s so far, and a first load takes minutes" in waits
    assert (await world.speak(GEPARD)).waits == []


@simulated(80)
async def test_a_large_card_keeps_every_model(world):
    for name in MODELS * 2:
        assert (await world.speak(name)).spoke
    assert world.machine.events("start") == list(MODELS)
    assert not world.machine.events("stop")


@simulated(48)
async def test_the_model_used_longest_ago_makes_room(world):
    for name in (INDEX2, INDEX25, INDEX2, VOXTRAL):
        await world.speak(name)
    assert world.machine.loaded == {INDEX2, VOXTRAL}
    assert world.supervisor.counters()[INDEX25].swaps == 1


@simulated(32)
async def test_a_small_old_model_stays_when_stopping_it_would_not_help(world):
    for name in (GEPARD, BREEZE, INDEX2):
        await world.speak(name)
    assert world.machine.loaded == {GEPARD, INDEX2}


@simulated(24, 24, others_gib={"0": 10})
async def test_it_picks_the_card_that_other_jobs_have_left_room_on(world):
    await world.speak(VOXTRAL)
    await world.speak(GEPARD)
    assert [(one.name, one.card_id) for one in world.machine.engines] == [
        (VOXTRAL, "1"),
        (GEPARD, "0"),
    ]


@simulated(24)
async def test_a_job_that_came_later_counts_and_nothing_is_stopped_in_vain(world):
    await world.speak(BREEZE)
    world.machine.others_gib["0"] = 6
    refused = await world.speak(VOXTRAL)
    assert "too little memory. It needs about 20 GiB and can have 18.0" in refused.error.message
    assert world.machine.loaded == {BREEZE}
    world.machine.others_gib["0"] = 0
    assert (await world.speak(VOXTRAL)).spoke


@pytest.mark.parametrize("in_container", [False, True])
def test_a_measured_budget_replaces_the_estimate(in_container):
    async def story(world):
        await world.speak(VOXTRAL)
        await world.speak(GEPARD)
        return world.machine.loaded

    machine = Machine(uses_gib={VOXTRAL: 16}, in_container=in_container)
    assert simulate(story, machine) == {VOXTRAL, GEPARD}
    assert simulate(story, Machine(in_container=in_container)) == {GEPARD}


@simulated(24, in_container=True, uses_gib={BREEZE: 11})
async def test_a_model_that_grew_unseen_is_not_taken_for_another_job(world):
    await world.speak(BREEZE)
    world.machine.others_gib["0"] = 2
    world.machine.engines[0].uses_gib = 14
    assert (await world.speak(VOXTRAL)).spoke


@simulated(16, uses_gib={VOXTRAL: 15}, settings={"budget_gib": ["Voxtral-TTS=15.5"]})
async def test_the_owner_can_lower_an_estimate(world):
    assert (await world.speak(VOXTRAL)).spoke


@simulated(22.5, settings=AS_SHIPPED)
async def test_a_24_gb_card_holds_gepard_beside_any_other_model(world):
    await world.speak(GEPARD)
    for name in (INDEX25, INDEX2, BREEZE, VOXTRAL):
        await world.speak(name)
        assert world.machine.loaded == {GEPARD, name}


@simulated(15.6, uses_gib={VOXTRAL: 15}, settings=AS_SHIPPED)
async def test_a_card_short_of_the_estimate_gets_a_try_with_nothing_beside_it(world):
    await world.speak(GEPARD)
    assert (await world.speak(VOXTRAL)).spoke
    assert world.machine.loaded == {VOXTRAL}


@simulated(15.6, settings=AS_SHIPPED)
async def test_a_try_that_runs_out_of_memory_says_so(world):
    assert "Too little memory" in (await world.speak(VOXTRAL)).error.message
    assert world.machine.events("ran out") == [VOXTRAL] * 2


@simulated(13.5, settings=AS_SHIPPED)
async def test_a_card_with_less_than_anyone_measured_gets_no_try(world):
    assert "too little memory" in (await world.speak(VOXTRAL)).error.message
    assert not world.machine.history


@simulated(15.6, 24, settings=AS_SHIPPED)
async def test_a_card_with_room_is_cleared_before_a_short_one_is_tried(world):
    await world.speak(BREEZE)
    assert (await world.speak(VOXTRAL)).spoke
    assert [(one.name, one.card_id) for one in world.machine.engines] == [(VOXTRAL, "1")]


@pytest.mark.parametrize("cards_gib", [(80,), (24, 24)])
def test_models_that_fit_the_cards_together_but_not_the_machine_take_turns(cards_gib):
    async def story(world):
        for name in (BREEZE, GEPARD, INDEX25, GEPARD):
            assert (await world.speak(name)).spoke
        return world.machine.loaded

    assert simulate(story, Machine(cards_gib, host_gib=13)) == {GEPARD, INDEX25}


@simulated(24, download_s=300)
async def test_weights_arrive_before_anything_is_stopped(world):
    await world.speak(BREEZE)
    await world.speak(VOXTRAL)
    steps = [(what, name) for _, what, name in world.machine.history]
    assert steps[2:] == [("downloaded", VOXTRAL), ("stop", BREEZE), ("start", VOXTRAL)]


@simulated(24)
async def test_a_short_take_is_not_swapped_out_between_its_segments(world):
    await world.speak(BREEZE)
    take, other = await asyncio.gather(world.take(BREEZE), world.later(1, world.speak(VOXTRAL)))
    assert other.began_at > take[-1].began_at
    assert world.machine.events("start") == [BREEZE, VOXTRAL]


@simulated(24)
async def test_an_endless_take_lets_another_model_in_and_then_goes_on(world):
    take, other = await asyncio.gather(
        world.take(BREEZE, segments=400), world.later(600, world.speak(VOXTRAL))
    )
    assert all(segment.spoke for segment in take)
    assert other.began_at - 600 < 60 + 90 + 15
    assert world.machine.events("start") == [BREEZE, VOXTRAL, BREEZE]


@simulated(24)
async def test_two_long_takes_spend_most_of_the_time_speaking(world):
    await asyncio.gather(world.take(BREEZE, segments=400), world.take(VOXTRAL, segments=400))
    assert len(world.machine.events("start")) > 4
    assert sum(end - began for began, end in world.machine.loading_spans) / now() < 0.27


@simulated(24)
async def test_requests_that_wait_for_one_model_are_served_together(world):
    names = [BREEZE, VOXTRAL] * 10
    outcomes = await asyncio.gather(*(world.later(i, world.speak(n)) for i, n in enumerate(names)))
    assert all(outcome.spoke for outcome in outcomes)
    assert world.machine.events("start") == [BREEZE, VOXTRAL]
    assert "Waiting for Breeze-TTS-2: number 8 in line" in outcomes[-2].waits


@simulated(24)
async def test_a_lone_visitor_can_try_every_model(world):
    assert all([(await world.speak(name, ANN)).spoke for name in MODELS])


@simulated(24)
async def test_so_can_a_keyless_script_though_each_of_its_requests_has_a_new_id(world):
    for name in MODELS:
        assert (await world.speak(name, Person(f"{KEYLESS}{name}", "192.0.2.1"))).spoke


@simulated(22.5, in_container=True, uses_gib={GEPARD: 7.5})
async def test_a_model_far_over_its_estimate_still_makes_room_in_a_container(world):
    await world.speak(GEPARD)
    assert (await world.later(10, world.speak(VOXTRAL))).spoke


@simulated(80)
async def test_running_out_of_memory_beside_a_pinned_model_is_not_for_ever(world):
    await world.supervisor.preload(GEPARD, True)
    world.machine.failures.append(out_of_memory())
    assert "pinned Gepard" in (await world.speak(VOXTRAL)).error.message
    assert (await world.speak(VOXTRAL)).spoke


@simulated(24)
async def test_a_visitor_is_pointed_to_the_ready_model_until_it_has_been_left_alone(world):
    await world.speak(BREEZE, ANN)
    refused, status = await world.speak(VOXTRAL, BOB), await world.supervisor.status(VOXTRAL, BOB)
    assert isinstance(refused.error, Busy)
    assert refused.error.retry_after_s
    assert "GPU is busy" in refused.error.message
    assert "Try Breeze-TTS-2, which is ready" in refused.error.message
    assert (status.state, status.message) == ("busy", refused.error.message)
    assert (await world.supervisor.status(VOXTRAL, ANN)).state == "idle"
    assert world.machine.events("downloaded") == [BREEZE]
    assert (await world.later(301, world.speak(VOXTRAL, BOB))).spoke


@simulated(24)
async def test_a_visitor_does_not_wait_out_a_load_only_to_be_refused(world):
    _, (refused, when) = await asyncio.gather(
        world.speak(BREEZE, ANN), world.later(10, _timed(world.speak(VOXTRAL, BOB)))
    )
    assert "Breeze-TTS-2 is loading" in refused.error.message
    assert when < 11


async def _timed(work):
    return await work, now()


@simulated(24)
async def test_the_owner_displaces_a_model_that_visitors_use(world):
    await world.speak(BREEZE, ANN)
    assert (await world.speak(VOXTRAL)).spoke


@simulated(24, settings={"idle_unload_s": 100})
async def test_a_pinned_model_stays_through_requests_and_idleness(world):
    await world.supervisor.control(BREEZE, "pin")
    await asyncio.sleep(1000)
    assert isinstance((await world.speak(VOXTRAL, ANN)).error, Busy)
    assert "pinned Breeze-TTS-2" in (await world.speak(VOXTRAL)).error.message
    with pytest.raises(EngineUnavailable, match="Unpin"):
        await world.supervisor.control(VOXTRAL, "load")
    await world.supervisor.control(BREEZE, "unpin")
    assert (await world.speak(VOXTRAL)).spoke


@simulated(24, settings={"idle_unload_s": 100})
async def test_an_idle_model_is_unloaded_when_the_owner_wants_that(world):
    await world.speak(GEPARD, for_s=500)
    await asyncio.sleep(95)
    assert world.machine.loaded == {GEPARD}
    await asyncio.sleep(15)
    assert not world.machine.loaded


@simulated(24)
async def test_loading_at_start_displaces_nothing_and_does_not_shut_out_a_visitor(world):
    await world.supervisor.preload(BREEZE, pin=False)
    with pytest.raises(Busy, match="does not fit beside"):
        await world.supervisor.preload(VOXTRAL, pin=False)
    assert (await world.speak(VOXTRAL, ANN)).spoke


@simulated(24)
async def test_unload_lets_a_sentence_finish_and_gives_up_a_load(world):
    unload = world.supervisor.control
    spoken, _ = await asyncio.gather(
        world.speak(GEPARD, for_s=30), world.later(100, unload(GEPARD, "unload"))
    )
    waiting, _ = await asyncio.gather(
        world.speak(BREEZE), world.later(20, unload(BREEZE, "unload"))
    )
    await asyncio.sleep(5)
    assert spoken.spoke
    assert "was unloaded" in waiting.error.message
    assert not world.machine.loaded


@pytest.mark.parametrize("after_s", [7, 10.3], ids=["in a segment", "between two"])
def test_unload_lets_a_whole_take_finish_and_then_the_model_goes(after_s):
    async def story(world):
        async def unload():
            await world.supervisor.control(GEPARD, "unload")
            return await world.later(20, world.supervisor.status(GEPARD, OWNER))

        await world.speak(GEPARD)
        take, status = await asyncio.gather(
            world.take(GEPARD, ANN, segments=13), world.later(after_s, unload())
        )
        assert all(segment.spoke and not segment.waits for segment in take)
        assert status.label == "Unloading"
        await asyncio.sleep(10)
        assert not world.machine.loaded
        assert world.machine.events("start") == [GEPARD]

    simulate(story)


@simulated(24)
async def test_a_take_begun_after_unload_waits_for_the_next_load_and_so_cannot_put_it_off(world):
    await world.speak(GEPARD)
    first, _, second = await asyncio.gather(
        world.take(GEPARD, ANN),
        world.later(7, world.supervisor.control(GEPARD, "unload")),
        world.later(9, world.take(GEPARD, ANN)),
    )
    assert first[-1].began_at < world.machine.times("stop")[0] < second[0].began_at
    assert "to finish its takes and load again" in second[0].waits[0]


@pytest.mark.parametrize("speaker", [OWNER, ANN])
def test_a_take_outlasts_its_models_unload_though_another_model_is_wanted(speaker):
    async def story(world):
        await world.speak(BREEZE)
        take, _, visitor, _ = await asyncio.gather(
            world.take(BREEZE, speaker, segments=80),
            world.later(7, world.supervisor.control(BREEZE, "unload")),
            world.later(8, world.speak(VOXTRAL, BOB)),
            world.later(9, world.supervisor.control(VOXTRAL, "load")),
        )
        await asyncio.sleep(200)
        assert all(segment.spoke for segment in take)
        assert isinstance(visitor.error, Busy)
        assert world.machine.events("start") == [BREEZE, VOXTRAL]

    simulate(story)


@pytest.mark.parametrize("action", ["load", "pin"])
def test_an_unload_can_be_taken_back(action):
    async def story(world):
        await world.speak(GEPARD)
        await asyncio.gather(
            world.take(GEPARD),
            world.later(7, world.supervisor.control(GEPARD, "unload")),
            world.later(9, world.supervisor.control(GEPARD, action)),
        )
        assert (await world.later(60, world.supervisor.status(GEPARD, OWNER))).state == "ready"
        assert not world.machine.events("stop")

    simulate(story)


@simulated(16)
async def test_a_model_that_only_lacks_room_is_not_called_broken(world):
    await world.supervisor.preload(GEPARD, pin=True)
    for name, why in ((BREEZE, "pinned Gepard"), (VOXTRAL, "too little memory")):
        status = await world.supervisor.status(name, OWNER)
        assert (status.state, status.label) == ("busy", "No room")
        assert why in status.message
        for told in (
            await world.supervisor.status(name, ANN),
            (await world.speak(name, ANN)).error,
        ):
            assert not any(word in told.message for word in ("VOICEBOOTH", "Unpin", "come back"))


@simulated(80)
async def test_out_of_memory_is_tried_once_more_alone_with_the_makers_settings(world):
    await world.speak(GEPARD)
    world.machine.failures.append(out_of_memory())
    assert (await world.speak(VOXTRAL)).spoke
    assert [(one.name, one.stock_settings) for one in world.machine.engines] == [(VOXTRAL, True)]


@simulated(24, failures=[out_of_memory(), out_of_memory()])
async def test_out_of_memory_twice_is_reported(world):
    assert "Too little memory" in (await world.speak(VOXTRAL)).error.message
    await asyncio.sleep(600)
    assert world.machine.events("start") == [VOXTRAL] * 2


@simulated(24, failures=[StartFailed("No NeMo.")])
async def test_visitors_cannot_keep_retrying_a_model_that_does_not_start(world):
    first, second = await world.speak(GEPARD, ANN), await world.speak(GEPARD, BOB)
    assert first.error.message == second.error.message == "No NeMo."
    assert world.machine.events("start") == [GEPARD]
    assert (await world.speak(GEPARD)).spoke


@simulated(24, load_s=1, stop_s=0)
async def test_restarts_back_off_and_then_stop(world):
    await world.speak(GEPARD)
    while (await world.supervisor.status(GEPARD, OWNER)).state != "failed":
        if (await world.supervisor.status(GEPARD, OWNER)).state == "ready":
            world.machine.crash(GEPARD)
        await asyncio.sleep(0.5)
    stops, starts = world.machine.times("stop"), world.machine.times("start")
    pauses = [start - stop for stop, start in zip(stops, starts[1:], strict=False)]
    assert len(pauses) == 5
    assert all(later > 1.3 * earlier for earlier, later in itertools.pairwise(pauses))
    assert "keeps crashing" in (await world.supervisor.status(GEPARD, ANN)).message
    assert (await world.speak(GEPARD)).spoke


@simulated(24)
async def test_requests_in_line_survive_a_crash(world):
    asyncio.get_running_loop().call_later(92, world.machine.crash, BREEZE)
    outcomes = await asyncio.gather(*(world.speak(BREEZE, weight=2) for _ in range(3)))
    assert [(one.crashed, one.spoke) for one in outcomes] == [(1, 0), (0, 1), (0, 1)]


@simulated(24)
async def test_an_engine_that_hangs_but_looks_healthy_is_replaced(world):
    await world.speak(GEPARD)
    await world.supervisor.why_crashed(GEPARD, world.machine.engines[0].address, stalled=True)
    assert (await world.speak(GEPARD)).spoke
    assert world.machine.events("start") == [GEPARD] * 2


@simulated(24, load_s=5000)
async def test_a_start_that_never_ends_is_given_up(world):
    assert "within 1800 s" in (await world.speak(GEPARD)).error.message
