"""Metrics, logs, idle connections, SIGTERM and a full disk."""

import base64
import re
import sqlite3
import subprocess
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.api.asking import (
    SPEECH,
    bearer,
    decoded,
    in_process,
    inline,
    recording,
    refusal,
    save_voice,
    speak,
    upload,
    visitor_key,
)
from tests.support.app import App, attached, events_of
from tests.support.texts import story
from tests.support.waiting import eventually, wait_until


async def test_metrics_count_by_model(engines):
    engines["gepard"].first_chunk_s = 0.2
    async with in_process(engines) as (client, studio):
        for text in ("One.", "Two.", "FAILNOW"):
            await speak(client, text)
        await eventually(lambda: not studio.jobs)
        families = text_string_to_metric_families((await client.get("/metrics")).text)
    seen = {
        (sample.name.removeprefix("voicebooth_"), *sorted(sample.labels.values())): sample.value
        for family in families
        for sample in family.samples
    }
    assert seen["time_to_first_audio_seconds_count", "gepard"] == 2
    assert seen["time_to_first_audio_seconds_sum", "gepard"] >= 0.4
    assert seen["real_time_factor_count", "gepard"] == 2
    assert seen["real_time_factor_count", "piper"] == 0
    assert seen["failures_total", "engine_failed", "gepard"] == 1
    assert seen["takes_total", "finished", "gepard"] == 2
    assert seen["queue_length", "gepard"] == seen["swaps_total", "gepard"] == 0


def test_logs_carry_the_requests_id_and_no_text_audio_or_key(public):
    key, audio = visitor_key(), inline(recording(3))
    fields = {"model": "breeze-tts-2", "ref_audio": audio, "ref_text": "Xyzzy.", "consent": True}
    with public.client(key) as visitor:
        made = speak(visitor, "Xyzzy, says the text.", instructions="Xyzzy.", **fields)
        speak(visitor, "REFUSE Xyzzy.")
        speak(visitor, voice="Xyzzy")
        visitor.delete("/api/voices/Xyzzy?Xyzzy")
        with pytest.raises(httpx.RemoteProtocolError):
            speak(visitor, "FAILMID Xyzzy, in mid sentence.", {"X-Request-ID": "from-the-proxy"})
    wait_until(lambda: re.search(r"\[from-the-proxy\] take=.* error=engine_failed", public.log))
    ids = made.headers["x-request-id"], made.headers["x-voicebooth-take"]
    assert "[{}] take={} model=breeze-tts-2 by=visitor status=finished".format(*ids) in public.log
    assert f"[{ids[0]}] POST {SPEECH} 200" in public.log
    for private in ("Xyzzy", key, audio[200:240], "Traceback", "ERROR"):
        assert private not in public.log


def test_a_crowds_idle_connections_outlast_a_clients_patience(tmp_path):
    def status(connection):
        connection.request("GET", "/health")
        with connection.getresponse() as response:
            response.read()
            return response.status

    app = App(tmp_path)
    app.command = ["sh", "-c", 'ulimit -Sn 128 && exec "$@"', "sh", *app.command]
    with app, ExitStack() as stack:
        crowd = [HTTPConnection("127.0.0.1", app.port, timeout=30) for _ in range(150)]
        assert {status(stack.enter_context(closing(each))) for each in crowd} == {200}
        time.sleep(httpx.Limits().keepalive_expiry + 1)
        assert {status(each) for each in crowd} == {200}


