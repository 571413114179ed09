import asyncio
import json

import pytest

from tests.api.asking import (
    SPEECH,
    VOICE_FILE,
    audio_files,
    bearer,
    in_process,
    inline,
    refusal,
    speak,
    upload,
    visitor_key,
)
from tests.support.waiting import eventually
from voicebooth.studio.expiry import expire

OWNER = bearer("mine")


def serving(engines):
    return in_process(engines, public=True, api_key="mine")


async def leave_things(client, headers, words):
    await speak(client, words, headers)
    clip = (await upload(client, headers=headers)).json()["id"]
    voice = {"clip": clip, "name": "Mine", "transcript": words}
    (await client.post("/api/voices", json=voice, headers=headers)).raise_for_status()


async def things(client, headers):
    takes = (await client.get("/api/takes", headers=headers)).json()
    voices = (await client.get("/api/voices", headers=headers)).json()
    return len(takes), sum(voice["mine"] for voice in voices)


def is_on_disk(studio, words):
    return any(words.encode() in p.read_bytes() for p in studio.settings.data_dir.glob("*.db*"))


def age(studio, hours):
    with studio.database.writing() as db:
        for table in ("takes", "clips"):
            db.execute(f"UPDATE {table} SET created_at = created_at - ?", (3600 * hours,))


async def test_a_visitors_data_goes_after_a_day_and_the_owners_never(engines):
    visitor = bearer(visitor_key())
    async with serving(engines) as (client, studio):
        await leave_things(client, OWNER, "Words to keep.")
        owners = audio_files(studio)
        await leave_things(client, visitor, "Fleeting words.")
        age(studio, 23.9)
        await expire(studio)
        assert await things(client, visitor) == (1, 1)
        age(studio, 0.2)
        await expire(studio)
        assert await things(client, visitor) == (0, 0)
        assert audio_files(studio) <= owners
        assert not is_on_disk(studio, "Fleeting words.")
        age(studio, 24 * 3650)
        await expire(studio)
        assert await things(client, OWNER) == (1, 1)
        assert (await speak(client, headers=OWNER, model="breeze-tts-2", voice="Mine")).is_success


async def test_a_visitor_deletes_all_of_their_own_now_even_a_running_take(engines):
    leaving, staying = bearer(visitor_key()), bearer(visitor_key())
    async with serving(engines) as (client, studio):
        await leave_things(client, staying, "Words to keep.")
        kept = audio_files(studio)
        await leave_things(client, leaving, "Fleeting words.")
        text = "STALLMID is where this one stops for good."
        running = asyncio.create_task(speak(client, text, leaving, response_format="wav"))
        await eventually(lambda: any(job.take.first_audio_ms for job in studio.jobs.values()))
        assert is_on_disk(studio, "Fleeting words.")
        (await client.delete("/api/me", headers=leaving)).raise_for_status()
        refusal(await running, 503)
        assert await things(client, leaving) == (0, 0)
        assert await things(client, staying) == (1, 1)
        assert audio_files(studio) == kept
        assert not is_on_disk(studio, "Fleeting words.")


async def test_that_route_never_deletes_the_owners_library(engines):
    async with serving(engines) as (client, _):
        await leave_things(client, OWNER, "Words to keep.")
        refusal(await client.delete("/api/me", headers=OWNER), 403)
        assert await things(client, OWNER) == (1, 1)


async def test_nothing_is_kept_of_a_keyless_request(engines):
    fields = {"model": "indextts-2", "ref_audio": inline(VOICE_FILE.read_bytes()), "consent": True}
    async with serving(engines) as (client, studio):
        assert (await speak(client, **fields)).is_success
        assert not audio_files(studio)
        await upload(client)
        assert audio_files(studio)
        age(studio, 0.2)
        await expire(studio)
        assert not audio_files(studio)


@pytest.mark.parametrize("route", ["/api/clips?consent=true", SPEECH])
async def test_an_upload_that_is_on_its_way_is_not_stored_after_the_deletion(engines, route):
    leaving, staying = bearer(visitor_key()), bearer(visitor_key())
    body = VOICE_FILE.read_bytes()
    if route == SPEECH:
        fields = {"model": "indextts-2", "input": "Hi.", "ref_audio": inline(body), "consent": True}
        body = json.dumps(fields).encode()
    halfway, deleted = asyncio.Barrier(3), asyncio.Event()

    async def slowly():
        yield body[:1000]
        await halfway.wait()
        await deleted.wait()
        yield body[1000:]

    async with serving(engines) as (client, studio):
        sent = [client.post(route, content=slowly(), headers=who) for who in (leaving, staying)]
        answers = asyncio.gather(*sent)
        await halfway.wait()
        (await client.delete("/api/me", headers=leaving)).raise_for_status()
        deleted.set()
        late, other = await answers
        assert "was deleted" in refusal(late, 409)["message"]
        assert other.is_success
        with studio.database.reading() as db:
            assert db.execute("SELECT count(*) FROM clips").fetchone()[0] == 1
        assert (await upload(client, headers=leaving)).is_success


async def test_nor_is_one_that_has_arrived_and_is_being_prepared(engines):
    leaving = bearer(visitor_key())
    async with serving(engines) as (client, studio):
        # The upload's files are written, and its row has to wait for this transaction.
        with studio.database.writing():
            sending = asyncio.create_task(upload(client, headers=leaving))
            await eventually(lambda: audio_files(studio))
            told = asyncio.Event()
            studio.allowance.visits.watchers.append(lambda _: told.set())
            deleting = asyncio.create_task(client.delete("/api/me", headers=leaving))
            await told.wait()
        (await deleting).raise_for_status()
        assert not audio_files(studio)
        refusal(await sending, 409)


async def test_a_shared_voice_cannot_be_copied_and_so_ends_with_its_sharing(engines):
    visitor, cloning = bearer(visitor_key()), {"model": "indextts-2", "voice": "Mine"}
    async with serving(engines) as (client, _):
        await leave_things(client, OWNER, "Words to keep.")
        voice = (
            await client.patch("/api/voices/Mine", json={"shared": True}, headers=OWNER)
        ).json()
        for clip in (voice["id"], "Mine"):
            copy = await client.post(
                "/api/voices", json={"clip": clip, "name": "X"}, headers=visitor
            )
            assert "cannot be copied" in refusal(copy, 403)["message"]
        assert (await speak(client, headers=visitor, **cloning)).is_success
        await client.patch("/api/voices/Mine", json={"shared": False}, headers=OWNER)
        refusal(await speak(client, headers=visitor, **cloning), 400)
        assert await things(client, visitor) == (1, 0)
