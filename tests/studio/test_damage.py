"""Files that are lost or cut short, two processes on one take, and what a kill leaves."""

import asyncio
import errno
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

from tests.support.app import ROOT, run_command
from tests.support.stand_in import Fault
from tests.support.takes import make, resume, samples_of, start
from tests.support.texts import story
from tests.support.waiting import eventually
from voicebooth.core.errors import Busy, Conflict, Damaged, EngineFailed, StorageFull
from voicebooth.core.people import OWNER, Person
from voicebooth.core.settings import Settings
from voicebooth.studio.directing import update
from voicebooth.studio.expiry import expire, forget
from voicebooth.studio.order import Order
from voicebooth.studio.storage.checkup import check_library
from voicebooth.studio.studio import open_studio
from voicebooth.studio.takes.export import export_captions, export_job

THREE = "Here is one. [pause 1s] Here is another. [pause 1s] And here is the last."
VISITOR = Person("visitor", "10.0.0.1")


def file_of(studio, take, position, number=0):
    part = take.parts[position]
    return studio.takes.path(take, part, part.versions[number])


def settings_for(engines, **more):
    return Settings(engine=[f"gepard={engines['gepard'].url}"], **more)


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: os.truncate(path, 0),
        lambda path: os.truncate(path, path.stat().st_size - 2),
        lambda path: path.write_bytes(2 * path.read_bytes()),
        Path.unlink,
    ],
    ids=["emptied", "cut short", "written twice", "gone"],
)
async def test_a_damaged_segment_is_named_never_played_and_made_by_resume(
    studio, engines, tmp_path, harm
):
    made = await make(studio, "gepard", THREE)
    whole = samples_of(studio, made)
    harm(file_of(studio, made, 1))

    take = studio.take(OWNER, made.id)
    assert take.status == studio.takes.find(OWNER)[0].status == "damaged"
    assert [[f.kind for f in part.findings] for part in take.parts] == [[], ["damaged"], []]
    heard = samples_of(studio, take)
    assert 0 < len(heard) <= made.spans()[1][1]
    assert np.array_equal(heard, whole[: len(heard)])
    with pytest.raises(Damaged, match=r"segment 2 .* Resume"):
        export_job(take, studio.takes, tmp_path / "take.wav", "wav")
    with pytest.raises(Damaged):
        export_captions(take, "srt")

    await resume(studio, take.id).wait()
    assert [request.text for request in engines["gepard"].requests[3:]] == ["Here is another."]
    mended = studio.take(OWNER, take.id)
    assert (mended.status, mended.error) == ("finished", None)
    assert np.array_equal(samples_of(studio, mended), whole)


async def test_a_file_that_is_cut_while_it_is_read_gives_an_error_and_no_silence(studio):
    take = await make(studio, "gepard", THREE)
    os.truncate(file_of(studio, take, 2), 1000)
    with pytest.raises(Damaged, match="segment 3"):
        samples_of(studio, take)


async def test_a_damaged_remake_comes_back_with_its_seed_beside_the_first(studio, engines):
    take = await make(studio, "gepard", THREE)
    first = samples_of(studio, take)
    take = await studio.remake(OWNER, take.id, 1).wait()
    second = samples_of(studio, take)
    file_of(studio, take, 1, 1).unlink()
    engines["gepard"].next_faults.extend([Fault.FAIL_NOW, Fault.FAIL_MIDWAY])
    for status in ("damaged", "failed"):
        with pytest.raises(EngineFailed):
            await resume(studio, take.id).wait()
        assert studio.take(OWNER, take.id).status == status
    await resume(studio, take.id).wait()
    assert np.array_equal(samples_of(studio, studio.take(OWNER, take.id)), second)
    assert np.array_equal(samples_of(studio, await studio.choose(OWNER, take.id, 1, 0)), first)
    file_of(studio, take, 1, 1).unlink()
    with pytest.raises(Damaged, match="Choose another"):
        await studio.choose(OWNER, take.id, 1, 1)
    assert studio.take(OWNER, take.id).status == "finished"


async def test_a_designed_voice_is_mended_when_its_whole_folder_has_gone(studio):
    take = await make(studio, "breeze-tts-2", THREE, instructions="A calm narrator.")
    file_of(studio, take, 0).unlink()
    assert (await studio.remake(OWNER, take.id, 2).wait()).status == "damaged"
    shutil.rmtree(file_of(studio, take, 0).parent)
    await resume(studio, take.id).wait()
    assert studio.take(OWNER, take.id).status == "finished"


