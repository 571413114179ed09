"""One visitor's heavy work, as everybody else meets it on a real server."""

import socket
from contextlib import ExitStack, suppress

import psutil
import pytest

from tests.api.asking import in_process, recording, refusal, speak, upload, visitor_key
from tests.support.app import App, attached
from tests.support.jobs import lose_working_folder
from tests.support.texts import story
from tests.support.waiting import wait_until
from voicebooth.core.errors import EngineUnavailable
from voicebooth.core.people import OWNER
from voicebooth.studio.workers import workers_for_files


def workers_of(app):
    found = []
    for child in psutil.Process(app.process.pid).children():
        with suppress(psutil.Error):
            found += [child] * ("popen_loky" in " ".join(child.cmdline()))
    return found


def test_a_visitors_work_holds_nobody_up_and_ends_when_the_visitor_leaves(engines, tmp_path):
    flags = "--public", *attached(engines)
    with App(tmp_path, *flags, api_key="k" * 20) as app, ExitStack() as connections:
        owner, visitor = app.client("k" * 20), app.client(visitor_key())
        take = app.speak("gepard", story(3000), visitor)[0]["id"]
        assert speak(owner, response_format="wav").is_success
        assert app.http.get("/health").is_success
        assert not workers_of(app)

        link = visitor.post(f"/api/takes/{take}/export", json={"format": "opus"}).json()["url"]
        for _ in range(24):
            asking = connections.enter_context(socket.create_connection(("127.0.0.1", app.port)))
            asking.sendall(f"GET /{link} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode())
        (exporting,) = wait_until(lambda: workers_of(app))
        assert speak(owner, response_format="wav").is_success
        assert upload(owner).is_success
        assert exporting.is_running()

        connections.close()
        wait_until(lambda: not exporting.is_running())

        stored, sound = set(app.data_dir.rglob("*.flac")), recording(120)
        with socket.create_connection(("127.0.0.1", app.port)) as asking:
            head = f"POST /api/clips?consent=true HTTP/1.1\r\nContent-Length: {len(sound)}\r\n"
            before = workers_of(app)
            asking.sendall(f"{head}Host: 127.0.0.1\r\n\r\n".encode() + sound)
            decoding = wait_until(lambda: set(workers_of(app)) - set(before)).pop()
        wait_until(lambda: not decoding.is_running() and not any(app.data_dir.rglob("upload")))
        assert set(app.data_dir.rglob("*.flac")) == stored

        brackets = visitor.post("/api/text/file?name=a.md", content=b"![" * 500_000)
        assert "1,000,000 lines and marks" in refusal(brackets, 413)["message"]
        left = workers_of(app)
        assert len(left) == 2
    assert not psutil.wait_procs(left, 30)[1]
    assert "Traceback" not in app.log


async def test_health_names_a_library_that_cannot_be_read_and_workers_that_cannot_start(
    monkeypatch, tmp_path
):
    async with in_process({}) as (client, studio):
        assert (await client.get("/health")).json() == {"status": "ok"}
        away = studio.database.path.rename(tmp_path / "away")
        assert "library" in refusal(await client.get("/health"), 503)["message"]
        away.rename(studio.database.path)
        assert (await client.get("/health")).is_success

        studio.workers = workers_for_files(serving=True)
        lose_working_folder(monkeypatch, tmp_path)
        with pytest.raises(EngineUnavailable):
            await studio.workers.run(OWNER, int)
        assert "Worker processes" in refusal(await client.get("/health"), 503)["message"]
