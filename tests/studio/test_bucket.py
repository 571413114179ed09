"""The library's copy in a bucket, through real studios. A plain folder stands for the bucket."""

import errno
import io
import os
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from tests.listening import rig
from tests.studio.buckets import contents, holds
from tests.studio.sounds import speech
from tests.support.app import App, run_command
from tests.support.takes import resume
from tests.support.waiting import eventually, wait_until
from voicebooth.core.errors import InvalidInput, VoiceboothError
from voicebooth.core.people import OWNER, Person
from voicebooth.core.settings import Settings, load_settings
from voicebooth.facts import example_clip_path, example_voices
from voicebooth.listening.making import make_clips
from voicebooth.listening.making.freezing import freeze
from voicebooth.listening.making.uploads import add_upload, locate_upload
from voicebooth.listening.plans.plan import Plan
from voicebooth.listening.review import review
from voicebooth.listening.store import Store
from voicebooth.studio.expiry import expire, forget
from voicebooth.studio.order import Order
from voicebooth.studio.storage.bucket.mirror import Mirror
from voicebooth.studio.studio import open_studio
from voicebooth.studio.takes.timeline import Timeline

VISITOR = Person("a-visitor")
TWO_SEGMENTS = "The ferry leaves at dawn. [pause 1s] Do not be late."


@pytest.fixture
def bucket(tmp_path):
    return tmp_path / "bucket"


@pytest.fixture
def disk(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def start(engines, bucket, disk):
    """Opens a studio, by default on an empty disk."""

    def start(*, wipe=True, serving=False, **settings):
        if wipe:
            shutil.rmtree(disk, ignore_errors=True)
        usual = {"bucket_dir": bucket, "bucket_sync_s": 0.01}
        usual["engine"] = [f"gepard={engines['gepard'].url}"]
        return open_studio(Settings(**usual | settings), serving=serving)

    return start


async def say(studio, text=TWO_SEGMENTS, person=OWNER):
    return await studio.start(person, Order(model="gepard", text=text)).wait()


def sound(studio, take):
    timeline = Timeline(studio.take(OWNER, take.id), studio.takes)
    return b"".join(audio.pcm16() for audio in timeline.audio())


async def add_voice(studio, name, person=OWNER):
    clip = await studio.voices.add_audio(person, speech(), "A memo", f"The words of {name}.")
    return await studio.voices.save(person, clip.id, name, None)


def draft_test(studio):
    store = Store(studio.database)
    zips = {name: add_upload(store, io.BytesIO(rig.zip_of(name, 2)))[0] for name in rig.SOURCES}
    systems = [{"name": name, "folder": str(locate_upload(store, zips[name]))} for name in zips]
    sentences = [{"id": item, "text": text} for text, item in rig.ITEMS.items()]
    return store.add(Plan(method="mos", sentences=sentences, systems=systems))


async def make_test_clips(studio, test):
    store = Store(studio.database)
    await make_clips(studio, store, store.get(test.id), bool, print, print)
    return store


def stamps(folder):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob("*")}


async def test_the_bucket_gets_every_file_of_the_library_and_gives_it_back(start, bucket, disk):
    def library(folder):
        files = contents(folder)
        return {name: files[name] for name in files if "/" in name and ".lock" not in name}

    async with start() as studio:
        await studio.remake(OWNER, (await say(studio)).id, 1).wait()
        with example_clip_path(example_voices()["piper-lj"]).open("rb") as file:
            await studio.add_recording(OWNER, file, label="An upload", longest_s=10)
        frozen, draft = draft_test(studio), draft_test(studio)
        await make_test_clips(studio, draft)
        freeze(await make_test_clips(studio, frozen), frozen)
    made = library(disk)
    assert library(bucket) == made
    [recording] = bucket.glob("clips/recordings/*")
    os.utime(recording, (0, time.time() - 25 * 3600))
    async with start() as studio:
        assert library(disk) == made
        await expire(studio)
    assert not recording.exists()