async def test_a_designed_voices_remake_waits_for_no_segment_that_is_not_being_made(studio):
    text = f"{story(150)} [pause 1s] Here is another. [pause 1s] And here is the last."
    take = await make(studio, "breeze-tts-2", text, instructions="A calm narrator.")
    unfinished = take.parts[-2]
    unfinished.versions, unfinished.chosen = [], None
    studio.takes.save_part(take, unfinished)
    for part in take.parts[:-2]:
        file_of(studio, take, part.position).unlink()
    job = studio.remake(OWNER, take.id, len(take.parts) - 1)
    assert len((await asyncio.wait_for(job.wait(), 20)).parts[-1].versions) == 2


async def test_work_on_a_damaged_take_stores_nothing_about_the_damage(studio):
    take = await make(studio, "gepard", THREE)
    path = file_of(studio, take, 0)
    good = path.read_bytes()
    path.unlink()
    await studio.remake(OWNER, take.id, 2).wait()
    await studio.choose(OWNER, take.id, 2, 0)
    path.write_bytes(good)
    [row] = studio.takes.find(OWNER)
    assert (row.status, row.duration_s) == ("finished", take.duration_s)


async def test_of_two_that_resume_one_take_at_once_only_one_writes(studio, engines):
    whole = samples_of(studio, await make(studio, "gepard", THREE, seed=1))
    engines["gepard"].next_faults.append(Fault.FAIL_MIDWAY)
    job = start(studio, "gepard", THREE, seed=1)
    with pytest.raises(EngineFailed):
        await job.wait()
    missing = sum(not part.is_made for part in job.take.parts)
    asked = len(engines["gepard"].requests)
    async with open_studio(settings_for(engines)) as other:
        # Both have read the take before either has claimed it.
        jobs = [resume(each, job.take.id) for each in (studio, other)]
        ends = await asyncio.gather(*(job.wait() for job in jobs), return_exceptions=True)
    assert sum(isinstance(end, Conflict) for end in ends) == 1
    assert len(engines["gepard"].requests) == asked + missing
    take = studio.take(OWNER, job.take.id)
    assert take.status == "finished"
    assert np.array_equal(samples_of(studio, take), whole)


