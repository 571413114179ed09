"""From a request of the API to an order for the studio."""

import asyncio
import binascii
import hashlib
import io
from typing import Any

from api.access import require_consent
from api.speech.aliases import Aliases
from api.speech.body import SpeechBody
from core.errors import InvalidInput
from core.people import Person
from engines.models import REQUEST_TYPES
from engines.request import SpeechRequest
from studio.order import Order
from studio.studio import Studio
from studio.voices import LONGEST_NAME
from studio.voices.clip_store import Clip

_CLIPS_REMEMBERED = 256


class Ordering:
    def __init__(self, studio: Studio) -> None:
        self.aliases = Aliases(studio)
        self._studio = studio
        # Clients send the same recording with every sentence. It is prepared once.
        self._prepared: dict[tuple[str, float, bytes], asyncio.Task[Clip]] = {}

    async def order(self, person: Person, body: SpeechBody) -> Order:
        self._studio.check_length(body.input, person)
        model = self.aliases.model(body.model)
        kind = REQUEST_TYPES[self._studio.pool.preset(model).id]
        settings = body.settings()
        if settings.get("speed") == 1:
            del settings["speed"]
        voice = settings.pop("voice", None)
        if "ref_audio" not in settings:
            voice = self.aliases.voice(person, kind, voice)
        elif voice and self.aliases.is_alias(voice):
            # OpenAI's clients insist on naming a voice, even beside a clip.
            voice = None
        if voice:
            settings["voice"] = voice
        for field in kind.clip_fields:
            if field in settings and kind.accepts(field):
                settings |= await self._stored(person, kind, field, settings, body.consent)
        return Order(model=model, text=body.input, settings=settings, seed=body.seed)

    async def _stored(
        self,
        person: Person,
        kind: type[SpeechRequest],
        field: str,
        settings: dict[str, Any],
        consent: bool,
    ) -> dict[str, Any]:
        """The settings that stand for the recording in `field`."""
        given = settings[field]
        if field != "ref_audio" and _may_be_a_name(given):
            # A saved voice. No other field can name one as the source of an emotion.
            return {}
        encoded = _base64_in(given, field)
        require_consent(person, consent)
        limits = kind.preset().reference
        assert limits
        try:
            clip = await self._clip(person, encoded, limits.longest_s)
        except InvalidInput as error:
            raise InvalidInput(f"`{field}`: {error.message}", param=field) from error
        if field != "ref_audio" or not kind.accepts("ref_text"):
            return {field: clip.id}
        if "ref_text" in settings and not clip.cut:
            return {field: clip.id}
        if self._studio.transcriber.available:
            clip = await self._studio.voices.transcribe(person, clip.id)
        elif clip.cut:
            raise InvalidInput(
                f"This recording is longer than the {limits.longest_s:g} s that "
                f"{kind.preset().title} uses, and a transcript of all of it would not match a "
                "part. Send a shorter `ref_audio`, with its words in `ref_text`.",
                param=field,
            )
        return {field: clip.id, "ref_text": clip.transcript}

    async def _clip(self, person: Person, encoded: bytes, longest_s: float) -> Clip:
        key = (person.id, longest_s, hashlib.sha256(encoded).digest())
        task = self._prepared.pop(key, None)
        if not task or (task.done() and not self._is_kept(person, task)):
            task = asyncio.create_task(self._prepare(person, encoded, longest_s))
        self._prepared[key] = task
        if len(self._prepared) > _CLIPS_REMEMBERED:
            del self._prepared[next(iter(self._prepared))]
        return await asyncio.shield(task)

    def _is_kept(self, person: Person, task: asyncio.Task[Clip]) -> bool:
        if task.cancelled() or task.exception():
            return False
        return bool(self._studio.voices.store.find(person, task.result().id))

    async def _prepare(self, person: Person, encoded: bytes, longest_s: float) -> Clip:
        try:
            recording = io.BytesIO(await asyncio.to_thread(binascii.a2b_base64, encoded))
        except binascii.Error:
            raise InvalidInput("This is not valid base64. It may have been cut short.") from None
        return await self._studio.add_recording(
            person, recording, label="Sent to the API", longest_s=longest_s
        )


def _may_be_a_name(given: object) -> bool:
    return isinstance(given, str) and len(given) <= LONGEST_NAME and not {"/", "\\"} & set(given)


def _base64_in(url: object, field: str) -> bytes:
    head, _, encoded = (url if isinstance(url, str) else "").strip().partition("base64,")
    if not head.lower().startswith("data:"):
        raise InvalidInput(
            f"`{field}` takes the recording itself, as `data:audio/wav;base64,...`. Voicebooth "
            "opens no path or URL. To use a saved voice, name it in `voice`.",
            param=field,
        )
    return encoded.encode()
