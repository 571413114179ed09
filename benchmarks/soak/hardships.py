"""Crowds, heavy work, damaged files and a full disk. Each raises `Refused` unless it happened."""

import asyncio
import io
import os
from contextlib import suppress
from functools import cache

import soundfile

from benchmarks.rows.heavy import wide_recording
from benchmarks.soak.hearing import Heard, Wrong
from benchmarks.soak.visitor import Refused, Visitor
from tests.api.asking import recording

_UPLOAD = "/api/clips?consent=true"
_CROWD = 80
# The crowd has Gepard.
_MODEL = "voxtral-tts"
# A visitor with many requests leaves this long after the first answer.
_PATIENCE_S = 15


class HardVisitor(Visitor):
    async def bring_a_crowd(self):
        async def one():
            async with self.crowd.visit(HardVisitor) as visitor:
                heard = await visitor.listen(visitor.order(2000, "gepard"))
            if heard.samples and "are waiting" in (heard.ending["error"] or ""):
                raise Wrong("a take that had begun was cut off by a full queue")
            if heard.ending["status"] != "finished":
                raise Refused

        await _many(_CROWD, one, patience_s=None)

    async def export_many(self):
        heard = await self._finished(3000)
        path = f"/api/takes/{heard.id}/export"
        link = (await self.call("POST", path, json={"format": "opus"})).json()["url"]

        async def one():
            file = io.BytesIO((await self.call("GET", link)).content)
            if abs(soundfile.info(file).duration - heard.ending["duration_s"]) > 0.1:
                raise Wrong("an export was not as long as its take")

        await _many(24, one)

    async def send_brackets(self):
        path, brackets = "/api/text/file?name=a.md", b"![" * 499_000
        await _many(6, lambda: self._expect(413, "POST", path, content=brackets))

    async def upload_large(self):
        large = await asyncio.to_thread(_large)
        await _many(2, lambda: self._upload(large))

    async def upload_many(self):
        ordinary = await asyncio.to_thread(recording, 60, "FLAC")
        await _many(24, lambda: self._upload(ordinary))

    async def compare_many(self):
        takes = [(await self._finished(300)).id for _ in range(3)]

        async def one():
            clips = (await self.call("POST", "/api/compare/clips", json={"takes": takes})).json()
            if [clip["take"]["id"] for clip in clips if clip.get("pcm")] != takes:
                raise Wrong("a comparison lacked one of its takes")

        await _many(24, one)

    async def have_whisper_read(self):
        path = f"/api/takes/{(await self._finished(60)).id}/segments/0/proofread"

        async def one():
            findings = (await self.call("POST", path)).json()["findings"]
            if not any(finding["kind"] == "misread" for finding in findings):
                raise Wrong("Whisper heard the words in a stand-in's tone")

        await _many(8, one)

    async def lose_a_segment(self):
        heard = await self._finished(700)
        position, path = self.random.randrange(len(heard.texts)), f"/api/takes/{heard.id}"
        self._damage(f"takes/{heard.id}/{position}-0.pcm")
        damaged = await self._replay(heard)
        if damaged.ending["status"] != "damaged" or damaged.samples > heard.starts[position]:
            raise Wrong("a damaged segment was played")
        await self._expect(409, "POST", f"{path}/export", json={"format": "wav"})
        await self.call("POST", f"{path}/resume")
        mended = await self._replay(heard)
        if mended.ending["error"]:
            raise Refused
        if mended.pcm != heard.pcm:
            raise Wrong("Resume did not bring a damaged take back")

    async def lose_a_voice(self):
        clip = await self._upload(recording(8))
        new = {"clip": clip, "name": "Lost"}
        voice = (await self.call("POST", "/api/voices", json=new)).json()["id"]
        self._damage(f"clips/{voice}.flac")
        await self._expect(409, "GET", f"/api/clips/{voice}/audio")
        await self.call("DELETE", f"/api/voices/{voice}")

    async def meet_a_full_disk(self):
        old, disk = await self._finished(60), self.crowd.disk
        heard = Heard(self.order(6000, _MODEL))
        try:
            async with self.open("POST", "/api/takes", json=heard.order) as reply:
                reading = asyncio.create_task(self.read(reply, heard))
                while not reading.done():
                    if heard.samples:
                        await asyncio.to_thread(disk.fill)
                    await asyncio.wait([reading], timeout=0.1)
                await reading
            if "disk is full" not in (heard.ending["error"] or ""):
                raise Refused
            await asyncio.to_thread(disk.fill)
            await self._expect(507, "POST", "/api/takes", json=old.order)
            await self.call("DELETE", f"/api/takes/{old.id}")
        finally:
            disk.empty()
        if (await self._replay(heard)).pcm != heard.pcm:
            raise Wrong("audio that was heard before the disk filled was not kept")

    async def _finished(self, characters):
        heard = await self.listen(self.order(characters, _MODEL))
        if heard.ending["status"] != "finished":
            raise Refused
        return heard

    async def _replay(self, first):
        heard = Heard(first.order)
        async with self.open("GET", f"/api/takes/{first.id}/stream") as reply:
            await self.read(reply, heard)
        return heard

    async def _upload(self, content):
        clip = (await self.call("POST", _UPLOAD, content=content)).json()
        if not clip["duration_s"] > 1:
            raise Wrong("an upload of speech gave a clip without any")
        return clip["id"]

    async def _expect(self, status, method, path, **options):
        reply = await self.call(method, path, allow=status, **options)
        if reply.status_code != status:
            raise Wrong(f"status {reply.status_code} came in place of {status}")

    def _damage(self, name):
        path = self.crowd.disk.folder / name
        if share := self.random.choice([None, 0.001, 0.5]):
            os.truncate(path, int(share * path.stat().st_size))
        else:
            path.unlink()


HARDSHIPS = [
    HardVisitor.bring_a_crowd,
    HardVisitor.export_many,
    HardVisitor.send_brackets,
    HardVisitor.upload_large,
    HardVisitor.upload_many,
    HardVisitor.compare_many,
    HardVisitor.have_whisper_read,
    HardVisitor.lose_a_segment,
    HardVisitor.lose_a_voice,
    HardVisitor.meet_a_full_disk,
]

_large = cache(wide_recording)


async def _many(count, request, patience_s=_PATIENCE_S):
    """All at once. Some may be refused, but not all."""
    tasks = [asyncio.create_task(request()) for _ in range(count)]
    answered = 0
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as patience:
                for task in asyncio.as_completed(tasks):
                    with suppress(Refused):
                        await task
                        answered += 1
                        if patience_s and answered == 1:
                            patience.reschedule(asyncio.get_running_loop().time() + patience_s)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    if not answered:
        raise Refused
