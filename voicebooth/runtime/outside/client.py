"""The client for one outside server."""

import asyncio
import json
import re
import time
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from voicebooth.core.audio import Audio
from voicebooth.core.errors import (
    EngineFailed,
    EngineRefused,
    EngineStalled,
    EngineUnavailable,
    VoiceboothError,
)
from voicebooth.models.outside import OutsideRequest
from voicebooth.models.request import SpeechRequest
from voicebooth.runtime.base import EngineStatus, Finished, SpeechEvent, Timing
from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.client import BROKEN, open_session
from voicebooth.runtime.outside.refusals import failure, reason_in, refusal
from voicebooth.runtime.outside.sound import BadSound, Body, sound_of

_CONNECT_S = 10
_STATUS_S = 5
# The Engines tab asks every moment, and a paid service counts each request.
_STATUS_KEPT_S = {"ready": 60, "failed": 5}
# In multiples of the stall time. Many servers are silent until a whole segment is made.
_SILENCE, _WHOLE_REPLY = 3, 10
_LARGEST_TEXT_MB = 4
_USUAL_MODEL = "tts-1"
_MODELS_NAMED, _MOST_VOICES = 20, 500
_SPEECH = "/audio/speech"
_NO_RECORDING = {"ref_audio": "data:audio/wav;base64,AAAA", "ref_text": "Nothing is said."}


