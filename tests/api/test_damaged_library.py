"""What the routes, `doctor` and `backup` do with a library that is damaged, or in use."""

import asyncio
import errno
import json
import os
import shutil
import stat

import pytest

from tests.api.asking import SPEECH, in_process, refusal, speak, upload
from tests.listening.rig import open_test, zip_of
from tests.support.app import run_command
from tests.support.takes import make, resume, samples_of, start
from tests.support.waiting import eventually
from voicebooth.core.errors import Damaged, InvalidInput, StorageFull
from voicebooth.core.people import OWNER
from voicebooth.core.settings import Settings
from voicebooth.listening.making.freezing import freeze
from voicebooth.listening.store import Store
from voicebooth.studio.storage.backup import back_up
from voicebooth.studio.storage.checkup import check_library
from voicebooth.studio.studio import open_studio

TWO = "Here is one. [pause 1s] Here is another."


async def voice_called(client, name):
    clip = (await upload(client)).json()["id"]
    return (await client.post("/api/voices", json={"clip": clip, "name": name})).json()["id"]


async def test_a_lost_segment_or_voice_is_named_by_the_routes_and_by_doctor(engines):
    async with in_process(engines) as (client, studio):
        data = studio.settings.data_dir
        take, voice = await make(studio, "gepard", TWO), await voice_called(client, "Ada")
        export = f"/api/takes/{take.id}/export"
        link = (await client.post(export, json={"format": "opus"})).json()["url"]
        assert check_library(data).summary.endswith("Nothing is damaged.")
        (data / f"takes/{take.id}/1-0.pcm").unlink()
        os.truncate(clip := data / f"clips/{voice}.flac", clip.stat().st_size // 2)

        for response in (await client.post(export, json={"format": "wav"}), await client.get(link)):
            assert "segment 2" in refusal(response, 409)["message"]
        compared = await client.post("/api/compare/clips", json={"takes": [take.id]})
        assert "segment 2" in compared.json()[0]["error"]
        backup = await asyncio.to_thread(run_command, data, "backup", data.with_name("copy"))
        assert f"Voice {voice}: clips/{voice}.flac is missing or damaged" in backup.stderr
        for _ in ("cut short", "gone"):
            for response in (
                await client.get(f"/api/clips/{voice}/audio"),
                await speak(client, model="indextts-2", voice="Ada"),
                await client.post("/api/voices", json={"clip": voice, "name": "Copy"}),
            ):
                assert "“Ada” is missing or damaged" in refusal(response, 409)["message"]
            clip.unlink(missing_ok=True)

        doctor = await asyncio.to_thread(run_command, data, "doctor", "--library")
        assert doctor.returncode == 1
        assert f"voicebooth takes resume {take.id}" in doctor.stdout
        assert f"Voice {voice}" in doctor.stdout
        assert "Ada" not in doctor.stdout
        assert (await client.delete(f"/api/voices/{voice}")).is_success
        await resume(studio, take.id).wait()
        assert check_library(data).faults == []


async def test_a_zeroed_segment_is_not_played_downloaded_or_compared(engines):
    async with in_process(engines) as (client, studio):
        take = await make(studio, "gepard", TWO)
        zeroed = studio.settings.data_dir / f"takes/{take.id}/1-0.pcm"
        zeroed.write_bytes(bytes(zeroed.stat().st_size))
        path = f"/api/takes/{take.id}"
        assert (await client.get(path)).json()["status"] == "damaged"
        assert (await client.get(f"{path}/stream")).text.count('"before"') == 1
        exported = await client.post(f"{path}/export", json={"format": "wav"})
        assert "segment 2" in refusal(exported, 409)["message"]
        compared = await client.post("/api/compare/clips", json={"takes": [take.id]})
        assert "segment 2" in compared.json()[0]["error"]

        # Of two presses at once, only one makes it again.
        await asyncio.gather(*(client.post(f"{path}/resume") for _ in range(2)))
        await eventually(lambda: not studio.jobs)
        assert [each.text for each in engines["gepard"].requests[2:]] == ["Here is another."]
        assert (await client.get(path)).json()["status"] == "finished"


async def test_a_damaged_database_is_named_everywhere_without_a_traceback(
    engines, tmp_path, caplog
):
    async with in_process(engines) as (_, studio):
        await make(studio, "gepard", TWO)
    database = studio.database.path
    with database.open("r+b") as file:
        # The first pages of the takes and their indexes.
        file.seek(4 * 4096)
        file.write(b"\xff" * 3 * 4096)
    async with in_process(engines) as (client, _):
        assert "database is damaged" in refusal(await client.get("/api/takes"), 500)["message"]
        for arguments in (["takes", "list"], ["doctor", "--library"], ["backup", tmp_path / "b"]):
            done = await asyncio.to_thread(run_command, database.parent, *arguments)
            assert done.returncode == 1
            assert "is damaged" in done.stderr
            assert "Traceback" not in done.stderr
        assert not list(tmp_path.glob("b*"))
        database.unlink()
        assert "has gone" in refusal(await client.get("/api/voices"), 500)["message"]
        speech = await client.post(SPEECH, json={"model": "gepard", "input": "Hello."})
        assert "has gone" in refusal(speech, 500)["message"]
        assert not database.exists()
    assert "Traceback" not in caplog.text


async def test_a_lone_surrogate_is_refused_on_every_route_and_an_emoji_is_not(engines):
    half, as_json = "a\ud83d", {"Content-Type": "application/json"}
    async with in_process(engines) as (client, _):
        for path, body in (
            ("/api/voices", {"clip": half, "name": "Ada"}),
            ("/api/compare/clips", {"takes": [half]}),
            ("/api/takes", {"model": "gepard", "text": "Hello.", "settings": {half: 1}}),
            (SPEECH, {"model": "gepard", "input": "Hello.", "voice": half}),
        ):
            raw = json.dumps(body, ensure_ascii=False)
            forms = [raw.encode(codec, "surrogatepass") for codec in ("utf-8", "utf-16")]
            for content in (json.dumps(body), *forms):
                response = await client.post(path, content=content, headers=as_json)
                assert "lone surrogate" in refusal(response, 400)["message"]
        plan = json.dumps({"title": half, "method": "mos", "systems": [{"model": half}] * 2})
        refusal(await client.post("/api/listening/tests", content=plan, headers=as_json), 400)
        form = await client.post(
            "/v1/audio/voices",
            files={"audio_sample": ("me.flac", b"x")},
            data={"name": "a\\ud83d", "consent": "a\\ud83d", "ref_text": "\\ud83d"},
            headers={"Content-Type": "multipart/form-data; boundary=b; charset=unicode_escape"},
        )
        refusal(form, 400)
        whole = json.dumps({"clip": "piper-lj", "name": "Ada 😀 한"})
        saved = await client.post("/api/voices", content=whole, headers=as_json)
        assert saved.json()["name"] == "Ada 😀 한"


def test_a_lost_listening_clip_is_named_and_the_report_stands(app):
    review = open_test(app.http, "mos")
    listeners = f"/{review['link'].strip('/')}/listeners"
    token = app.http.post(listeners, json={"name": "Simulated"}).json()["token"]
    progress = app.http.get(f"{listeners}/{token}").json()
    while progress["trials"]:
        trial = progress["trials"][0]
        path = f"{listeners}/{token}/trials/{trial['position']}"
        progress = app.http.post(path, json={"scores": [1 if trial["position"] else 3]}).json()
    first, *others = (app.data_dir / "listening" / review["id"] / "clips").iterdir()
    first.unlink()
    for file in others:
        os.truncate(file, 20_000)
    test = f"/api/listening/tests/{review['id']}"
    try:
        heard = app.http.get(f"{path}/{trial['clips'][0]}")
        assert "damaged" in refusal(heard, 409)["message"]
        html = app.http.get(f"{test}/report").json()["html"]
        assert "This clip is missing or damaged" in html
        assert "<audio" not in html
        assert any(review["id"] in fault for fault in check_library(app.data_dir).faults)
    finally:
        app.http.delete(test)


async def test_a_backup_beside_running_work_opens_as_a_library_without_the_original(
    engines, tmp_path
):
    copy = tmp_path / "backups" / "one"
    async with in_process(engines) as (client, studio):
        data = studio.settings.data_dir
        take, voice = await make(studio, "gepard", TWO), await voice_called(client, "Ada")
        whole, clip = samples_of(studio, take), (await client.get(f"/api/clips/{voice}/audio"))
        zipped = await client.post("/api/listening/uploads", content=zip_of("Walrus", 2))
        systems = [
            {"name": "Zip", "folder": zipped.json()["folder"]},
            {"name": "G", "model": "gepard"},
        ]
        plan = {"title": "T", "method": "mos", "sentences": {"s1": "One.", "s2": "Two."}}
        test = await client.post("/api/listening/tests", json=plan | {"systems": systems})
        assert test.is_success, test.text
        while (await client.get(f"/api/listening/tests/{test.json()['id']}")).json()["making"]:
            await asyncio.sleep(0.05)
        (data / "evaluations/ab/clips").mkdir(parents=True)
        (data / "evaluations/ab/clips/1.wav").write_bytes(b"A clip")
        (data / "api-key").touch(0o600)
        running = start(studio, "gepard", "This is made. [pause 1s] This one STALLMID for ever.")
        await eventually(lambda: studio.takes.find(OWNER)[0].status == "running")
        await eventually(lambda: studio.takes.get(OWNER, running.take.id).parts[0].is_made)

        done = await asyncio.to_thread(run_command, data, "backup", copy)
        assert (done.returncode, "lacks" in done.stderr) == (0, False), done.stderr
        assert running.take.status == "running"
    shutil.rmtree(data)
    assert list(copy.parent.iterdir()) == [copy]
    assert not (copy / "scratch").exists()
    assert (copy / "evaluations/ab/clips/1.wav").read_bytes() == b"A clip"
    assert stat.S_IMODE((copy / "api-key").stat().st_mode) == 0o600
    assert (check_library(copy).faults, check_library(copy).notes) == ([], [])
    async with in_process(engines, data_dir=copy) as (client, studio):
        assert (samples_of(studio, studio.take(OWNER, take.id)) == whole).all()
        assert (await client.get(f"/api/clips/{voice}/audio")).content == clip.content
        stopped = studio.take(OWNER, running.take.id)
        assert (stopped.status, stopped.parts[0].is_made) == ("interrupted", True)
        [draft] = (store := Store(studio.database)).all()
        assert draft.plan.systems[0].folder.startswith(str(copy))
        os.truncate(draft.draft_path(0), 1000)
        with pytest.raises(Damaged, match="1 clip"):
            freeze(store, draft)
        assert store.clips(draft)[0].is_waiting


async def test_a_backup_writes_over_nothing_and_a_failed_one_leaves_nothing(
    studio, tmp_path, monkeypatch
):
    data, place = studio.settings.data_dir, tmp_path / "place"
    take = await make(studio, "gepard", TWO)
    (place / "empty").mkdir(parents=True)
    (place / "mine.txt").write_text("Mine")
    for destination in (place, place / "mine.txt", data / "inside", data):
        with pytest.raises(InvalidInput):
            back_up(data, destination)

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        with pytest.raises(StorageFull, match="none was made"):
            back_up(data, place / "new")
    assert sorted(path.name for path in place.rglob("*")) == ["empty", "mine.txt"]

    os.truncate(data / f"takes/{take.id}/1-0.pcm", 10)
    assert back_up(data, place / "empty").lacking == 1
    async with open_studio(Settings(data_dir=place / "empty")) as restored:
        assert [part.is_made for part in restored.take(OWNER, take.id).parts] == [True, False]
