"""The client for one vLLM-Omni server, or for a balancer in front of several."""

import asyncio
import base64
import json
import re
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import cached_property
from http import HTTPStatus
from typing import Any

import aiohttp
import certifi
from aiohttp.http import HttpProcessingError

from voicebooth.core.audio import Audio
from voicebooth.core.errors import (
    EngineError,
    EngineFailed,
    EngineRefused,
    EngineStalled,
    EngineUnavailable,
    WrongModel,
)
from voicebooth.core.limits import MEGABYTE
from voicebooth.facts import all_presets
from voicebooth.facts.schema import Preset
from voicebooth.models.request import OmniRequest, SpeechRequest
from voicebooth.runtime.base import EngineStatus, Finished, SpeechEvent, Timing

_CONNECT_S = 5
_STATUS_S = 3
_LONGEST_REASON = 400
# After this long a silence in a stream, the engine is asked whether it is still alive.
_SILENCE_S = 2
# Behind a balancer, one answer may come from another replica than the one that is speaking.
_DEAD_ANSWERS = 10
_STAGE_DIED = "one of its stages died"
_SAYS_A_STAGE_DIED = re.compile(r"EngineCore encountered an issue|has no live replica")
# Under the server's own 5 s, so that no request is sent on a connection as it closes.
_KEEP_ALIVE_S = 3
# A model that cannot stream sends a whole segment as one event.
_LONGEST_EVENT_BYTES = 64 * MEGABYTE
BROKEN = (aiohttp.ClientError, HttpProcessingError, OSError)
_TRANSLATED = (*BROKEN, ValueError, LookupError, TypeError, AttributeError)


