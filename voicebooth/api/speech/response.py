"""A take as the API's answer: a stream of audio, a stream of events, or a whole file."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, aclosing

from fastapi import Request, Response
from starlette.types import Message, Receive, Scope, Send

from voicebooth.api.errors import error_body
from voicebooth.api.leaving import until_gone, while_connected
from voicebooth.api.routes.library import take_as_file
from voicebooth.api.speech.body import SIZED_FORMATS, SpeechBody
from voicebooth.api.speech.events import delta_event, done_event, timed
from voicebooth.api.speech.headers import finding_headers, findings_of, naming, warning_headers
from voicebooth.api.speech.leniency import Concessions
from voicebooth.api.streaming import EVENT_STREAM, UNBUFFERED, server_event
from voicebooth.core.audio import Audio
from voicebooth.core.errors import EngineUnavailable, VoiceboothError
from voicebooth.studio.audio.encode import FORMATS, StreamEncoder
from voicebooth.studio.studio import Studio
from voicebooth.studio.takes.export import tags_of
from voicebooth.studio.takes.job import Job
from voicebooth.studio.takes.timeline import Entered


class SpeechResponse(Response):
    """Nothing is sent before there is audio, so an early failure is a proper HTTP error.

    When the client goes, the take stops. However the response ends, `cleanup` is closed.
    """

    def __init__(
        self, studio: Studio, job: Job, body: SpeechBody, made: Concessions, cleanup: AsyncExitStack
    ) -> None:
        super().__init__()
        self._studio = studio
        self._job = job
        self._format = body.response_format
        self._delivery = body.delivery
        self._has_recording = bool(body.ref_audio)
        self._made = made
        self._warnings = [*made.warnings, *job.take.warnings]
        self._cleanup = cleanup
        self._entered: list[Entered] = []
        self._encoder: StreamEncoder | None = None
        self._is_gone = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        leaving = asyncio.create_task(self._stop_when_gone(receive))
        try:
            if self._delivery == "file":
                await wait_until_whole(self._job)
            if self._delivery == "file" and self._format in SIZED_FORMATS:
                await self._send_file(scope, receive, send)
            else:
                await self._send_stream(send)
        except VoiceboothError:
            if not self._is_gone:
                raise
        finally:
            leaving.cancel()
            self._job.stop()
            await self._cleanup.aclose()

    async def _stop_when_gone(self, receive: Receive) -> None:
        await until_gone(receive)
        self._is_gone = True
        self._job.stop()

    async def _send_file(self, scope: Scope, receive: Receive, send: Send) -> None:
        job = self._job
        async with while_connected(Request(scope, receive)):
            response = await take_as_file(self._studio, job.person, job.take, self._format)
        response.headers.update(self._about() | {"Cache-Control": "no-store"})
        await response(scope, receive, send)

    async def _send_stream(self, send: Send) -> None:
        as_events, begun = self._delivery == "sse", False
        try:
            async with aclosing(self._encoded()) as chunks:
                async for chunk in chunks:
                    if not begun:
                        await send(self._start())
                        begun = True
                    await send(_body(self._delta(chunk) if as_events else chunk))
        except VoiceboothError as error:
            if not begun:
                raise
            if not as_events:
                # The response is left without its end, which every HTTP client reports.
                return
            last = server_event("speech.audio.error", **error_body(error), partial_audio=True)
        else:
            last = self._done() if as_events else b""
        await send(_body(last, more=False))

    async def _encoded(self) -> AsyncGenerator[bytes]:
        is_costly = bool(FORMATS[self._format].codec)
        async with aclosing(self._job.follow()) as events:
            async for event in events:
                if self._is_gone:
                    return
                if isinstance(event, Entered):
                    self._entered.append(event)
                if not isinstance(event, Audio):
                    continue
                chunk = (
                    await asyncio.to_thread(self._feed, event) if is_costly else self._feed(event)
                )
                if chunk:
                    yield chunk
                await asyncio.sleep(0)
        await wait_until_whole(self._job)
        if self._encoder and (chunk := self._encoder.finish()):
            yield chunk

    def _feed(self, audio: Audio) -> bytes:
        take = self._job.take
        self._encoder = self._encoder or StreamEncoder(self._format, take.rate_hz, tags_of(take))
        return self._encoder.feed(audio)

    def _start(self) -> Message:
        media_type = EVENT_STREAM if self._delivery == "sse" else FORMATS[self._format].media_type
        headers = {"Content-Type": media_type, **UNBUFFERED, **self._about()}
        raw = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
        return {"type": "http.response.start", "status": 200, "headers": raw}

    def _about(self) -> dict[str, str]:
        """No id is given of a take or a clip that goes when the response ends."""
        take = self._job.take
        clip = take.settings.get("ref_audio") if take.kept or not self._has_recording else None
        findings = finding_headers(findings_of(take)) if self._delivery == "file" else {}
        about = naming(
            model=take.engine,
            voice=take.settings.get("voice") or clip,
            seed=take.seed,
            take=take.id if take.kept else None,
        )
        return about | findings | warning_headers(self._warnings, self._made.left_out)

    def _delta(self, chunk: bytes) -> bytes:
        entered, self._entered = self._entered, []
        return delta_event(chunk, [timed(self._job.take, e.part, e.start) for e in entered])

    def _done(self) -> bytes:
        take = self._job.take
        segments = [timed(take, part, start) for part, start, _ in take.spans()]
        return done_event(take.text, take.duration_s, self._warnings, findings_of(take), segments)


async def wait_until_whole(job: Job) -> None:
    if (await job.wait()).status != "finished":
        raise EngineUnavailable("This take was stopped before its end. Ask for it again.")


def _body(data: bytes, *, more: bool = True) -> Message:
    return {"type": "http.response.body", "body": data, "more_body": more}
