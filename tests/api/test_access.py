import stat
import sys

import pytest

from tests.api.asking import (
    VOICE_FILE,
    bearer,
    in_process,
    inline,
    refusal,
    save_voice,
    speak,
    upload,
    visitor_key,
)
from voicebooth.core.errors import InvalidInput
from voicebooth.core.settings import load_settings


@pytest.mark.parametrize(
    "headers",
    [
        {"X-Forwarded-For": "192.0.2.1"},
        {"Forwarded": "for=192.0.2.1"},
        {"Host": "booth.example"},
        {"Host": "127.0.0.1.example"},
        {"Origin": "https://booth.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_on_loopback_a_foreign_request_is_refused_and_told_of_public(app, engines, headers):
    for response in (app.http.get("/", headers=headers), speak(app.http, headers=headers)):
        assert "--public" in refusal(response, 403)["message"]
    assert not engines["gepard"].requests


def test_on_loopback_whoever_is_at_the_machine_is_the_owner(app):
    for host in ("localhost", f"127.0.0.1:{app.port}", "[::1]:80"):
        headers = {"Host": host, "Origin": f"http://{host}", **bearer("anything")}
        assert app.http.get("/api/me", headers=headers).json()["owner"]


def test_a_key_that_was_made_is_printed_as_a_link_and_kept_private(public):
    assert f"Sign in as the owner: {public.url}/#key={public.key}\n" in public.log
    assert public.owner.get("/api/me").json()["owner"]
    if sys.platform != "win32":
        assert stat.S_IMODE((public.data_dir / "api-key").stat().st_mode) == 0o600


async def test_the_owner_finds_the_same_key_and_library_at_each_start(engines):
    async with in_process(engines) as (client, _):
        take = (await speak(client)).headers["x-voicebooth-take"]
    async with in_process(engines, public=True) as (_, studio):
        key = (studio.settings.data_dir / "api-key").read_text().strip()
    async with in_process(engines, host="0.0.0.0") as (client, _):
        assert (await client.get(f"/api/takes/{take}", headers=bearer(key))).is_success
        refusal(await client.get(f"/api/takes/{take}"), 404)


@pytest.mark.parametrize(
    "key", [None, "none", "EMPTY", "visitor", "hf_abc", "visitor-" + "a1" * 11]
)
def test_no_key_or_a_visitors_is_a_visitor(public, key):
    with public.client(key) as client:
        assert not client.get("/api/me").json()["owner"]
        assert speak(client).is_success


def test_a_wrong_key_is_refused_not_taken_for_a_visitor(public):
    error = refusal(speak(public.http, headers=bearer(public.key[:-1])), 401)
    assert error["type"] == "authentication_error"


async def test_a_closed_server_admits_only_the_owner_and_listeners(engines):
    async with in_process(engines, public=True, closed=True, api_key="mine") as (client, _):
        for headers in ({}, bearer(visitor_key())):
            assert "closed" in refusal(await speak(client, headers=headers), 401)["message"]
            for path in (
                "/v1/models",
                "/v1/audio/voices",
                "/api/takes",
                "/api/engines",
                "/metrics",
            ):
                refusal(await client.get(path, headers=headers), 401)
        assert (await speak(client, headers=bearer("mine"))).is_success
        assert (await client.get("/health")).is_success
        assert (await client.get("/listen/page/listen.js")).is_success


def test_a_visitor_confirms_before_any_cloning_and_the_owner_need_not(public):
    fields = {"model": "indextts-2", "ref_audio": inline(VOICE_FILE.read_bytes())}
    with public.client(visitor_key()) as visitor:
        assert refusal(speak(visitor, **fields), 400)["param"] == "consent"
        assert refusal(visitor.post("/api/clips", content=b"x"), 400)["param"] == "consent"
        assert speak(visitor, **fields, consent=True).is_success
        assert upload(visitor).is_success
    assert speak(public.owner, **fields).is_success


def test_a_visitor_cannot_have_a_piper_voice_fetched(public):
    for fields in ({"voice": "de_DE-thorsten-low"}, {"text": "[voice de_DE-thorsten-low] Hallo."}):
        assert (
            "Only the owner" in refusal(speak(public.http, model="piper", **fields), 403)["message"]
        )


def test_a_voice_that_the_owner_shares_can_be_used_but_not_changed(public):
    voice = save_voice(public.owner, "House voice").json()["id"]
    refusal(speak(public.http, model="indextts-2", voice="House voice"), 400)
    public.owner.patch(f"/api/voices/{voice}", json={"shared": True}).raise_for_status()
    assert speak(public.http, model="indextts-2", voice="House voice").is_success
    refusal(public.http.delete(f"/api/voices/{voice}"), 403)
    public.owner.delete(f"/api/voices/{voice}").raise_for_status()


async def test_the_owners_aliases_choose_the_model_and_the_voice(engines):
    aliases = {
        "model_aliases": "tts-1=Voxtral-TTS, narrator=indextts-2",
        "voice_aliases": "alloy=casual_male,alloy=piper-cori",
    }
    async with in_process(engines, **aliases) as (client, _):
        for asked, model, voice in [
            ("tts-1", "voxtral-tts", "casual_male"),
            ("Narrator", "indextts-2", "piper-cori"),
        ]:
            headers = (await speak(client, model=asked, voice="Alloy")).headers
            assert (headers["x-voicebooth-model"], headers["x-voicebooth-voice"]) == (model, voice)
    assert engines["voxtral-tts"].requests[0].body["voice"] == "casual_male"


@pytest.mark.parametrize(
    ("aliases", "message"), [("tts-1", "takes ALIAS=MODEL"), ("piper=gepard", "own name")]
)
async def test_a_bad_alias_is_refused_at_the_start(aliases, message):
    with pytest.raises(InvalidInput, match=message):
        async with in_process({}, model_aliases=aliases):
            pass


def test_trusting_every_address_is_not_offered():
    with pytest.raises(InvalidInput, match="trusted_proxies"):
        load_settings(trusted_proxies="*")


def test_a_space_trusts_the_hubs_proxy(monkeypatch):
    assert load_settings().trusted_proxies == []
    monkeypatch.setenv("SPACE_ID", "someone/voicebooth")
    assert "10.0.0.0/8" in load_settings().trusted_proxies