async def test_a_sync_writes_only_what_changed_and_nothing_when_idle(start, bucket, disk):
    async with start() as studio:
        await say(studio)
    restored = stamps(bucket / "takes")
    async with start():
        pass
    async with start(wipe=False, bucket_dir=None) as studio:
        with closing(Mirror(disk, bucket)) as mirror:
            mirror.sync()
            await say(studio, "One more.")
            mirror.sync()
            assert restored.items() < stamps(bucket / "takes").items()
            bucket.rename(bucket.with_name("away"))
            await expire(studio)
            mirror.sync()
            assert not bucket.exists()


@pytest.mark.parametrize("how", ["deleted", "expired", "deleted before a kill"])
async def test_what_a_visitor_had_leaves_the_bucket(start, bucket, how):
    async with start() as studio:
        kept = await say(studio, "The owner's words.")
        take = await say(studio, "A confession.", VISITOR)
        await add_voice(studio, "Grandmother", VISITOR)
    assert holds(bucket, "A confession.")
    shutil.copy(bucket / "voicebooth.db", bucket / "voicebooth.db.part")
    (bucket / "takes" / take.id / "1-0.pcm.part").write_bytes(b"half")
    if how == "deleted before a kill":
        async with start(bucket_dir=None, wipe=False) as studio:
            await forget(studio, VISITOR)
    async with start(wipe=how != "deleted before a kill", visitor_expiry_h=1e-9) as studio:
        await (forget(studio, VISITOR) if how == "deleted" else expire(studio))
    assert set(contents(bucket)) == {"voicebooth.db", f"takes/{kept.id}/0-0.pcm"}
    assert not holds(bucket, "confession")
    assert not holds(bucket, "Grandmother")


async def test_a_library_that_ran_in_the_bucket_is_taken_over_with_its_log(
    start, bucket, tmp_path, monkeypatch
):
    async with start(data_dir=bucket, bucket_dir=None) as studio:
        take, test = await say(studio), draft_test(studio)
        await add_voice(studio, "Jo")
        await say(studio, "A confession.", VISITOR)
        heard = sound(studio, take)
        (bucket / "api-key").write_text("vb-key\n")
        shutil.copytree(bucket, tmp_path / "as killed")
    shutil.rmtree(bucket)
    (tmp_path / "as killed").rename(bucket)
    old = contents(bucket)
    assert b"ferry" not in old["voicebooth.db"]
    monkeypatch.setattr("voicebooth.studio.storage.bucket.mirror._STORED_AFTER_S", 3600)
    async with start() as studio:
        assert sound(studio, take) == heard
        assert (studio.settings.data_dir / "api-key").read_text() == "vb-key\n"
        plan = Store(studio.database).get(test.id).plan
        assert all(one.folder.startswith(str(studio.settings.data_dir)) for one in plan.systems)
        await forget(studio, VISITOR)
        await eventually(lambda: len(list(bucket.glob("takes/*"))) == 1)
        assert (bucket / "voicebooth.db-wal").exists()
    assert not holds(bucket, "confession")

    # As if it was killed before the old log had gone.
    (bucket / "voicebooth.db-wal").write_bytes(old["voicebooth.db-wal"])
    async with start(serving=True) as studio:
        assert (sound(studio, take), studio.takes.find(VISITOR)) == (heard, [])
        assert studio.voices.store.get(OWNER, "Jo").transcript == "The words of Jo."
        await eventually(lambda: not holds(bucket, "confession"))


async def test_rows_whose_files_never_arrived_are_mended(start, bucket, caplog):
    async with start() as studio:
        cut, remade, voice = await say(studio), await say(studio), await add_voice(studio, "Jo")
        for _ in range(2):
            await studio.remake(OWNER, remade.id, 0).wait()
        whole, heard = sound(studio, cut), sound(studio, remade)
        frozen, draft = draft_test(studio), draft_test(studio)
        await make_test_clips(studio, draft)
        freeze(await make_test_clips(studio, frozen), frozen)
    os.truncate(bucket / f"takes/{cut.id}/1-0.pcm", 100)
    (bucket / f"takes/{remade.id}/0-0.pcm").unlink()
    (bucket / f"clips/{voice.id}.flac").unlink()
    (bucket / f"listening/{frozen.id}/clips/0.wav").unlink()
    (bucket / f"listening/{draft.id}/draft/0.wav").unlink()
    async with start() as studio:
        assert "5 of the library's audio files never reached" in caplog.text
        assert studio.take(OWNER, cut.id).status == "interrupted"
        await resume(studio, cut.id).wait()
        assert studio.voices.store.find(OWNER, "Jo") is None
        store = await make_test_clips(studio, draft)
        freeze(store, draft)
        assert store.get(frozen.id).status == "closed"
    async with start() as studio:
        assert (sound(studio, cut), sound(studio, remade)) == (whole, heard)
        assert studio.take(OWNER, remade.id).status == "finished"


