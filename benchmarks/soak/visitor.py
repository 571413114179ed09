"""One visitor, and the things that visitors do."""

import asyncio
import io
import json
import secrets
import time
from collections import deque
from contextlib import asynccontextmanager

import soundfile

from benchmarks.soak.hearing import Heard, Wrong, require_tone
from tests.support.texts import story
from voicebooth.facts import example_clip_path, example_voices

_SETTINGS = {
    "breeze-tts-2": {"instructions": "A calm narrator."},
    "voxtral-tts": {},
    "gepard": {},
    "indextts-2.5": {"ref_audio": "piper-lj"},
}
_TROUBLE = ["REFUSE", "FAILNOW", "FAILMID", "DIEMID", "ENDMID", "STALLNOW", "STALLMID"]
# Long enough to be still running at the next check, if nothing stops it.
_LONG = 9000
# So many of the latest takes are known to other visitors, who ask for them.
REMEMBERED = 50


class Refused(Exception):
    """A proper error: a limit was reached, or an engine is in trouble."""


class Visitor:
    def __init__(self, http, crowd):
        self.http, self.crowd, self.random = http, crowd, crowd.random
        self.key = f"visitor-{secrets.token_hex(16)}"
        http.headers["Authorization"] = f"Bearer {self.key}"

    async def speak(self):
        heard = await self.listen(self.order(self.random.choice([60, 60, 200, 700])))
        if not heard.ending:
            raise Wrong("a stream closed without saying how its take ended")
        self.crowd.takes.append((self.key, heard.id))
        return heard

    async def speak_with_piper(self):
        """Its noise cannot be repeated, so only the length of its sound is known."""
        text = story(self.random.randint(80, 300))
        body = {"model": "piper", "input": text, "voice": "alloy", "response_format": "pcm"}
        pcm = (await self.call("POST", "/v1/audio/speech", json=body)).content
        if not 5 < len(text) / (len(pcm) / 2 / 24000) < 40:
            raise Wrong("Piper's audio was not as long as its text")

    async def meet_trouble(self):
        order = self.order(60)
        order["text"] = f"{self.random.choice(_TROUBLE)} {order['text']}"
        if (await self.listen(order)).ending["status"] == "finished":
            raise Wrong("a take whose engine failed was called finished")

    async def stop(self):
        heard = await self.listen(self.order(_LONG), events=self.random.randint(1, 12))
        await self.call("POST", f"/api/takes/{heard.id}/stop", allow=404)

    async def close_the_tab(self):
        await self.listen(self.order(_LONG), events=self.random.randint(0, 12))

    async def reconnect(self):
        heard = await self.listen(self.order(300), events=self.random.randint(3, 6))
        if not heard.ending:
            path = f"/api/takes/{heard.id}/stream?start={heard.samples}"
            async with self.open("GET", path, allow=404) as reply:
                await self.read(reply, heard)

    async def read_slowly(self):
        await self.listen(self.order(1500), events=25, pause_s=0.3)

    async def never_read(self):
        order = self.order(_LONG)
        path, body = self.random.choice([("/api/takes", order), _for_the_api(order)])
        async with self.open("POST", path, json=body):
            await asyncio.sleep(self.random.uniform(1, 10))

    async def call_the_api(self):
        order = self.order(60, "voxtral-tts")
        path, body = _for_the_api(order)
        pcm = (await self.call("POST", path, json=body)).content
        self.crowd.compared += require_tone(order["model"], order["text"], order["seed"], pcm)

    async def give_up_on_a_file(self):
        path, body = _for_the_api(self.order(_LONG), "wav")
        request = self.call("POST", path, json=body)
        await _at_most(self.random.uniform(0.01, 2), request)

    async def upload_and_clone(self):
        clip = (await self.call("POST", "/api/clips?consent=true", content=_recording())).json()
        order = self.order(60, "indextts-2.5") | {"settings": {"ref_audio": clip["id"]}}
        await self.listen(order)

    async def break_off_an_upload(self):
        async def half():
            yield _recording()[:100_000]
            await asyncio.Event().wait()

        await _at_most(1, self.call("POST", "/api/clips?consent=true", content=half()))

    async def export_and_delete(self):
        heard = await self.speak()
        if heard.ending["status"] != "finished":
            return
        path, kind = f"/api/takes/{heard.id}", self.random.choice(["wav", "wav", "mp3", "opus"])
        link = (await self.call("POST", f"{path}/export", json={"format": kind})).json()["url"]
        if kind == "wav":
            file = io.BytesIO((await self.call("GET", link)).content)
            if not soundfile.read(file, dtype="int16")[0].tobytes().startswith(heard.pcm):
                raise Wrong("an export was not the take that was heard")
        else:
            await _at_most(self.random.uniform(0.01, 1), self.call("GET", link))
        await self.call("DELETE", path)

    async def delete_midway(self):
        heard = await self.listen(self.order(_LONG), events=self.random.randint(1, 8))
        await self.call("DELETE", f"/api/takes/{heard.id}", allow=404)

    async def ask_for_anothers(self):
        others = [take for key, take in self.crowd.takes if key != self.key]
        for take in others[-1:]:
            for route in ("", "/stream", "/samples?start=0&count=99"):
                reply = await self.call("GET", f"/api/takes/{take}{route}", allow=404)
                if reply.status_code != 404:
                    raise Wrong("a visitor was given another's take")

    async def rate(self):
        listeners = f"/listen/{self.crowd.test_link}/listeners"
        token = (await self.call("POST", listeners, json={"name": "Simulated"})).json()["token"]
        progress = (await self.call("GET", f"{listeners}/{token}")).json()
        while progress["trials"]:
            trial = progress["trials"][0]
            path = f"{listeners}/{token}/trials/{trial['position']}"
            await self.call("GET", f"{path}/{trial['clips'][0]}")
            answer = {"scores": [self.random.randint(1, 5)]}
            progress = (await self.call("POST", path, json=answer)).json()

    async def delete_my_data(self):
        self.crowd.takes = deque((t for t in self.crowd.takes if t[0] != self.key), REMEMBERED)
        await self.call("DELETE", "/api/me")

    def order(self, characters, model=None):
        model = model or self.random.choice(list(_SETTINGS))
        seed = self.random.randrange(10**9)
        text = story(characters)
        return {"model": model, "text": text, "settings": _SETTINGS[model], "seed": seed}

    async def listen(self, order, **how):
        heard = Heard(order)
        async with self.open("POST", "/api/takes", json=order) as reply:
            await self.read(reply, heard, **how)
        return heard

    async def read(self, reply, heard, events=float("inf"), pause_s=0):
        lines = reply.aiter_lines()
        while events > 0 and (line := await anext(lines, None)) is not None:
            if line.startswith("data: "):
                heard.add(json.loads(line.removeprefix("data: ")))
                events -= 1
                await asyncio.sleep(pause_s)
        self.crowd.compared += heard.verify()

    async def call(self, method, path, **options):
        async with self.open(method, path, **options) as reply:
            await reply.aread()
        return reply

    @asynccontextmanager
    async def open(self, method, path, allow=None, **options):
        began = time.monotonic()
        async with self.http.stream(method, path, **options) as reply:
            if reply.status_code in (429, 502, 503, 504):
                raise Refused
            may_lack_room = method != "DELETE" and self.crowd.disk.was_full_since(began)
            if reply.status_code == 507 != allow and may_lack_room:
                raise Refused
            if not reply.is_success and reply.status_code != allow:
                raise Wrong(f"status {reply.status_code}: {(await reply.aread()).decode()[:200]}")
            yield reply


# Each with its share of what is done.
DEEDS = {
    Visitor.speak: 6,
    Visitor.call_the_api: 3,
    Visitor.speak_with_piper: 1,
    Visitor.meet_trouble: 2,
    Visitor.stop: 2,
    Visitor.close_the_tab: 2,
    Visitor.reconnect: 1,
    Visitor.read_slowly: 1,
    Visitor.never_read: 1,
    Visitor.give_up_on_a_file: 1,
    Visitor.upload_and_clone: 1,
    Visitor.break_off_an_upload: 1,
    Visitor.export_and_delete: 2,
    Visitor.delete_midway: 1,
    Visitor.ask_for_anothers: 1,
    Visitor.rate: 1,
}


def _for_the_api(order, response_format="pcm"):
    voice = {"voice": order["settings"].get("ref_audio", "alloy")}
    body = {"model": order["model"], "input": order["text"], "seed": order["seed"]}
    return "/v1/audio/speech", body | voice | {"response_format": response_format}


def _recording():
    return example_clip_path(example_voices()["piper-john"]).read_bytes()


async def _at_most(seconds, request):
    """Hang up if it has not been answered by then."""
    try:
        await asyncio.wait_for(request, seconds)
    except TimeoutError:
        return
