"""The owner's first byte, a listener's rating and the memory, beside one visitor's heavy work."""

import io
import time
from contextlib import suppress
from itertools import count

import numpy as np
import psutil
import soundfile
import soxr

from benchmarks.burden import Deed, burden
from benchmarks.figures import CannotMeasure, Figure, interleave, percentile_95
from benchmarks.processes import Pace
from tests.api.asking import SPEECH, VOICE_FILE, recording, upload, visitor_key
from tests.listening.rig import KEY, open_test
from tests.support.texts import story
from voicebooth.core.limits import MEGABYTE

_MODEL = "gepard"
_ROUNDS, _SAMPLES, _REST_S = 2, 20, 0.05
_TIMES, _OR_MORE_S, _GROWTH_MB = 1.5, 0.03, 150
_UPLOAD = "/api/clips?consent=true"


def heavy(rig):
    with _public_app(rig) as app:
        scene = _Scene(app)
        long, *short = scene.takes(rig, 9800, *[900] * 6)
        link = scene.visitor.post(f"/api/takes/{long}/export", json={"format": "opus"}).json()
        yield from scene.beside("24 Opus exports of 11 minutes", Deed("GET", link["url"]), 24)
        brackets = Deed("POST", "/api/text/file?name=a.md", {"content": b"![" * 499_000}, 413)
        yield from scene.beside("six 1 MB Markdown files of `![`", brackets, 6)
        wide = Deed("POST", _UPLOAD, {"content": wide_recording()})
        yield from scene.beside("two 12 MB uploads of 8 channels at 384 kHz", wide, 2)
        ordinary = Deed("POST", _UPLOAD, {"content": recording(60, "FLAC")})
        yield from scene.beside("24 uploads of a minute", ordinary, 24)
        compare = Deed("POST", "/api/compare/clips", {"json": {"takes": short}})
        yield from scene.beside("24 comparisons of six takes", compare, 24)


def heavy_whisper(rig):
    with _public_app(rig, whisper_model="openai/whisper-base") as app:
        if not app.http.get("/api/me").json()["transcribes"]:
            raise CannotMeasure("it needs Whisper: run `make transcribe`")
        scene = _Scene(app, transcribes=True)
        (take,) = scene.takes(rig, 150)
        reading = Deed("POST", f"/api/takes/{take}/segments/0/proofread")
        yield from scene.beside("eight readings checked by Whisper", reading, 8)


def _public_app(rig, **settings):
    """The visitor's rate is not limited, so that their work never pauses."""
    lifted = {"visitor_requests_per_min": 100_000, "visitor_open_requests": 48}
    app = rig.new_app(api_key=KEY, visitor_disk_mb=5000, **lifted, **settings)
    app.flags += ("--public",)
    return app


class _Scene:
    def __init__(self, app, transcribes=False):
        self._app, self._transcribes = app, transcribes
        self.owner, self.visitor = app.client(KEY), app.client(visitor_key())
        self._trials = self._unrated(open_test(self.owner, "cmos")["link"])

    def takes(self, rig, *lengths):
        engine = rig.engines[_MODEL].restart(Pace(0, 0))
        made = [self._app.speak(_MODEL, story(chars), self.visitor)[0]["id"] for chars in lengths]
        engine.restart()
        return made

    def beside(self, what, deed, at_once):
        def burdened():
            with burden(self.visitor, deed, at_once):
                found = self._samples()
                self._owner_uploads()
                return found

        def settled_mb():
            """With one such request just done, so that its worker is running and is counted."""
            self._owner_uploads()
            deed.do(self.visitor)
            return _memory_mb(self._app.process.pid)

        before_mb = settled_mb()
        busy, idle = interleave(_ROUNDS, burdened, self._samples, warm_up=0)
        after_mb = settled_mb()
        for place, whose in enumerate(("the owner's first byte", "a listener's rating")):
            sides = ([pair[place] for block in side for pair in block] for side in (busy, idle))
            yield _slowing(f"{whose} beside {what}, against an idle app (95th pct.)", *sides)
        detail = f"{after_mb:.0f} MB, {before_mb:.0f} MB"
        growth = f"growth of the app and its workers after {what}"
        yield Figure(growth, after_mb - before_mb, "MB", "at most", _GROWTH_MB, detail)

    def _samples(self):
        return [(self._first_byte_s(), self._rating_s()) for _ in range(_SAMPLES)]

    def _first_byte_s(self):
        body = {"model": _MODEL, "input": "Hello there.", "response_format": "pcm"}
        time.sleep(_REST_S)
        began = time.perf_counter()
        with self.owner.stream("POST", SPEECH, json=body) as response:
            came = [time.perf_counter() for _ in response.raise_for_status().iter_raw()]
        return came[0] - began

    def _rating_s(self):
        trial = next(self._trials)
        time.sleep(_REST_S)
        began = time.perf_counter()
        self._app.http.post(trial, json={"scores": [1]}).raise_for_status()
        return time.perf_counter() - began

    def _unrated(self, link):
        http = self._app.http
        for number in count():
            joined = http.post(f"{link}listeners", json={"name": f"Simulated {number}"})
            home = f"{link}listeners/{joined.raise_for_status().json()['token']}"
            while trials := http.get(home).json()["trials"]:
                yield f"{home}/trials/{trials[0]['position']}"

    def _owner_uploads(self):
        clip = upload(self.owner).raise_for_status().json()
        if self._transcribes:
            self.owner.post(f"/api/clips/{clip['id']}/transcript").raise_for_status()


def _slowing(what, busy_s, idle_s):
    busy, idle = percentile_95(busy_s), percentile_95(idle_s)
    target = round(max(_TIMES, 1 + _OR_MORE_S / idle), 2)
    detail = f"{1000 * busy:.1f} ms, {1000 * idle:.1f} ms"
    return Figure(what, busy / idle, "times", "at most", target, detail)


def _memory_mb(pid):
    app, total = psutil.Process(pid), 0
    for process in (app, *app.children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / MEGABYTE


def wide_recording():
    samples, rate_hz = soundfile.read(VOICE_FILE, dtype="float32")
    second = np.tile(soxr.resample(samples[rate_hz : 2 * rate_hz], rate_hz, 384_000), (8, 1)).T
    file = io.BytesIO()
    with soundfile.SoundFile(file, "w", 384_000, 8, format="FLAC") as flac:
        while file.tell() < 12 * MEGABYTE:
            flac.write(second * 0.5)
    return file.getvalue()