def _from_a_newer_release(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 999")


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda path: path.write_bytes(b""), "is damaged"),
        (lambda path: os.truncate(path, 8192), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4096] + bytes(4096)), "is damaged"),
        (lambda path: path.unlink(), "is missing"),
        (_from_a_newer_release, "was written by a newer"),
    ],
)
async def test_a_copy_that_cannot_be_used_is_refused_and_left_alone(start, bucket, harm, words):
    async with start() as studio:
        await say(studio, "Hello.")
    harm(bucket / "voicebooth.db")
    before = contents(bucket)
    for wipe in (True, False):
        with pytest.raises(VoiceboothError, match=f"bucket/voicebooth.db,? {words}"):
            await start(wipe=wipe).__aenter__()
    assert contents(bucket) == before


async def test_a_restore_that_fails_halfway_is_tried_again_and_harms_nothing(
    start, bucket, disk, monkeypatch
):
    async with start() as studio:
        take = await say(studio)
        heard = sound(studio, take)
    before, real_copy, failures = contents(bucket), shutil.copyfileobj, [None] * 3
    copied = []

    def failing_copy(reader, writer):
        if reader.name.endswith(".pcm"):
            copied.append(reader.name)
        if reader.name.endswith(".pcm") and reader.name != copied[0] and failures:
            raise OSError(errno.EIO, failures.pop())
        real_copy(reader, writer)

    monkeypatch.setattr("shutil.copyfileobj", failing_copy)
    monkeypatch.setattr("voicebooth.studio.storage.bucket.restore._RETRY_AFTER_S", (0,))
    with pytest.raises(VoiceboothError, match=r"cannot be restored.*mounted and readable"):
        await start().__aenter__()
    assert list(disk.glob("takes/*/*.pcm"))
    assert contents(bucket) == before
    async with start(wipe=False) as studio:
        assert (sound(studio, take), failures) == (heard, [])


async def test_while_the_bucket_fails_it_serves_says_so_and_catches_up(start, bucket, caplog):
    async with start() as studio:
        await eventually((bucket / "voicebooth.db").exists)
        (bucket / "takes").touch()
        take = await say(studio, "Made meanwhile.")
        heard = sound(studio, take)
        await eventually(lambda: f"could not be saved to {bucket}" in caplog.text)
        with closing(sqlite3.connect(f"file:{bucket}/voicebooth.db?immutable=1", uri=True)) as db:
            assert db.execute("SELECT * FROM versions").fetchall() == []
        (bucket / "takes").unlink()
        await eventually(lambda: "is saved to" in caplog.text)
    async with start() as studio:
        assert sound(studio, take) == heard


async def test_a_full_bucket_keeps_its_last_copy_and_deleting_makes_room(start, bucket, disk):
    async with start() as studio:
        take = await say(studio)
    before = (bucket / "voicebooth.db").read_bytes()
    async with start(wipe=False, bucket_dir=None) as studio:
        await studio.delete(OWNER, take.id)
    (bucket / "voicebooth.db.part").symlink_to("/dev/full")
    with closing(Mirror(disk, bucket)) as mirror, pytest.raises(OSError, match="No space left"):
        mirror.sync()
    assert contents(bucket) == {"voicebooth.db": before}


async def test_a_disk_that_survived_is_ahead_of_the_bucket_and_mends_it(start, bucket, disk):
    async with start() as studio:
        first = await say(studio)
    async with start(wipe=False, bucket_dir=None) as studio:
        second = await say(studio, "Not yet in the bucket.")
        heard = sound(studio, first), sound(studio, second)
    (bucket / f"takes/{first.id}/0-0.pcm").unlink()
    (disk / f"takes/{first.id}/1-0.pcm").unlink()
    async with start(wipe=False):
        pass
    async with start() as studio:
        assert (sound(studio, first), sound(studio, second)) == heard


