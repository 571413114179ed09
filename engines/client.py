"""The client for one vLLM-Omni server, or for a balancer in front of several."""

import base64
import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager

import httpx
from httpx_sse import EventSource

from core.audio import Audio
from core.errors import (
    EngineError,
    EngineFailed,
    EngineRefused,
    EngineStalled,
    EngineUnavailable,
    WrongModel,
)
from engines.base import EngineStatus, Finished, SpeechEvent
from engines.request import OmniRequest, SpeechRequest
from presets import all_presets
from presets.schema import Preset

_CONNECT_S = 5
_STATUS_S = 3
_LONGEST_REASON = 400


class OmniClient:
    """Messages name the model and never the address, since visitors read them too."""

    def __init__(
        self, preset: Preset, url: str, *, stall_s: float = 60, key: str | None = None
    ) -> None:
        self._preset = preset
        self._subject = f"The {preset.title} engine"
        # A model that cannot stream is silent until a whole segment is made.
        self._stall_s = stall_s if preset.streams else 3 * stall_s
        self._holds_our_model = False
        self._http = httpx.AsyncClient(
            base_url=url.rstrip("/").removesuffix("/v1"),
            headers={"Authorization": f"Bearer {key}"} if key else None,
            timeout=httpx.Timeout(self._stall_s, connect=_CONNECT_S),
            limits=httpx.Limits(max_connections=None, keepalive_expiry=3),
            trust_env=False,
        )

    async def speak(self, request: SpeechRequest) -> AsyncGenerator[SpeechEvent]:
        assert isinstance(request, OmniRequest)
        with self._translated():
            if not self._holds_our_model:
                await self._check_model()
            async with self._http.stream("POST", "/v1/audio/speech", json=request.body()) as reply:
                await self._raise_for_status(reply)
                finished = None
                async for event in EventSource(reply).aiter_sse():
                    data = event.json()
                    if data["type"] == "speech.audio.delta":
                        yield Audio.from_pcm16(
                            base64.b64decode(data["audio"]), self._preset.rate_hz
                        )
                    elif data["type"] == "speech.audio.done":
                        tokens = (data.get("usage") or {}).get("output_tokens", 0)
                        finished = Finished(cut_off=tokens >= request.token_cap)
                    elif data["type"] == "speech.audio.error":
                        raise self._failed(_reason(event.data))
            if finished is None:
                raise self._failed("its stream ended early")
        yield finished

    async def status(self) -> EngineStatus:
        try:
            with self._translated():
                await self._raise_for_status(await self._http.get("/health", timeout=_STATUS_S))
                await self._check_model()
                return EngineStatus("ready", "Ready", await self._voices())
        except EngineError as error:
            return EngineStatus("failed", error.message)

    async def close(self) -> None:
        await self._http.aclose()

    async def _voices(self) -> tuple[str, ...]:
        if not self._preset.voices:
            return ()
        reply = await self._http.get("/v1/audio/voices", timeout=_STATUS_S)
        await self._raise_for_status(reply)
        # The server lists `default` and then refuses it.
        return tuple(name for name in reply.json()["voices"] if name != "default")

    async def _check_model(self) -> None:
        reply = await self._http.get("/v1/models", timeout=_STATUS_S)
        await self._raise_for_status(reply)
        served = str(reply.json()["data"][0]["id"])
        other = _recognise(served)
        if other and other.id != self._preset.id:
            raise WrongModel(
                f"The engine attached for {self._preset.title} holds {other.title}. Attach it as "
                f"{other.id}, or point {self._preset.id} at the right engine."
            )
        self._holds_our_model = True

    async def _raise_for_status(self, reply: httpx.Response) -> None:
        if reply.is_success:
            return
        status, reason = reply.status_code, _reason((await reply.aread()).decode(errors="replace"))
        if status in (400, 422):
            raise EngineRefused(f"{self._subject} refused the request: {reason}")
        if status in (401, 403):
            raise EngineUnavailable(f"{self._subject} wants a key, or another one. Check it.")
        if status in (404, 405):
            raise self._not_an_engine()
        if status in (429, 502, 503, 504):
            raise EngineUnavailable(
                f"{self._subject} is not ready (HTTP {status}). Wait for it, or restart it."
            )
        raise self._failed(reason)

    def _failed(self, reason: str) -> EngineFailed:
        return EngineFailed(
            f"{self._subject} failed while speaking: {reason.rstrip('.')}. Try again, "
            "and look at the engine's log if it happens again."
        )

    def _not_an_engine(self) -> EngineUnavailable:
        return EngineUnavailable(
            f"What answers at the address of the {self._preset.title} engine is not a vLLM-Omni "
            "speech server. Check the URL."
        )

    @contextmanager
    def _translated(self) -> Iterator[None]:
        """The one place where the network's errors become ours."""
        try:
            yield
        except (httpx.HTTPError, ValueError, LookupError, TypeError) as error:
            # Whatever answers next may be another server.
            self._holds_our_model = False
            if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
                raise EngineUnavailable(
                    f"{self._subject} is down: nothing answers at its address. "
                    "Start it, or check the URL."
                ) from error
            if isinstance(error, httpx.TimeoutException):
                raise EngineStalled(
                    f"{self._subject} has stalled: it sent nothing for too long. "
                    "Try again, and restart it if that does not help."
                ) from error
            if isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError):
                raise self._failed("the connection broke") from error
            raise self._not_an_engine() from error


def _recognise(served: str) -> Preset | None:
    """The model that a served name points to. A fine-tune's name may point to none."""

    def plain(name: str) -> str:
        return "".join(letter for letter in name.lower() if letter.isalnum())

    named = [
        (len(name), preset)
        for preset in all_presets().values()
        for name in (plain(preset.hub_id.partition("/")[2]), plain(preset.id))
        if preset.launch and name in plain(served)
    ]
    return max(named, key=lambda match: match[0])[1] if named else None


def _reason(body: str) -> str:
    try:
        return str(json.loads(body)["error"]["message"])[:_LONGEST_REASON]
    except (ValueError, LookupError, TypeError):
        return body[:_LONGEST_REASON] or "it gave no reason"
