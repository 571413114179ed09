"""Freeze what a release promises, into `releases/COMMIT/`.

    python -m tests.promises.freeze COMMIT

The commit's own code makes the library and lists what it offers. Commit the folder and never edit
it: the tests here run over every such folder.
"""

import asyncio
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import soundfile
import soxr

from tests.promises import offers
from tests.promises.library import (
    OWNER_KEY,
    RELEASES,
    VISITOR,
    copy_of,
    opened,
    ratings_of,
    read_everything,
)
from tests.support.app import ROOT
from tests.support.stand_in import Fault, StandIn
from tests.support.waiting import eventually


def main(revision):
    commit = _git("rev-parse", "--short=7", f"{revision}^{{commit}}").decode().strip()
    if (RELEASES / commit).exists():
        sys.exit(f"{commit} is frozen already, and a frozen release is never made again.")
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        archive = Path(scratch, "source.zip")
        archive.write_bytes(_git("archive", "--format=zip", commit))
        shutil.unpack_archive(archive, source)
        # The product is the release's, and these scripts are today's.
        shutil.rmtree(source / "tests")
        kept = {name: value for name, value in os.environ.items() if "VOICEBOOTH_" not in name}
        code = "from tests.promises.freeze import freeze_this_code; freeze_this_code()"
        paths = {"PYTHONPATH": os.pathsep.join([str(source), str(ROOT)])}
        subprocess.run([sys.executable, "-c", code], cwd=source, env=kept | paths, check=True)
        shutil.copytree(Path(scratch, "frozen"), RELEASES / commit)


def freeze_this_code():
    """Runs in the release's source folder, and writes `frozen/` beside it."""
    source = Path.cwd()
    asyncio.run(_freeze(source.parent / "frozen", source.parent))
    for name, module in sys.modules.items():
        if name.partition(".")[0] in offers.PACKAGES:
            assert Path(module.__file__).is_relative_to(source), f"{name} is not the release's."


async def _freeze(frozen, scratch):
    library = frozen / "library"
    with StandIn("breeze-tts-2") as breeze, StandIn("gepard") as gepard:
        async with opened(library, {"breeze-tts-2": breeze, "gepard": gepard}) as client:
            clip_id = await _upload_and_save_a_voice(client)
            await _make_takes(client, clip_id)
            await _stop_a_take(client, breeze)
            listener = await _half_rate_a_test(client)
    (library / "api-key").write_text(f"{OWNER_KEY}\n", encoding="utf-8")
    for path in (path for path in library.rglob("*") if path.is_file()):
        assert scratch.name.encode() not in path.read_bytes(), f"{path} names this machine's path."
        if path.suffix == ".lock":
            path.unlink()
    async with opened(copy_of(library, scratch), {}) as client:
        answers = {"listener's address": listener} | await read_everything(client, listener)
    _write(frozen / "answers.json", [json.dumps(answers, indent=1, ensure_ascii=False)])
    routes, endpoints = await offers.routes_and_endpoints(scratch)
    _write(frozen / "commands.txt", offers.commands())
    _write(frozen / "settings.txt", offers.settings())
    _write(frozen / "routes.txt", routes)
    _write(frozen / "endpoints.txt", endpoints)


async def _upload_and_save_a_voice(client):
    """Returns the upload, which stays a clip of its own. A narrow band keeps the files small."""
    samples, rate_hz = soundfile.read(offers.SOURCE / "presets" / "voices" / "piper-john.flac")
    opening = soxr.resample(samples[: int(1.2 * rate_hz)], rate_hz, 8000)
    soundfile.write(file := io.BytesIO(), opening, 8000, format="WAV")
    clip = await client.post("/api/clips?label=boat.wav", content=file.getvalue())
    voice = {"clip": clip.json()["id"], "name": "Zoë’s uncle", "transcript": "We kept the old boat"}
    saved = await client.post("/api/voices", json=voice)
    await client.patch(f"/api/voices/{saved.json()['id']}", json={"shared": True})
    return voice["clip"]


async def _make_takes(client, clip_id):
    settings = {"ref_audio": clip_id, "ref_text": "We kept the old boat", "temperature": 0.7}
    finished = await _speak(client, "breeze-tts-2", "Done.", **settings)
    await client.put(f"{finished}/starred", json={"starred": True})
    remade = await _speak(client, "gepard", "Once. [pause 0.2s] Twice.")
    await client.post(f"{remade}/segments/1/remake")
    await _speak(client, "gepard", "Hello.", VISITOR)


async def _stop_a_take(client, engine):
    """One segment is whole, one is broken off, and one was never begun."""
    engine.requests.clear()
    engine.next_faults.extend([None, Fault.STALL_MIDWAY])
    text = "Ready. [pause 0.1s] Steady. [pause 0.1s] Go."
    speaking = asyncio.create_task(_speak(client, "breeze-tts-2", text, voice="Zoë’s uncle"))
    await eventually(lambda: len(engine.requests) == 2 and engine.requests[1].chunks)
    # For the app to read the chunk that was sent.
    await asyncio.sleep(1)
    await client.post(f"{await _newest_take(client)}/stop")
    await speaking


async def _half_rate_a_test(client):
    plan = {
        "title": "Two voices",
        "method": "mos",
        "sentences": {"yes": "Yes.", "no": "No."},
        "systems": [
            {"name": "Plain", "model": "gepard"},
            {"name": "Cloned", "model": "breeze-tts-2", "settings": {"voice": "Zoë’s uncle"}},
        ],
    }
    test = (await client.post("/api/listening/tests", json=plan)).json()
    path = f"/api/listening/tests/{test['id']}"
    while (await client.get(path)).json()["making"]:
        await asyncio.sleep(0.05)
    await client.post(f"{path}/open")
    listeners = f"/{(await client.get(path)).json()['link']}listeners"
    listener = f"{listeners}/{(await client.post(listeners, json={'name': 'Åsa'})).json()['token']}"
    position = 0
    # Practice and attention checks are among the trials, and are no ratings.
    while len(await ratings_of(client, test)) < 2:
        await client.post(f"{listener}/trials/{position}", json={"scores": [1 + position % 4]})
        position += 1
    return listener


async def _speak(client, model, text, headers=None, **settings):
    order = {"model": model, "text": text, "settings": settings, "seed": 7}
    await client.post("/api/takes", json=order, headers=headers)
    return await _newest_take(client, headers)


async def _newest_take(client, headers=None):
    return f"/api/takes/{(await client.get('/api/takes', headers=headers)).json()[0]['id']}"


def _write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout


if __name__ == "__main__":
    main(*sys.argv[1:])
