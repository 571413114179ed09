import re
import shutil
import subprocess

import pytest

from tests.api.asking import bearer, in_process, refusal, visitor_key
from tests.api.test_expiry import is_on_disk
from tests.support.app import ROOT
from voicebooth.studio.expiry import expire

LIST = "/v1/audio/pronunciations"
OWNER = bearer("mine")


def serving(**settings):
    return in_process({}, public=True, api_key="mine", **settings)


async def add(client, headers, word="Niamh", say="Neev"):
    return await client.post(LIST, json={"word": word, "say": say}, headers=headers)


async def listed(client, headers, **query):
    entries = (await client.get(LIST, params=query, headers=headers)).json()["data"]
    return {entry["word"]: entry["say"] for entry in entries}


async def test_any_word_is_added_replaced_found_and_removed():
    async with serving() as (client, _):
        await add(client, OWNER)
        for word in ("AC/DC", "../a", "C++ & C#?", "50%2F", "重庆", "محمد"):
            await add(client, OWNER, word, "old")
            kept = {"word": word, "say": "a new way"}
            assert (await add(client, OWNER, f" {word}", "a  new way")).json() == kept
            assert await listed(client, OWNER, search=word) == {word: "a new way"}
            assert (await client.delete(LIST, params={"word": word}, headers=OWNER)).json() == kept
            refusal(await client.delete(LIST, params={"word": word}, headers=OWNER), 404)
        assert await listed(client, OWNER) == {"Niamh": "Neev"}


async def test_each_person_has_a_list_of_their_own():
    first, second = bearer(visitor_key()), bearer(visitor_key())
    async with serving() as (client, _):
        await add(client, OWNER, say="Neev")
        await add(client, first, say="Nee av")
        refusal(await client.delete(LIST, params={"word": "Niamh"}, headers=second), 404)
        lists = [await listed(client, headers) for headers in (OWNER, first, second, {})]
        assert lists == [{"Niamh": "Neev"}, {"Niamh": "Nee av"}, {}, {}]


async def test_a_keyless_visitor_is_told_how_to_keep_a_list():
    async with serving() as (client, studio):
        assert "`visitor-`" in refusal(await add(client, {}), 403)["message"]
        assert not is_on_disk(studio, "Niamh")


@pytest.mark.parametrize(
    ("body", "param"),
    [
        ('{"word": "a"}', "say"),
        ('{"word": 1, "say": "a"}', "word"),
        ('{"word": "a", "say": "[[ a"}', "say"),
        ('{"word": "a", "say": "a", "model": "piper"}', "model"),
        ('{"word": "\\ud800", "say": "a"}', None),
        ("word=a", None),
    ],
)
async def test_a_bad_body_is_refused_with_the_field_at_fault(body, param):
    async with serving() as (client, _):
        assert refusal(await client.post(LIST, content=body, headers=OWNER), 400)["param"] == param


async def test_the_visitors_limits_hold():
    visitor = bearer(visitor_key())
    async with serving(visitor_pronunciations=1, visitor_requests_per_min=2) as (client, _):
        await add(client, visitor)
        full = refusal(await add(client, visitor, "Siobhan"), 409)
        assert "VOICEBOOTH" not in full["message"]
        refusal(await add(client, visitor), 429)
        assert (await client.delete(LIST, params={"word": "Niamh"}, headers=visitor)).is_success


async def test_a_closed_app_keeps_a_list_only_for_the_owner():
    async with serving(closed=True) as (client, _):
        for method in ("GET", "POST", "DELETE"):
            asked = client.request(method, f"{LIST}?word=a", headers=bearer(visitor_key()))
            refusal(await asked, 401)
        assert (await add(client, OWNER)).is_success


async def test_a_visitors_entry_goes_a_day_after_it_was_last_saved_and_the_owners_never():
    visitor = bearer(visitor_key())
    async with serving() as (client, studio):

        async def wait(hours):
            with studio.database.writing() as db:
                db.execute("UPDATE pronunciations SET created_at = created_at - ?", (3600 * hours,))
            await expire(studio)

        for headers, word in ((OWNER, "Niamh"), (visitor, "Fleeting"), (visitor, "Renewed")):
            await add(client, headers, word)
        await wait(23.9)
        await add(client, visitor, "Renewed")
        assert is_on_disk(studio, "Fleeting")
        await wait(0.2)
        assert await listed(client, visitor) == {"Renewed": "Neev"}
        assert await listed(client, OWNER) == {"Niamh": "Neev"}
        assert not is_on_disk(studio, "Fleeting")


async def test_a_visitor_who_deletes_their_data_erases_their_list_alone():
    leaving, staying = bearer(visitor_key()), bearer(visitor_key())
    async with serving() as (client, studio):
        await add(client, staying)
        await add(client, leaving, "Fleeting")
        (await client.delete("/api/me", headers=leaving)).raise_for_status()
        assert not is_on_disk(studio, "Fleeting")
        assert await listed(client, staying) == {"Niamh": "Neev"}


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed.")
def test_the_guides_requests_run_as_written(app):
    guide = (ROOT / "docs/guides/pronunciations.md").read_text(encoding="utf-8")
    lines = re.findall(r"(?m)^curl .*", guide.replace("http://127.0.0.1:7860", app.url))
    answers = [subprocess.check_output(f"{line} -s --noproxy '*'", shell=True) for line in lines]
    assert [b"AC/DC" in answer for answer in answers] == [True, True, True]
    assert "AC/DC" not in app.http.get(LIST).text
