"""Opening a data folder and reading all of it, through the page's routes."""

import csv
import hashlib
import io
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import httpx
import soundfile

from voicebooth.api.app import create_app
from voicebooth.core.settings import Settings
from voicebooth.studio.expiry import expire
from voicebooth.studio.studio import open_studio

RELEASES = Path(__file__).with_name("releases")
OWNER_KEY = "not-a-real-key-only-for-tests"
VISITOR = {"Authorization": "Bearer visitor-not-a-real-key-only-for-tests"}
EVALUATIONS = "/api/listening/evaluations"
# These are worked out afresh for each answer, so a later release may word them better.
_NOT_STORED = ("title", "chunked", "outlook", "warnings")


def copy_of(library, folder):
    """Without the files' dates, by which old uploads are swept."""
    return shutil.copytree(library, folder / "library", copy_function=shutil.copyfile)


@asynccontextmanager
async def opened(library, engines):
    """The owner's client of a public app, which has swept the library as a server does at start."""
    settings = Settings(
        data_dir=library,
        engine_state_dir=library.parent / "engine-state",
        engine=[f"{model}={engine.url}" for model, engine in engines.items()],
        engine_parallel=[f"{model}=1" for model in engines],
        whisper_model="off",
        public=True,
        # The visitor's take is as old as its release.
        visitor_expiry_h=1000 * 365 * 24,
    )
    async with open_studio(settings) as studio:
        await expire(studio)
        transport = httpx.ASGITransport(create_app(studio))
        async with owners_client(library, transport=transport) as client:
            yield client


def owners_client(library, base_url="http://localhost", transport=None):
    key = (library / "api-key").read_text(encoding="utf-8").strip()
    return httpx.AsyncClient(
        transport=transport,
        base_url=base_url,
        headers={"Authorization": f"Bearer {key}"},
        event_hooks={"response": [_refuse_failure]},
        timeout=120,
        trust_env=False,
    )


def emotion_in(request):
    """What an IndexTTS engine was told of the emotion."""
    return {name: value for name, value in request.body["extra_params"].items() if "emo" in name}


async def read_everything(client, listener):
    """`listener` is the address of one listener's progress."""
    return {
        "takes": await read_takes(client),
        "visitor's takes": await read_takes(client, VISITOR),
        "voices": await read_voices(client),
        "listening tests": await read_tests(client),
        "listener": await read_listener(client, listener),
        "pronunciations": (await client.get("/v1/audio/pronunciations")).json()["data"],
        "evaluations": await read_evaluations(client),
    }


async def read_takes(client, headers=None):
    takes = []
    for row in (await client.get("/api/takes", headers=headers)).json():
        path = f"/api/takes/{row['id']}"
        take = (await client.get(path, headers=headers)).json()
        takes.append(
            _stored(take)
            | {
                "warnings": take["warnings"],
                "in the list": _stored(row),
                "sound": fingerprint(await samples_of(client, take, headers)),
                "sound with each version": await _versions(client, take, headers),
                "reference": await _clip(client, take["settings"].get("ref_audio")),
            }
        )
    return takes


async def read_voices(client):
    return [
        await _clip(client, voice["id"])
        for voice in (await client.get("/api/voices")).json()
        if not voice["example"]
    ]


async def read_tests(client):
    tests = []
    for row in (await client.get("/api/listening/tests")).json():
        test = (await client.get(f"/api/listening/tests/{row['id']}")).json()
        ratings = await ratings_of(client, test)
        tests.append(_stored(test) | {"title": test["title"], "ratings": ratings})
    return tests


async def read_evaluations(client):
    evaluations = (await client.get(EVALUATIONS)).json()
    for evaluation in evaluations:
        report = (await client.get(f"{EVALUATIONS}/{evaluation['id']}/report")).json()
        evaluation["sheet"] = report["sheet"]
        evaluation["report"] = hashlib.sha256(report["html"].encode()).hexdigest()
    return evaluations


async def read_listener(client, listener):
    progress = (await client.get(listener)).json()
    for trial in progress["trials"]:
        path = f"{listener}/trials/{trial['position']}"
        trial["sounds"] = [await _sound_at(client, f"{path}/{clip}") for clip in trial["clips"]]
    return progress


async def ratings_of(client, test):
    table = await client.get(f"/api/listening/tests/{test['id']}/ratings")
    return list(csv.DictReader(io.StringIO(table.content.decode("utf-8-sig"))))


async def samples_of(client, take, headers=None):
    path = f"/api/takes/{take['id']}/samples?start=0&count=1000000"
    return (await client.get(path, headers=headers)).content


def fingerprint(pcm):
    return {"samples": len(pcm) // 2, "sha256": hashlib.sha256(pcm).hexdigest()}


async def _clip(client, clip_id):
    if not clip_id:
        return None
    path = f"/api/clips/{clip_id}"
    return (await client.get(path)).json() | {"sound": await _sound_at(client, f"{path}/audio")}


async def _versions(client, take, headers):
    sounds = []
    for segment in (each for each in take["segments"] if len(each["seeds"]) > 1):
        path = f"/api/takes/{take['id']}/segments/{segment['position']}/chosen"
        for version in range(len(segment["seeds"])):
            chosen = await client.put(path, json={"version": version}, headers=headers)
            sounds.append(fingerprint(await samples_of(client, take, headers)))
            sounds[-1]["text"] = chosen.json()["segments"][segment["position"]]["text"]
        await client.put(path, json={"version": segment["chosen"]}, headers=headers)
    return sounds


async def _sound_at(client, path):
    samples, rate_hz = soundfile.read(io.BytesIO((await client.get(path)).content), dtype="int16")
    return fingerprint(samples.tobytes()) | {"rate_hz": rate_hz}


def _stored(answer):
    return {name: value for name, value in answer.items() if name not in _NOT_STORED}


async def _refuse_failure(response):
    asked = f"{response.request.method} {response.request.url.path}"
    assert response.is_success, f"{asked}: {response.status_code} {await response.aread()}"
