"""Three people who upload, transcribe and export without a pause, each in a process."""

import io
import multiprocessing
from contextlib import contextmanager
from functools import cache

import httpx
import numpy as np
import soundfile

from presets import example_clip_path, example_voices
from tests.support.texts import story
from tests.support.waiting import wait_until

_UPLOAD_REPEATS = 12


class Others:
    def __init__(self, app):
        spawn = multiprocessing.get_context("spawn")
        take_id = app.speak("gepard", story(1000))[0]["id"]
        self._go = spawn.Event()
        self._working = spawn.Value("i")
        shared = app.url, take_id, self._go, self._working
        self._people = [
            spawn.Process(target=_work, args=(deed, *shared))
            for deed in (_upload, _transcribe, _export)
        ]

    @contextmanager
    def at_work(self):
        self._go.set()
        self._wait_for(lambda: self._working.value == len(self._people))
        yield
        self._go.clear()
        self._wait_for(lambda: self._working.value == 0)

    def _wait_for(self, condition):
        def look():
            assert all(person.is_alive() for person in self._people), "A person's request failed."
            return condition()

        wait_until(look, timeout_s=600)

    def __enter__(self):
        """Everything is done once beforehand, so that Whisper is loaded."""
        for person in self._people:
            person.start()
        with self.at_work():
            return self

    def __exit__(self, *_):
        for person in self._people:
            person.kill()
            person.join()


def _work(deed, url, take_id, go, working):
    hooks = {"response": [httpx.Response.raise_for_status]}
    http = httpx.Client(base_url=url, timeout=600, trust_env=False, event_hooks=hooks)
    while go.wait():
        with working.get_lock():
            working.value += 1
        deed(http, take_id)
        while go.is_set():
            deed(http, take_id)
        with working.get_lock():
            working.value -= 1


def _upload(http, _):
    http.post("/api/clips", content=_recording(_UPLOAD_REPEATS))


def _transcribe(http, _):
    clip = http.post("/api/clips", content=_recording(1)).json()
    http.post(f"/api/clips/{clip['id']}/transcript")


def _export(http, take_id):
    http.get(http.post(f"/api/takes/{take_id}/export", json={"format": "mp3"}).json()["url"])


@cache
def _recording(repeats):
    samples, rate_hz = soundfile.read(example_clip_path(example_voices()["piper-lj"]))
    file = io.BytesIO()
    soundfile.write(file, np.tile(samples, repeats), rate_hz, format="FLAC")
    return file.getvalue()