async def made_on_a_full_disk(studio, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    job = start(studio, "gepard", THREE)
    with monkeypatch.context() as disk:
        disk.setattr(studio.database, "_connect", full)
        with pytest.raises(StorageFull):
            await job.wait()
    return job


async def test_a_take_that_had_no_room_for_its_rows_gets_them_at_closing(engines, monkeypatch):
    async with open_studio(settings_for(engines)) as studio:
        job = await made_on_a_full_disk(studio, monkeypatch)
    async with open_studio(settings_for(engines)) as studio:
        assert len(samples_of(studio, studio.take(OWNER, job.take.id)))


async def test_a_take_that_had_no_room_for_its_rows_is_found_once_there_is(studio, monkeypatch):
    job = await made_on_a_full_disk(studio, monkeypatch)
    heard = samples_of(studio, job.take)
    assert len(heard)
    assert [found.id for found in studio.takes.find(OWNER)] == [job.take.id]
    assert np.array_equal(samples_of(studio, studio.take(OWNER, job.take.id)), heard)


@pytest.mark.parametrize("keep", [True, False])
async def test_a_visitors_take_stops_when_it_passes_their_cap(engines, keep):
    async with open_studio(settings_for(engines, visitor_disk_mb=1)) as studio:
        order = Order(model="gepard", text=story(1500))
        with pytest.raises(Busy, match="can keep 1 MB"):
            await studio.start(VISITOR, order, keep=keep).wait()
        stored = sum(path.stat().st_size for path in studio.settings.data_dir.rglob("*.pcm"))
        assert 1_000_000 <= stored < 1_500_000
        assert (await studio.start(OWNER, order).wait()).duration_s > 60


async def test_a_take_that_is_reworked_counts_once_against_the_cap(engines):
    async with open_studio(settings_for(engines)) as studio:
        take = await studio.start(VISITOR, Order(model="gepard", text=story(1200))).wait()
    most_mb = 1.8 * take.audio_bytes / 1e6
    async with open_studio(settings_for(engines, visitor_disk_mb=most_mb)) as studio:
        assert len((await studio.remake(VISITOR, take.id, 1).wait()).parts[1].versions) == 2


# It stops where a kill does most harm: with a take, a clip and an export that have no rows.
UNFINISHED = """
import asyncio, sys, threading
from voicebooth.core.people import Person
from voicebooth.core.settings import Settings
from voicebooth.facts import example_clip_path, example_voices
from voicebooth.studio.studio import open_studio
from tests.support.takes import start

async def main():
    async with open_studio(Settings(engine=[sys.argv[1]])) as studio:
        studio.database._transaction = threading.Event().wait
        job = start(studio, "gepard", "Hello there.", person=Person("visitor"))
        file = example_clip_path(example_voices()["piper-lj"]).open("rb")
        adding = studio.add_recording(Person("visitor"), file, label="Me", longest_s=5)
        (studio.scratch.temporary_folder() / "take").write_text("Half an export")
        await asyncio.gather(job.wait(), adding)

if __name__ == "__main__":
    asyncio.run(main())
"""


async def test_what_a_killed_process_left_is_swept_and_nothing_of_a_living_one(
    studio, engines, tmp_path, monkeypatch
):
    data, temporary = studio.settings.data_dir, tmp_path / "tmp"
    temporary.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    kept = file_of(studio, await make(studio, "gepard", "Mine."), 0)

    def left():
        audio = [*data.glob("takes/*/*.pcm"), *data.glob("clips/**/*.flac")]
        return {*audio, *temporary.glob("*/take")} - {kept}

    command = [sys.executable, "-c", UNFINISHED, f"gepard={engines['gepard'].url}"]
    with subprocess.Popen(command, cwd=ROOT, env=os.environ | {"TMPDIR": str(temporary)}) as other:
        try:
            await eventually(lambda: len(left()) == 4, 120)
            await expire(studio)
            await forget(studio, VISITOR)
            assert len(left()) == 4
            assert check_library(data).notes == []
        finally:
            other.kill()
    await forget(studio, VISITOR)
    assert left() == set()
    assert kept.exists()


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: os.truncate(path, 0)])
async def test_audio_outlasts_a_lost_database_and_doctor_names_it(engines, harm):
    async with open_studio(settings_for(engines)) as studio:
        take = await make(studio, "gepard", THREE)
    data = studio.settings.data_dir
    harm(data / "voicebooth.db")
    assert "missing or empty" in check_library(data).faults[0]
    async with open_studio(settings_for(engines)) as studio:
        await expire(studio)
    assert len(list(data.glob(f"takes/{take.id}/*.pcm"))) == 3
    assert f"takes/{take.id}" in check_library(data).notes[0]


@pytest.mark.parametrize("has_checksum", [True, False])
async def test_a_zeroed_segment_is_named_by_doctor_and_backup_and_made_by_resume(
    studio, tmp_path, has_checksum
):
    made, data_dir = await make(studio, "gepard", THREE), studio.settings.data_dir
    path = file_of(studio, made, 1)
    whole = path.read_bytes()
    if has_checksum:
        path.write_bytes(whole[:-4096] + bytes(4096))
    else:
        with studio.database.writing() as db:
            db.execute("UPDATE versions SET checksum = NULL")
        path.write_bytes(bytes(len(whole)))
    named = f"Take {made.id}: the audio of segment 2 is missing or damaged"
    doctor = run_command(data_dir, "doctor", "--library")
    assert (doctor.returncode, named in doctor.stdout) == (1, True)
    backup = run_command(data_dir, "backup", tmp_path / "copy")
    assert (backup.returncode, named in backup.stderr) == (1, True)
    exported = run_command(data_dir, "takes", "export", made.id, "-o", tmp_path / "a.wav")
    assert "segment 2 is missing or damaged" in exported.stderr
    await resume(studio, made.id).wait()
    assert (path.read_bytes(), check_library(data_dir).faults) == (whole, [])


async def test_an_update_also_makes_a_zeroed_segment_that_it_keeps(studio):
    made = await make(studio, "gepard", THREE)
    path = file_of(studio, made, 1)
    path.write_bytes(bytes(path.stat().st_size))
    await (await update(studio, OWNER, made.id, f"{THREE}\n\nOne more.")).wait()
    assert (await studio.take_to_hear(OWNER, made.id)).status == "finished"
