"""The owner's counts of takes, visitors, waits and refusals."""

import asyncio
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

from tests.api.asking import bearer, in_process, inline, recording, refusal, speak, visitor_key
from tests.support.app import App, attached
from tests.support.waiting import eventually, wait_until
from voicebooth.core.people import SHOWCASE
from voicebooth.studio.order import Order

USAGE = "/api/engines/usage"
PUBLIC = {"public": True, "api_key": "mine"}


async def counted(client, *names):
    rows = (await client.get(USAGE, headers=bearer("mine"))).json()
    return {row["model"]: tuple(row[name] for name in names) for row in rows}


async def test_takes_and_visitors_are_counted_by_model_and_only_the_owner_sees_them(engines):
    ada, bo = bearer(visitor_key()), bearer(visitor_key())
    engines["voxtral-tts"].first_chunk_s = 0.2
    async with in_process(engines, **PUBLIC) as (client, studio):
        for headers in (ada, bo, None, None, bearer("mine"), ada):
            take = (await speak(client, headers=headers)).headers.get("x-voicebooth-take")
        (await client.post(f"/api/takes/{take}/segments/0/remake", headers=ada)).raise_for_status()
        await studio.start(SHOWCASE, Order(model="gepard", text="Hello.")).wait()
        slow = (await speak(client, model="voxtral-tts", headers=ada)).headers["x-voicebooth-take"]
        await eventually(lambda: not studio.jobs)
        assert await counted(client, "takes", "visitors") == {
            "gepard": (5, 3),
            "voxtral-tts": (1, 1),
        }
        waited_s = (await client.get(f"/api/takes/{slow}", headers=ada)).json()[
            "first_audio_ms"
        ] / 1000
        waits = await counted(client, "wait_s", "longest_wait_s")
        assert waits["voxtral-tts"] == (waited_s, waited_s)
        assert waits["gepard"][0] > waits["gepard"][1] > 0
        refusal(await client.get(USAGE, headers=ada), 403)


async def test_refusals_are_counted_and_write_nothing_until_they_are_saved(engines):
    ada = bearer(visitor_key())
    limits = {"visitor_disk_mb": 0.04, "visitor_requests_per_min": 6}
    async with in_process(engines, **PUBLIC, **limits) as (client, studio):
        take = (await speak(client, headers=ada)).headers["x-voicebooth-take"]
        await eventually(lambda: not studio.jobs)
        written = studio.database.glance("PRAGMA data_version")
        clone = {"model": "indextts-2", "ref_audio": inline(recording(3)), "consent": True}
        for response in (
            await client.post("/api/takes", json={"model": " Gepard", "text": "a"}, headers=ada),
            await client.post(f"/api/takes/{take}/segments/0/remake", headers=ada),
            await client.post(f"/api/takes/{take}/update", json={"text": "Bye."}, headers=ada),
            await speak(client, headers=ada, **clone),
            await client.post("/api/takes", json={"model": "secret", "text": "a"}, headers=ada),
        ):
            assert "can keep" in refusal(response, 429)["message"]
        assert "a minute" in refusal(await speak(client, headers=ada), 429)["message"]
        expected = {"gepard": (1, 3, 0), "indextts-2": (0, 1, 0), "": (0, 2, 0)}
        assert await counted(client, "takes", "refused_limit", "refused_busy") == expected
        assert studio.database.glance("PRAGMA data_version") == written
        await asyncio.gather(studio.usage.save(), studio.usage.save())
        assert await counted(client, "takes", "refused_limit", "refused_busy") == expected
        assert (saved := studio.database.glance("PRAGMA data_version")) != written
        await studio.usage.save()
        assert studio.database.glance("PRAGMA data_version") == saved


async def test_the_counts_reach_the_bucket_and_hold_nothing_of_a_visitors(engines, tmp_path):
    bucket, key = tmp_path / "bucket", visitor_key()
    for start, takes in (("first", 1), ("second", 2)):
        folders = {"data_dir": tmp_path / start, "bucket_dir": bucket}
        async with in_process(engines, "192.0.2.7", **PUBLIC, **folders) as (client, _):
            await speak(client, "Xyzzy.", headers=bearer(key))
            await client.delete("/api/me", headers=bearer(key))
            assert await counted(client, "takes") == {"gepard": (takes,)}
    with closing(sqlite3.connect(bucket / "voicebooth.db")) as db:
        rows = db.execute("SELECT * FROM usage").fetchall()
    words = {cell for row in rows for cell in row if isinstance(cell, str)}
    assert words == {datetime.now(UTC).date().isoformat(), "gepard"}


def test_a_running_server_saves_the_counts_as_it_sweeps(engines, tmp_path):
    with App(tmp_path, "--public", *attached(engines), visitor_expiry_h=0.0003) as app:
        speak(app.http).raise_for_status()
        with closing(sqlite3.connect(app.data_dir / "voicebooth.db")) as db:
            wait_until(lambda: db.execute("SELECT takes FROM usage").fetchall() == [(1,)])


async def test_counts_that_cannot_be_written_wait_for_the_next_time(engines):
    async with in_process(engines, **PUBLIC) as (client, studio):
        await speak(client)
        await eventually(lambda: not studio.jobs)
        studio.database.unsaved = "The bucket is full."
        await studio.usage.save()
        studio.database.unsaved = ""
        await studio.usage.save()
        assert studio.database.glance("SELECT total(takes) FROM usage")[0][0] == 1
