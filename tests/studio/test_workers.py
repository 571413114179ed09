"""The one mechanism for heavy work, with real processes."""

import asyncio
import gc
import os
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import replace
from os.path import realpath
from pathlib import Path

import psutil
import pytest

from tests.support import jobs
from tests.support.app import ROOT
from tests.support.waiting import eventually, wait_until
from voicebooth.core.errors import EngineFailed, EngineUnavailable, InvalidInput, TooLarge
from voicebooth.core.people import OWNER, Person
from voicebooth.studio.script.text_files import read_document
from voicebooth.studio.workers import Bounds, Workers
from voicebooth.studio.workers.turns import Turns

ANN, BOB, ANNS_TWIN = Person("ann", "a"), Person("bob", "b"), Person("twin", "a")
# Little niceness, so that the test's neighbours do not starve it.
ROOMY = Bounds(cpu_s=60, memory_mb=1000, idle_s=60, niceness=1)


def one_place(**bounds):
    return closing(Workers("The worker", [replace(ROOMY, **bounds)]))


async def holding(workers, person, mark):
    task = asyncio.create_task(workers.run(person, jobs.hold, mark))
    await eventually(mark.exists)
    return task, int(mark.read_text())


def has_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


async def test_the_owner_is_first_and_then_addresses_and_people_take_turns():
    turns, served = Turns(1), []

    async def take(person):
        async with turns.of(person):
            served.append(person.id)
            await asyncio.sleep(0)

    await asyncio.gather(*map(take, [ANN, ANN, ANN, ANNS_TWIN, BOB, BOB, OWNER]))
    assert served == ["ann", "owner", "bob", "twin", "bob", "ann", "ann"]


@pytest.mark.parametrize("steps", [0, 1])
async def test_a_turn_given_up_just_as_it_comes_goes_to_the_next(steps):
    turns = Turns(1)

    async def take(person):
        async with turns.of(person) as place:
            return place

    async with turns.of(ANN):
        leaver, stayer = (asyncio.create_task(take(person)) for person in (BOB, ANN))
        await asyncio.sleep(0)
        if steps:
            leaver.cancel()
    leaver.cancel()
    assert await asyncio.wait_for(stayer, 30) == 0


async def test_long_jobs_keep_neither_the_owner_nor_another_visitor_waiting(tmp_path):
    with closing(Workers("The worker", [ROOMY] * 2, [ROOMY])) as workers:
        first, anns = await holding(workers, ANN, tmp_path / "first")
        second = asyncio.create_task(workers.run(ANN, os.getpid))
        third, bobs = await holding(workers, BOB, tmp_path / "third")
        owners = await workers.run(OWNER, os.getpid)
        assert len({anns, bobs, owners, os.getpid()}) == 4
        assert psutil.Process(owners).nice() != psutil.Process().nice()
        assert not second.done()

        first.cancel()
        assert await second != anns
        assert has_gone(anns)
        (tmp_path / "third").unlink()
        assert await third == bobs
    await eventually(lambda: has_gone(bobs) and has_gone(owners))


async def test_a_job_that_fails_passes_a_bound_or_dies_is_named_and_the_next_is_served(tmp_path):
    with one_place(cpu_s=3, memory_mb=300) as workers:
        with pytest.raises(FileNotFoundError):
            await workers.run(ANN, os.stat, tmp_path / "absent")
        with pytest.raises(TooLarge, match="more than 300 MB of memory"):
            await workers.run(ANN, jobs.swell, 350, 600)
        task, pid = await holding(workers, ANN, tmp_path / "mark")
        psutil.Process(pid).kill()
        with pytest.raises(EngineFailed, match="The worker stopped before it had finished"):
            await task
        with pytest.raises(TooLarge, match="more than 3 s of work"):
            await workers.run(ANN, jobs.spin)


async def test_our_own_error_arrives_whole():
    with one_place() as workers, pytest.raises(InvalidInput, match="is a PDF") as refusal:
        await workers.run(ANN, read_document, b"%PDF-1.7", "a.pdf")
    assert refusal.value.param == "file"


async def test_a_worker_that_has_swollen_or_is_idle_leaves():
    with one_place(kept_mb=100, idle_s=0.5) as workers:
        swollen = await workers.run(ANN, jobs.swell, 120, 0)
        idle = await workers.run(ANN, os.getpid)
        assert idle != swollen
        await eventually(lambda: has_gone(swollen) and has_gone(idle))


async def test_a_job_whose_client_left_leaves_no_pipe_open(tmp_path):
    def pipes():
        gc.collect()
        return {
            link for path in Path("/proc/self/fd").iterdir() if "pipe:" in (link := realpath(path))
        }

    with one_place(idle_s=0.1) as workers:
        # The first worker opens pipes that every later one shares.
        first = await workers.run(ANN, os.getpid)
        await eventually(lambda: not psutil.pid_exists(first))
        before = pipes()
        task, _ = await holding(workers, ANN, tmp_path / "mark")
        assert pipes() - before
        task.cancel()
        await asyncio.wait([task])
        await eventually(lambda: pipes() <= before)


async def test_a_loaded_model_outlasts_a_client_who_leaves_but_only_for_a_while(tmp_path):
    with one_place(grace_s=2) as workers:
        task, pid = await holding(workers, ANN, tmp_path / "mark")
        task.cancel()
        await asyncio.wait([task])
        (tmp_path / "mark").unlink()
        task, same = await holding(workers, ANN, tmp_path / "endless")
        task.cancel()
        assert await workers.run(BOB, os.getpid) != pid == same


async def test_workers_that_cannot_start_say_so_until_one_can(monkeypatch, tmp_path):
    with one_place() as workers:
        with monkeypatch.context() as patch:
            jobs.lose_working_folder(patch, tmp_path)
            with pytest.raises(EngineUnavailable, match="could not be started"):
                await workers.run(ANN, os.getpid)
            assert not await workers.can_start()
        async with asyncio.timeout(60):
            while not await workers.can_start():
                await asyncio.sleep(0.1)


def test_a_script_is_not_run_again_and_its_worker_ends_when_it_is_killed(tmp_path):
    mark, script = tmp_path / "mark", tmp_path / "script.py"
    script.write_text(
        "import asyncio, pathlib\n"
        "from voicebooth.core.people import OWNER\n"
        "from voicebooth.studio.workers import Bounds, Workers\n"
        "from tests.support.jobs import hold\n"
        "open(__file__ + '.runs', 'a').write('run')\n"
        "workers = Workers('It', [Bounds(60, 1000, 60, 1)])\n"
        f"asyncio.run(workers.run(OWNER, hold, pathlib.Path({str(mark)!r})))\n"
    )
    variables = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen([sys.executable, script], env=variables) as app:
        wait_until(mark.exists, 120)
        app.kill()
    wait_until(lambda: has_gone(int(mark.read_text())))
    assert (tmp_path / "script.py.runs").read_text() == "run"
