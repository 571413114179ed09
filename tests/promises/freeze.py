"""Freeze what a release promises, into `releases/COMMIT/`.

    python -m tests.promises.freeze COMMIT

The commit's own code makes the library. It is driven only through its command and its routes, so
its layout does not matter. The evaluation needs `make score`. Commit the folder and never edit it:
the tests here run over every such folder.
"""

import asyncio
import io
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import soundfile
import soxr

from tests.promises import offers
from tests.promises.library import (
    EVALUATIONS,
    OWNER_KEY,
    RELEASES,
    VISITOR,
    copy_of,
    emotion_in,
    owners_client,
    ratings_of,
    read_everything,
)
from tests.support.app import ROOT, App, attached, environment
from tests.support.stand_in import Fault, StandIn
from tests.support.waiting import eventually


class Release:
    """A commit's source, unpacked in `scratch`, and the command that an install of it would add."""

    def __init__(self, commit, scratch):
        self.scratch, self.source = scratch, scratch / "source"
        (archive := scratch / "source.zip").write_bytes(_git("archive", "--format=zip", commit))
        shutil.unpack_archive(archive, self.source)
        project = tomllib.loads((self.source / "pyproject.toml").read_text(encoding="utf-8"))
        module, function = project["project"]["scripts"]["voicebooth"].split(":")
        self.command = [sys.executable, "-c", f"import {module}; {module}.{function}()"]

    def server(self, library, *flags, **variables):
        # With its folder first on the path, and not ours, the code that runs is the release's.
        app = App(self.scratch, *flags, PYTHONPATH=self.source, **variables)
        app.command, app.data_dir = [*self.command, "serve"], library
        return app

    def help_of(self, words):
        variables = environment(self.scratch / "empty", PYTHONPATH=self.source, TYPER_USE_RICH=0)
        command = [*self.command, *words, "--help"]
        return subprocess.check_output(command, cwd=self.scratch, env=variables, text=True)

    def shown(self):
        """As JSON, with a line for each thing that its docs show."""
        with self.server(self.scratch / "empty") as app:
            found = offers.shown(offers.user_docs(self.source), self.help_of, app.http)
        lines = (f' "{name}": {json.dumps(each)}' for name, each in found.items())
        return "{\n" + ",\n".join(lines) + "\n}\n"


def main(revision):
    commit = _git("rev-parse", "--short=7", f"{revision}^{{commit}}").decode().strip()
    if (RELEASES / commit).exists():
        sys.exit(f"{commit} is frozen already, and a frozen release is never made again.")
    with tempfile.TemporaryDirectory() as scratch:
        release, frozen = Release(commit, Path(scratch)), Path(scratch, "frozen")
        answers = asyncio.run(_make_and_read(release, frozen / "library"))
        written = json.dumps(answers, indent=1, ensure_ascii=False)
        (frozen / "answers.json").write_text(f"{written}\n", encoding="utf-8")
        (frozen / "shown.json").write_text(release.shown(), encoding="utf-8")
        for path in (path for path in frozen.rglob("*") if path.is_file()):
            for ours in (Path(scratch).name, str(ROOT), f"{Path.home()}/"):
                assert ours.encode() not in path.read_bytes(), f"{path} names {ours}."
        shutil.copytree(frozen, RELEASES / commit)


async def _make_and_read(release, library):
    library.mkdir(parents=True)
    (library / "api-key").write_text(f"{OWNER_KEY}\n", encoding="utf-8")
    with StandIn("breeze-tts-2") as breeze, StandIn("gepard") as gepard, StandIn("indextts-2") as i:
        flags = attached({"breeze-tts-2": breeze, "gepard": gepard, "indextts-2": i})
        with release.server(library, "--public", *flags, engine_parallel="breeze-tts-2=1") as app:
            async with owners_client(library, base_url=app.url) as client:
                clip_id = await _upload_and_save_a_voice(client, release.source)
                await _make_takes(client, clip_id)
                await _stop_a_take(client, breeze)
                listener = await _half_rate_a_test(client)
                await _evaluate(client)
        answers = {"listener's address": listener, "emotion sent": emotion_in(*i.requests)}
    # A server makes these again.
    shutil.rmtree(library / "scratch", ignore_errors=True)
    for path in [*library.rglob("*.lock"), *library.glob("reserve")]:
        path.unlink()
    with release.server(copy_of(library, release.scratch), "--public") as app:
        async with owners_client(library, base_url=app.url) as client:
            return answers | await read_everything(client, listener)


async def _upload_and_save_a_voice(client, source):
    """Returns the upload, which stays a clip of its own. A narrow band keeps the files small."""
    samples, rate_hz = soundfile.read(source / "presets" / "voices" / "piper-john.flac")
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
    await client.post("/v1/audio/pronunciations", json={"word": "Niamh", "say": "Neev"})
    edited = await _speak(client, "gepard", "Ann.")
    if (await client.post(f"{edited}/update", json={"text": "Niamh."})).is_error:
        await client.post(f"{edited}/segments/0/remake", json={"text": "Niamh."})
    await client.get(f"{edited}/stream")
    await client.put(f"{edited}/name", json={"name": "Mended"})
    await _speak(client, "indextts-2", "Oh.", voice="Zoë’s uncle", emotion="sad")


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


async def _evaluate(client):
    plan = {
        "title": "Two temperatures",
        "sentences": {"yes": "Yes."},
        "systems": [
            {"name": name, "model": "breeze-tts-2", "settings": {"voice": "Zoë’s uncle"} | more}
            for name, more in {"Usual": {}, "Cool": {"temperature": 0.5}}.items()
        ],
    }
    begun = (await client.post(EVALUATIONS, json=plan)).json()
    while (evaluation := (await client.get(f"{EVALUATIONS}/{begun['id']}")).json())["progress"]:
        await asyncio.sleep(1)
    assert evaluation["finished"], evaluation["problem"]


async def _speak(client, model, text, headers=None, **settings):
    order = {"model": model, "text": text, "settings": settings, "seed": 7}
    await client.post("/api/takes", json=order, headers=headers)
    return await _newest_take(client, headers)


async def _newest_take(client, headers=None):
    return f"/api/takes/{(await client.get('/api/takes', headers=headers)).json()[0]['id']}"


def _git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout


if __name__ == "__main__":
    main(*sys.argv[1:])