async def test_a_new_library_never_replaces_one_that_was_mounted_late(start, bucket, caplog):
    async with start() as studio:
        await say(studio)
    before, away = contents(bucket), bucket.rename(bucket.with_name("away"))
    async with start() as studio:
        await eventually((bucket / "voicebooth.db").exists)
        shutil.rmtree(bucket)
        away.rename(bucket)
        await eventually(lambda: "holds another library" in caplog.text)
        with pytest.raises(VoiceboothError, match="would be lost"):
            await say(studio, "In a library of its own.")
    assert contents(bucket) == before


@pytest.mark.parametrize("is_mounted", [True, False])
async def test_a_space_is_warned_only_if_it_has_no_bucket(
    start, bucket, caplog, monkeypatch, is_mounted
):
    monkeypatch.setattr("os.path.ismount", lambda path: is_mounted and path == bucket.parent)
    monkeypatch.setenv("SPACE_ID", "you/booth")
    monkeypatch.setenv("VOICEBOOTH_BUCKET_DIR", str(bucket))
    async with start() as studio:
        warnings = review(Store(studio.database), draft_test(studio)).warnings
    assert ("No bucket seems to be mounted" in caplog.text) != is_mounted
    assert any("no persistent storage" in warning for warning in warnings) != is_mounted


def test_the_data_folder_cannot_be_in_the_bucket(bucket):
    with pytest.raises(InvalidInput, match="must be on a local disk"):
        load_settings(data_dir=bucket, bucket_dir=bucket)


async def test_an_older_disk_never_replaces_what_was_saved_since(start, bucket, tmp_path, caplog):
    older = {"data_dir": tmp_path / "older"}
    async with start(**older) as studio:
        await say(studio)
    async with start() as studio:
        await say(studio, "Said on the newer disk.")
    before = contents(bucket)
    async with start(**older):
        pass
    assert "or a later state of this one" in caplog.text
    assert contents(bucket) == before
    assert holds(bucket, "Said on the newer disk.")


async def test_a_command_that_only_reads_leaves_the_bucket_to_the_server(start, bucket, tmp_path):
    async with start() as server:
        await add_voice(server, "Jo")
    [recording] = bucket.glob("clips/recordings/*")
    for copy in (recording, tmp_path / "data" / recording.relative_to(bucket)):
        os.utime(copy, (0, 0))
    async with start(wipe=False, serving=True) as server:
        async with start(wipe=False, data_dir=tmp_path / "empty") as command:
            assert command.voices.store.find(OWNER, "Jo")
        await add_voice(server, "Later")
    assert holds(bucket, "The words of Later.")


async def test_a_bucket_that_keeps_failing_stops_new_work_until_it_is_back(
    start, bucket, monkeypatch
):
    monkeypatch.setattr("voicebooth.studio.storage.bucket.keeper._LONGEST_RETRY_S", 0.02)
    async with start() as studio:
        await eventually((bucket / "voicebooth.db").exists)
        (bucket / "takes").touch()
        await say(studio, "Made meanwhile.")
        await eventually(lambda: studio.database.unsaved)
        with pytest.raises(VoiceboothError, match="would be lost"):
            await add_voice(studio, "Jo")
        (bucket / "takes").unlink()
        await eventually(lambda: not studio.database.unsaved)
        await add_voice(studio, "Jo")
    assert holds(bucket, "The words of Jo.")


def test_a_server_that_has_lost_its_bucket_is_unhealthy_and_keeps_nothing_new(bucket, tmp_path):
    with App(tmp_path, bucket_dir=bucket, bucket_sync_s=0.05) as app:
        wait_until((bucket / "voicebooth.db").exists)
        adding = ("pronunciations", "add", "Niamh", "Neev")
        assert run_command(tmp_path / "other", *adding, bucket_dir=bucket).returncode == 0
        wait_until(lambda: app.http.get("/health").status_code == 503, timeout_s=20)
        refused = app.http.post("/v1/audio/pronunciations", json={"word": "a", "say": "b"})
        assert (refused.status_code, "would be lost" in refused.text) == (503, True)
        assert "would be lost" in run_command(app.data_dir, *adding, bucket_dir=bucket).stderr
