"""Speaking through a Voicebooth that runs elsewhere. Its side is api/routes/remote.py."""

import base64
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

import httpx
from httpx_sse import EventSource

from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput, NotFound, VoiceboothError, writing_to_disk
from voicebooth.studio.order import Order
from voicebooth.studio.synthesis.base import CheckOptions, ModelFacts, Recording, Sound, Spoken
from voicebooth.studio.synthesis.connection import Connection, Lost, error_from
from voicebooth.studio.voices.clip_store import name_key

_BLOCK_BYTES = 65_536


@dataclass(frozen=True)
class RemoteSynthesizer:
    """With `consent`, a visitor confirms that they may use the voices that they send."""

    server: Connection
    consent: bool

    async def model(self, name: str) -> ModelFacts:
        reply = await self.server.ask("GET", "api/remote/model", params={"name": name})
        return ModelFacts.model_validate_json(reply.content)

    async def stamp(self, order: Order) -> str:
        reply = await self.server.ask("POST", "api/remote/stamp", json=order.model_dump())
        return str(reply.json())

    async def check(self, order: Order) -> None:
        await self.server.ask("POST", "api/remote/check", json=order.model_dump())

    async def add_recording(
        self, data: bytes, *, model: str, field: str, label: str, transcript: str
    ) -> Recording:
        about = {"model": model, "field": field, "label": label, "transcript": transcript}
        try:
            reply = await self.server.ask(
                "POST", "api/remote/clips", params=about | {"consent": self.consent}, content=data
            )
        except InvalidInput as error:
            if error.param != "consent":
                raise
            raise InvalidInput(
                "As a visitor, add --consent to confirm that each voice is yours, or that you have "
                "the speaker's permission."
            ) from error
        return Recording.model_validate_json(reply.content)

    async def remove_recording(self, clip_id: str) -> None:
        """A server that has gone is not waited for. It clears away what is left within a day."""

        async def remove() -> None:
            with suppress(httpx.TransportError, Lost):
                await self.server.checked(await self.server.http.delete(f"api/voices/{clip_id}"))

        with suppress(VoiceboothError):
            await self.server.retrying(remove)

    async def voices(self) -> list[dict[str, Any]]:
        return list((await self.server.ask("GET", "api/voices")).json())

    async def voice_id(self, name: str) -> str:
        for voice in sorted(await self.voices(), key=lambda voice: not voice["mine"]):
            if name_key(name) in (voice["id"], name_key(voice["name"])):
                return str(voice["id"])
        raise NotFound(f"The server has no voice called {name[:80]!r}.")

    async def voice_clip(self, name: str) -> bytes:
        path = f"api/clips/{await self.voice_id(name)}/audio"
        return (await self.server.ask("GET", path)).content

    @asynccontextmanager
    async def speak(self, order: Order, checks: CheckOptions) -> AsyncIterator[Sound]:
        body = {"order": order.model_dump(), "checks": checks.model_dump()}
        with tempfile.TemporaryFile() as file:
            facts = await self.server.retrying(partial(self._fetch, body, file))
            yield Sound(facts, partial(_blocks, file, facts.rate_hz))

    async def _fetch(self, body: dict[str, Any], file: IO[bytes]) -> Spoken:
        file.seek(0)
        file.truncate()
        async with self.server.http.stream("POST", "api/remote/speech", json=body) as reply:
            async for event in EventSource(await self.server.checked(reply)).aiter_sse():
                match event.json():
                    case {"type": "waiting", "message": message}:
                        self.server.on_wait(message)
                    case {"type": "audio", "pcm": pcm}:
                        with writing_to_disk():
                            file.write(base64.b64decode(pcm))
                    case {"type": "done", "facts": facts}:
                        return Spoken.model_validate(facts)
                    case {"type": "error", "error": error, "retry_after_s": wait_s}:
                        raise error_from(error, wait_s)
        raise Lost


def _blocks(file: IO[bytes], rate_hz: int) -> Iterator[Audio]:
    file.seek(0)
    while pcm := file.read(_BLOCK_BYTES):
        yield Audio.from_pcm16(pcm, rate_hz)
