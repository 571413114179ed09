"""What people stored with a release opens, whole, in every later one."""

import asyncio
import base64
import io
import json
from operator import itemgetter

import pytest
import soundfile

from tests.promises.library import (
    EVALUATIONS,
    copy_of,
    emotion_in,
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


def stored(answers, kind):
    return answers.get(kind) or pytest.skip(f"This release's library has no {kind}.")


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


async def test_everything_that_was_stored_is_as_it_was(client, answers):
    listener = answers.pop("listener's address")
    answers.pop("emotion sent", None)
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


async def test_a_remade_segment_has_the_emotion_at_the_strength_that_it_had(
    client, answers, engines
):
    sent = stored(answers, "emotion sent")
    [take] = (take for take in answers["takes"] if "emotion" in take["settings"])
    await client.post(f"/api/takes/{take['id']}/segments/0/remake")
    assert emotion_in(*engines[take["model"]].requests) == sent


async def test_an_edited_segment_is_remade_in_its_new_words_with_their_pronunciation(
    client, answers, engines
):
    [entry] = stored(answers, "pronunciations")
    [take] = (take for take in answers["takes"] if entry["word"] in take["segments"][0]["text"])
    await client.post(f"/api/takes/{take['id']}/segments/0/remake")
    assert [request.text for request in engines[take["model"]].requests] == [f"{entry['say']}."]


async def test_an_evaluations_own_clips_become_a_listening_test(client, answers, engines):
    [evaluation] = stored(answers, "evaluations")
    systems = [system["name"] for system in evaluation["sheet"]["systems"]]
    made = await client.post(f"{EVALUATIONS}/{evaluation['id']}/test", json={"systems": systems})
    path = f"/api/listening/tests/{made.json()['id']}"
    async with asyncio.timeout(30):
        while (await client.get(path)).json()["making"]:
            await asyncio.sleep(0.01)
    await client.post(f"{path}/open")

    test = (await client.get(path)).json()
    assert (test["status"], test["systems"], test["clips_tried"]) == ("open", systems, len(systems))
    assert not any(engine.requests for engine in engines.values())