class OutsideClient:
    """Only `speak` asks for speech, so nothing else costs money. No message holds the key."""

    def __init__(self, entry: Entry, stall_s: float) -> None:
        self._entry = entry
        self._subject = f"The outside server {entry.name}"
        self._stall_s = stall_s
        self._served = entry.served
        self._clones: bool | None = None
        self._choosing, self._looking = asyncio.Lock(), asyncio.Lock()
        self._status: tuple[EngineStatus, float] | None = None

    async def speak(self, request: SpeechRequest) -> AsyncGenerator[SpeechEvent]:
        assert isinstance(request, OutsideRequest)
        with self._translated():
            body = await asyncio.to_thread(request.body, await self._model())
            if request.ref_audio:
                await self._require_cloning(body, request)
            timing = Timing()
            async with aclosing(self._sound(body, request)) as sound:
                async for audio in sound:
                    timing.note_audio()
                    yield audio
            if request.ref_audio and self._clones is None:
                self._clones = True
        yield Finished(timing=timing)

    async def status(self) -> EngineStatus:
        async with self._looking:
            if not self._status or time.monotonic() > self._status[1]:
                status = await self._look()
                self._status = status, time.monotonic() + _STATUS_KEPT_S[status.state]
            return self._status[0]

    async def close(self) -> None:
        if "_http" in vars(self):
            await self._http.close()

    @cached_property
    def _http(self) -> aiohttp.ClientSession:
        return open_session(str(self._entry.url), self._entry.key)

    async def _sound(self, body: dict[str, Any], request: OutsideRequest) -> AsyncGenerator[Audio]:
        async with self._ask(_SPEECH, _SILENCE * self._stall_s, body) as reply:
            await self._require_sound(reply, request)
            content, rate_hz = Body(reply.content.iter_any()), request.preset().rate_hz
            async with aclosing(sound_of(content, reply.content_type, rate_hz)) as sound:
                async for audio in sound:
                    yield audio

    async def _require_cloning(self, body: dict[str, Any], request: OutsideRequest) -> None:
        """A server that can speak from a recording that is no sound has not read it.

        A refusal may have another cause, so it settles nothing until the true request is spoken.
        """
        async with self._choosing:
            if self._clones is None:
                trial = body | {name: _NO_RECORDING[name] for name in _NO_RECORDING.keys() & body}
                with suppress(EngineRefused, EngineFailed):
                    async with aclosing(self._sound(trial, request)) as sound:
                        if await anext(sound, None):
                            self._clones = False
        if self._clones is False:
            raise EngineRefused(
                f"{self._subject} does not clone: it passes over `ref_audio`, so the recording was "
                "not sent. Name one of its own voices instead.",
                param="ref_audio",
            )

    async def _look(self) -> EngineStatus:
        try:
            with self._translated():
                models = await self._models(_STATUS_S)
            self._served = served = self._choose(models)
        except VoiceboothError as error:
            return EngineStatus.of("failed", error)
        voices: list[str] = []
        # OpenAI has no list of voices, and a name that is not listed may still work.
        with suppress(VoiceboothError), self._translated():
            voices = await self._listed("/audio/voices", "voices", _STATUS_S, model=served)
        named = [voice for voice in voices[:_MOST_VOICES] if voice != "default"]
        doubt = "" if models else " It lists no models, so only speaking will prove its URL."
        message = f"Ready. It is asked for the model {served}.{doubt}"
        return EngineStatus("ready", message, tuple(named))

    async def _model(self) -> str:
        async with self._choosing:
            self._served = self._served or self._choose(await self._models(self._stall_s))
            return self._served

    async def _models(self, wait_s: float) -> list[str]:
        return await self._listed("/models", "data", wait_s)

    def _choose(self, listed: list[str]) -> str:
        name = self._entry.name
        if chosen := self._entry.served or next((m for m in listed if m.lower() == name), None):
            return chosen
        if len(listed) == 1:
            return listed[0]
        if not listed or _USUAL_MODEL in listed:
            return _USUAL_MODEL
        raise EngineUnavailable(
            f"{self._subject} has several models.",
            advice=f"Set VOICEBOOTH_ENGINE_MODEL to {name}=MODEL, where MODEL is one of "
            f"{', '.join(listed[:_MODELS_NAMED])}{', ...' * (len(listed) > _MODELS_NAMED)}.",
        )

    async def _listed(self, route: str, field: str, wait_s: float, **query: str) -> list[str]:
        """Nothing where the server has no such list, or our key is for speech alone."""
        async with self._ask(route, wait_s, None, **query) as reply:
            if reply.status in (403, 404, 405, 501):
                return []
            said = await self._text(reply)
        if reply.status >= 300:
            raise refusal(self._entry.name, reply.status, reply.headers, self._without_key(said))
        try:
            found = json.loads(said)
            items = found if isinstance(found, list) else found[field]
            return [item if isinstance(item, str) else str(item["id"]) for item in items]
        except (ValueError, LookupError, TypeError, RecursionError):
            return []

    async def _require_sound(self, reply: aiohttp.ClientResponse, request: OutsideRequest) -> None:
        is_text = reply.content_type.startswith("text/") or reply.content_type.endswith("json")
        if reply.status < 300 and not is_text:
            return
        said, name = self._without_key(await self._text(reply)), self._entry.name
        if reply.status < 300:
            raise failure(name, f"it answered with no audio ({reason_in(said)})")
        error = refusal(name, reply.status, reply.headers, said)
        if isinstance(error, EngineRefused) and not request.voice and "voice" in said.lower():
            raise EngineRefused(error.message, advice="Name one of its voices.", param="voice")
        raise error

    async def _text(self, reply: aiohttp.ClientResponse) -> str:
        content = await Body(reply.content.iter_any(), _LARGEST_TEXT_MB).take_all()
        return content.decode(errors="replace")

    def _without_key(self, said: str) -> str:
        return said.replace(self._entry.key, "[key]") if self._entry.key else said

    @asynccontextmanager
    async def _ask(
        self, route: str, wait_s: float, body: dict[str, Any] | None = None, **query: str
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        whole_s = _WHOLE_REPLY * self._stall_s if body else wait_s
        async with self._http.request(
            "POST" if body else "GET",
            route_url(str(self._entry.url), route),
            params=query,
            json=body,
            timeout=aiohttp.ClientTimeout(total=whole_s, connect=_CONNECT_S, sock_read=wait_s),
            # The key and the text go to the owner's address and to no other.
            allow_redirects=False,
        ) as reply:
            yield reply

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except BadSound as error:
            raise failure(self._entry.name, str(error)) from error
        except BROKEN as error:
            # Whatever answers next may hold another model.
            self._served, self._clones = self._entry.served, None
            raise self._from_network(error) from error

    def _from_network(self, error: Exception) -> VoiceboothError:
        if isinstance(error, aiohttp.ClientSSLError):
            return EngineUnavailable(
                f"{self._subject} gave no secure connection that can be trusted.",
                advice="Check its certificate, and whether its URL should begin with http://.",
            )
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            return EngineUnavailable(
                f"{self._subject} is down: nothing answers at its address.",
                advice="Start it, or check the URL.",
            )
        if isinstance(error, TimeoutError):
            return EngineStalled(f"{self._subject} took too long to answer. Try again.")
        return failure(self._entry.name, "the connection broke")


def route_url(url: str, route: str) -> str:
    """`url` is a server's root, the base that OpenAI's clients take, or the speech route itself."""
    parts = urlsplit(url)
    base = parts.path.rstrip("/")
    if not (base.endswith(_SPEECH) or re.search(r"/v\d+(?:/|$|alpha|beta)", base)):
        base += "/v1"
    return parts._replace(path=base.removesuffix(_SPEECH) + route, fragment="").geturl()
