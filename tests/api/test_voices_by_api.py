from urllib.parse import quote

from tests.api.asking import (
    VOICE_FILE,
    VOICES,
    audio_files,
    bearer,
    in_process,
    post_voice,
    recording,
    refusal,
    speak,
    visitor_key,
)
from tests.support.uploads import upload_path

OWNER = bearer("mine")


async def test_a_voice_is_saved_speaks_only_for_its_owner_and_is_deleted(engines):
    mine, other, name = bearer(visitor_key()), bearer(visitor_key()), "Zoë / 50%?"
    path, cloning = f"{VOICES}/{quote(name, safe='')}", {"model": "breeze-tts-2", "voice": name}
    async with in_process(engines, public=True, api_key="mine") as (client, studio):
        saved = (
            await post_voice(client, name, None, mine, ref_text="\ufeffSaid \r\né.\r\n")
        ).json()
        assert saved["success"]
        expected = {"name": name, "consent": "record-17", "file_size": VOICE_FILE.stat().st_size}
        assert saved["voice"].items() >= expected.items()
        assert name in (await client.get(VOICES, headers=mine)).json()["voices"]
        assert (await speak(client, headers=mine, store=False, **cloning)).is_success
        assert engines["breeze-tts-2"].requests[0].body["ref_text"] == "Said é."

        files = audio_files(studio)
        refusal(await post_voice(client, name.upper(), None, mine), 409)
        for stranger in (other, OWNER, None):
            assert name not in (await client.get(VOICES, headers=stranger)).json()["voices"]
            refusal(await speak(client, headers=stranger, **cloning), 400)
            refusal(await client.delete(path, headers=stranger), 404)
        refusal(await client.delete(f"{VOICES}/piper-lj", headers=mine), 403)
        assert audio_files(studio) == files

        assert (await client.delete(path, headers=mine)).json()["success"]
        assert not audio_files(studio)
        refusal(await client.delete(path, headers=mine), 404)


async def test_a_form_that_cannot_be_used_is_refused_and_nothing_is_kept(engines):
    mine = bearer(visitor_key())
    async with in_process(engines, public=True, api_key="mine") as (client, studio):
        assert "Make up a key" in refusal(await post_voice(client, "Me"), 403)["message"]
        for name, fields, param in (
            ("Me", {"consent": ""}, "consent"),
            ("Me", {"consent": "False"}, "consent"),
            ("Me", {"speaker_embedding": "[1]"}, "speaker_embedding"),
            ("Me", {"ref_text": "a" * 1001}, "ref_text"),
            ("Me", {"ref_text": "Words.".encode("utf-16")}, "ref_text"),
            ("", {}, "name"),
            ("casual_male", {}, "name"),
        ):
            refused = await post_voice(client, name, None, mine, **fields)
            assert refusal(refused, 400)["param"] == param
        for data in (b"", b"not audio"):
            refusal(await post_voice(client, "Me", data, mine), 400)
        by_path = {"name": "Me", "audio_sample": str(VOICE_FILE)}
        for body in ({"data": by_path}, {"json": by_path}):
            refused = await client.post(VOICES, headers=OWNER, **body)
            assert refusal(refused, 400)["param"] == "audio_sample"
        for kind in ("multipart/form-data", "multipart/form-data; boundary=x"):
            headers = OWNER | {"Content-Type": kind}
            refusal(await client.post(VOICES, content=b"junk", headers=headers), 400)
        assert not audio_files(studio)


async def test_the_owner_needs_no_consent_and_hears_what_was_done_to_a_recording(engines):
    async with in_process(engines) as (client, _):
        memo = upload_path("voice-memo.m4a").read_bytes()
        assert (await post_voice(client, "Memo", memo, consent="")).is_success
        long = (await post_voice(client, "Long", recording(50), ref_text="All of it.")).json()
        assert long["voice"]["ref_text"] == ""
        assert long["voice"]["duration_s"] <= 30
        assert "no longer matches" in " ".join(long["warnings"])
