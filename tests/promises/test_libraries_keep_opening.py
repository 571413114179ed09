"""What people stored with a release opens, whole, in every later one."""

import asyncio
import base64
import io
import json
from operator import itemgetter

import pytest
import soundfile

from tests.promises.library import (
    copy_of,
    fingerprint,
    opened,
    ratings_of,
    read_everything,
    samples_of,
)


@pytest.fixture
def answers(release):
    return json.loads((release / "answers.json").read_text(encoding="utf-8"))


@pytest.fixture
async def client(release, engines, tmp_path):
    async with opened(copy_of(release / "library", tmp_path), engines) as client:
        yield client


def differences(before, now, where=""):
    """An answer may have gained fields, and nothing else."""
    if isinstance(before, dict) and isinstance(now, dict):
        for name, value in before.items():
            yield from differences(value, now.get(name, "missing"), f"{where}/{name}")
    elif isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        for place, pair in enumerate(zip(before, now, strict=True)):
            yield from differences(*pair, f"{where}/{place}")
    elif before != now:
        yield f"{where} was {before!r}, and is {now!r}"


async def test_every_take_version_voice_clip_and_rating_is_as_it_was(client, answers):
    listener = answers.pop("listener's address")
    assert list(differences(answers, await read_everything(client, listener))) == []


async def test_a_stopped_take_resumes_in_its_voice_and_keeps_what_was_made(
    client, answers, engines
):
    [take] = (take for take in answers["takes"] if take["status"] == "stopped")
    [voice] = answers["voices"]
    path, before = f"/api/takes/{take['id']}", await samples_of(client, take)
    await client.post(f"{path}/resume")
    async with asyncio.timeout(30):
        while (status := (await client.get(path)).json()["status"]) == "running":
            await asyncio.sleep(0.01)

    assert status == "finished"
    sent = engines[take["model"]].requests
    assert [each.text for each in sent] == [s["text"] for s in take["segments"] if not s["made"]]
    for request in sent:
        wav = base64.b64decode(request.body["ref_audio"].partition(",")[2])
        reference = soundfile.read(io.BytesIO(wav), dtype="int16")[0].tobytes()
        assert fingerprint(reference).items() <= voice["sound"].items()
        assert request.body["ref_text"] == voice["transcript"]
    # With the stored seed, the segment that was broken off begins as it did.
    after = await samples_of(client, take)
    assert after.startswith(before)
    # A segment's edges are faded.
    assert all(request.pcm[2000:-2000] in after for request in sent)


async def test_a_listener_carries_on_where_they_left_off(client, answers):
    listener, left = answers["listener's address"], answers["listener"]
    [test] = answers["listening tests"]
    positions, progress = [], (await client.get(listener)).json()
    while progress["trials"] and len(positions) < left["total"]:
        positions.append(progress["trials"][0]["position"])
        rated = await client.post(f"{listener}/trials/{positions[-1]}", json={"scores": [5]})
        progress = rated.json()

    assert positions == list(range(left["trials"][0]["position"], left["total"]))
    rating = itemgetter("listener", "item", "system", "score")
    earlier = set(map(rating, test["ratings"]))
    now = set(map(rating, await ratings_of(client, test)))
    assert earlier < now
    assert {(name, score) for name, *_, score in now - earlier} == {(left["name"], "5")}
    assert len({(item, system) for _, item, system, _ in now}) == test["clips_wanted"]
    report = await client.get(f"/api/listening/tests/{test['id']}/report")
    assert test["title"] in report.json()["html"]