def test_sigterm_lets_a_stream_finish_but_does_not_wait_for_ever(engines, tmp_path):
    def begin(model, text):
        body = {"model": model, "input": text, "response_format": "pcm", "stream_format": "sse"}
        return app.http.stream("POST", SPEECH, json=body)

    engines["voxtral-tts"].real_time_factor = 0.5
    with (
        App(tmp_path, *attached(engines), drain_s=6) as app,
        begin("gepard", "STALLMID is where this one stops for good.") as stuck,
        begin("voxtral-tts", "This one is still being spoken at the signal.") as running,
    ):
        app.process.terminate()
        *deltas, done = events_of(running)
        assert done["type"] == "speech.audio.done"
        heard = b"".join(base64.b64decode(delta["audio"]) for delta in deltas)
        assert heard.startswith(engines["voxtral-tts"].requests[0].pcm)
        with pytest.raises(httpx.ConnectError):
            app.client().get("/health")
        assert list(events_of(stuck))[-1]["type"] == "speech.audio.error"
        assert app.process.wait(60) == 0
        assert "Traceback" not in app.log
    with closing(sqlite3.connect(app.data_dir / "voicebooth.db")) as db:
        statuses = dict(db.execute("SELECT model, status FROM takes"))
    assert statuses == {"gepard": "interrupted", "voxtral-tts": "finished"}


@pytest.fixture
def on_a_small_disk(engines, tmp_path):
    """A server with its data and temporary files on 16 MB of its own. `disk` is where we see it."""
    disk = tmp_path / "data"
    disk.mkdir()
    mounting = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=16m none "$0" && exec "$@"']
    try:
        subprocess.run([*mounting, disk, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("This machine does not let a process mount a small disk of its own.")
    app = App(tmp_path, "--public", *attached(engines), api_key="mine", TMPDIR=disk)
    app.command = [*mounting, disk, *app.command]
    with app:
        app.http.headers.update(bearer("mine"))
        app.disk = Path(f"/proc/{app.process.pid}/root{disk}")
        yield app


def fill(disk):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def test_a_full_disk_gives_a_clear_error_and_damages_nothing(on_a_small_disk, engines):
    app = on_a_small_disk
    before = speak(app.http, response_format="wav")
    take = before.headers["x-voicebooth-take"]
    save_voice(app.http, "Kept").raise_for_status()
    link = app.http.post(f"/api/takes/{take}/export", json={"format": "wav"}).json()["url"]
    assert "nearly full" in refusal(speak(app.http, headers=bearer("none")), 507)["message"]

    fill(app.disk)
    for response in (
        speak(app.http),
        speak(app.http, response_format="wav"),
        speak(app.http, model="indextts-2", ref_audio=inline(recording(3))),
        upload(app.http),
        app.http.post("/api/voices", json={"clip": "Kept", "name": "Copy"}),
        app.http.get(f"/{link}"),
    ):
        assert "The disk is full" in refusal(response, 507)["message"]
    assert [found["id"] for found in app.http.get("/api/takes").json()] == [take]

    (app.disk / "filler").unlink()
    assert app.http.get(f"/{link}").content == before.content
    assert decoded(speak(app.http, model="indextts-2", voice="Kept", response_format="mp3").content)
    assert "Copy" not in app.http.get("/v1/audio/voices").json()["voices"]

    # The disk fills under a take, and again before each thing is deleted.
    engines["gepard"].real_time_factor = 0.2
    with app.http.stream(
        "POST", "/api/takes", json={"model": "gepard", "text": story(200)}
    ) as made:
        events = events_of(made)
        next(event for event in events if event["type"] == "audio")
        fill(app.disk)
        cut_short = list(events)[-1]["take"]
    assert "The disk is full" in cut_short["error"]
    stored = app.http.get(f"/api/takes/{cut_short['id']}").json()
    assert (stored["status"], stored["duration_s"]) == ("failed", cut_short["duration_s"])
    assert stored["duration_s"] > 0
    others = [f["id"] for f in app.http.get("/api/takes").json() if f["id"] != stored["id"]]
    for path in (*(f"takes/{other}" for other in others), "voices/Kept"):
        fill(app.disk)
        assert app.http.delete(f"/api/{path}").status_code == 204
    assert [found["id"] for found in app.http.get("/api/takes").json()] == [stored["id"]]
    (app.disk / "filler").unlink()
    app.http.post(f"/api/takes/{stored['id']}/resume").raise_for_status()
    with app.http.stream("GET", f"/api/takes/{stored['id']}/stream") as resumed:
        assert list(events_of(resumed))[-1]["take"]["status"] == "finished"
    assert "met a fault" not in app.log