class OmniClient:
    """Messages name the model and never the address, since visitors read them too."""

    def __init__(
        self,
        preset: Preset,
        url: str,
        *,
        stall_s: float,
        key: str | None,
        launched: bool = False,
    ) -> None:
        """An engine that we `launched` holds our model, whatever its folder is called."""
        self._launched = launched
        self._preset = preset
        self._subject = f"The {preset.title} engine"
        # A model that cannot stream is silent until a whole segment is made.
        self._stall_s = stall_s if preset.streams else 3 * stall_s
        self._holds_our_model = False
        self._url = url.rstrip("/").removesuffix("/v1")
        self._key = key

    async def speak(self, request: SpeechRequest) -> AsyncGenerator[SpeechEvent]:
        assert isinstance(request, OmniRequest)
        # Encoding a clip, and the spelling that comes with it, are too slow for the event loop.
        body = await asyncio.to_thread(request.body) if request.has_clip else request.body()
        spoke, tokens = False, None
        with self._translated():
            if not self._holds_our_model:
                await self._check_model(self._stall_s)
            timing = Timing()
            async with (
                self._ask("/v1/audio/speech", self._stall_s, body) as reply,
                self._ending_with_the_engine(reply.content),
            ):
                if reply.content_type != "text/event-stream":
                    raise self._not_an_engine()
                while line := await reply.content.readline(max_line_length=_LONGEST_EVENT_BYTES):
                    if not line.startswith(b"data:"):
                        continue
                    data = json.loads(event := line.removeprefix(b"data:").decode())
                    if data["type"] == "speech.audio.delta" and data["audio"]:
                        spoke, pcm = True, base64.b64decode(data["audio"])
                        timing.note_audio()
                        yield Audio.from_pcm16(pcm, self._preset.rate_hz)
                    elif data["type"] == "speech.audio.done":
                        tokens = (data.get("usage") or {}).get("output_tokens", 0)
                    elif data["type"] == "speech.audio.error":
                        raise self._failed(_reason(event.strip()))
        if tokens is None:
            raise self._failed("its stream ended early")
        if not spoke:
            raise self._failed("it sent no audio")
        yield Finished(cut_off=tokens >= request.token_cap, timing=timing)

    async def status(self) -> EngineStatus:
        try:
            with self._translated():
                async with self._ask("/health", _STATUS_S) as reply:
                    await reply.read()
                await self._check_model(_STATUS_S)
                return EngineStatus("ready", "Ready", await self._voices())
        except EngineError as error:
            return EngineStatus.of("failed", error)

    async def close(self) -> None:
        if "_http" in vars(self):
            await self._http.close()

    @cached_property
    def _http(self) -> aiohttp.ClientSession:
        return open_session(self._url, self._key)

    @asynccontextmanager
    async def _ask(
        self, path: str, wait_s: float, body: dict[str, Any] | None = None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """A successful reply, which may stay silent for `wait_s` at a time."""
        timeout = aiohttp.ClientTimeout(connect=min(wait_s, _CONNECT_S), sock_read=wait_s)
        # aiohttp's own clock for a read does not run while the request cannot be written.
        async with asyncio.timeout(wait_s + _CONNECT_S):
            reply = await self._http.request(
                "POST" if body else "GET",
                self._url + path,
                json=body,
                timeout=timeout,
                allow_redirects=False,
            )
        async with reply:
            await self._raise_for_status(reply)
            yield reply

    @asynccontextmanager
    async def _ending_with_the_engine(self, stream: aiohttp.StreamReader) -> AsyncIterator[None]:
        """When a stage dies, the server leaves the requests that had not reached it waiting."""

        async def watch() -> None:
            while True:
                received = stream.total_bytes
                await asyncio.sleep(_SILENCE_S)
                if stream.total_bytes == received and await self._is_dead() and not stream.is_eof():
                    return stream.set_exception(self._failed(_STAGE_DIED))

        watching = asyncio.create_task(watch())
        try:
            yield
        finally:
            watching.cancel()

    async def _is_dead(self) -> bool:
        with suppress(*BROKEN):
            for _ in range(_DEAD_ANSWERS):
                # A balancer may choose its replica once for each connection.
                asking = self._http.get(
                    f"{self._url}/health", headers={"Connection": "close"}, allow_redirects=False
                )
                async with asking as reply:
                    if reply.status != HTTPStatus.SERVICE_UNAVAILABLE:
                        return False
            return True
        return False

    async def _voices(self) -> tuple[str, ...]:
        if not self._preset.voices:
            return ()
        async with self._ask("/v1/audio/voices", _STATUS_S) as reply:
            names = json.loads(await reply.read())["voices"]
        # The server lists `default` and then refuses it.
        return tuple(name for name in names if name != "default")

    async def _check_model(self, wait_s: float) -> None:
        async with self._ask("/v1/models", wait_s) as reply:
            card = json.loads(await reply.read())["data"][0]
        if card.get("owned_by") == "voicebooth":
            raise WrongModel(
                f"What is attached for {self._preset.title} is a Voicebooth, not an engine.",
                advice="To use its models, give `--server URL` in place of `--engine`.",
            )
        # `root` is what was loaded, and `id` what its owner chose to call it.
        named = _models_named(str(card.get("root"))) or _models_named(str(card["id"]))
        self._holds_our_model = self._launched or not named or self._preset in named
        if not self._holds_our_model:
            other = named[0]
            raise WrongModel(
                f"The engine attached for {self._preset.title} holds {other.title}.",
                advice=f"Attach it as {other.id}, or point {self._preset.id} at the right engine.",
            )

    async def _raise_for_status(self, reply: aiohttp.ClientResponse) -> None:
        if (status := reply.status) < 300:
            return
        reason = _reason(await reply.text("utf-8", "replace"))
        if status in (400, 422):
            raise EngineRefused(f"{self._subject} refused the request: {reason}")
        if status in (401, 403):
            raise EngineUnavailable(
                f"{self._subject} wants a key, or another one.", advice="Check it."
            )
        if status in (404, 405):
            raise self._not_an_engine()
        if status in (429, 502, 503, 504):
            raise EngineUnavailable(
                f"{self._subject} is not ready (HTTP {status}).",
                advice="Wait for it, or restart it.",
            )
        raise self._failed(reason)

    def _failed(self, reason: str) -> EngineFailed:
        reason = _STAGE_DIED if _SAYS_A_STAGE_DIED.search(reason) else reason
        return EngineFailed(
            f"{self._subject} failed while speaking: {reason.rstrip('.')}. Try again.",
            advice="If it happens again, look at the engine's log.",
        )

    def _not_an_engine(self) -> EngineUnavailable:
        return EngineUnavailable(
            f"What answers at the address of the {self._preset.title} engine is not a vLLM-Omni "
            "speech server.",
            advice="Check the URL.",
        )

    @contextmanager
    def _translated(self) -> Iterator[None]:
        """The one place where the network's errors become ours."""
        try:
            yield
        except _TRANSLATED as error:
            # Whatever answers next may be another server.
            self._holds_our_model = False
            if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
                raise EngineUnavailable(
                    f"{self._subject} is down: nothing answers at its address.",
                    advice="Start it, or check the URL.",
                ) from error
            if isinstance(error, TimeoutError):
                raise EngineStalled(
                    f"{self._subject} has stalled: it sent nothing for too long. Try again.",
                    advice="Restart it if that does not help.",
                ) from error
            if isinstance(error, BROKEN):
                raise self._failed("the connection broke") from error
            raise self._not_an_engine() from error


def open_session(url: str, key: str | None) -> aiohttp.ClientSession:
    """Not httpx, whose work for each request grows with the number of open streams."""
    is_secure = url.lower().startswith("https:")
    connector = aiohttp.TCPConnector(
        limit=0,
        keepalive_timeout=_KEEP_ALIVE_S,
        ssl=ssl.create_default_context(cafile=certifi.where()) if is_secure else True,
    )
    headers = {"Authorization": f"Bearer {key}"} if key else None
    return aiohttp.ClientSession(
        connector=connector, headers=headers, cookie_jar=aiohttp.DummyCookieJar()
    )


def _models_named(served: str) -> list[Preset]:
    """The models that a served name or path mentions. A fine-tune's may mention none."""

    def mentions(name: str) -> bool:
        letters = r"[\W_]*".join(letter for letter in name if letter.isalnum())
        # IndexTTS-2.5 is not IndexTTS-2.
        return bool(re.search(rf"{letters}(?![._-]?5(?![a-z\d]))(?!\d)", served, re.IGNORECASE))

    return [
        preset
        for preset in all_presets().values()
        if preset.launch and (mentions(preset.id) or mentions(preset.hub_id.partition("/")[2]))
    ]


def _reason(body: str) -> str:
    try:
        return str(json.loads(body)["error"]["message"])[:_LONGEST_REASON]
    except (ValueError, LookupError, TypeError):
        return body[:_LONGEST_REASON] or "it gave no reason"
