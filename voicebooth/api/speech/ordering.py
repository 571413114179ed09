"""From a request of the API to an order for the studio."""

import asyncio
import binascii
import hashlib
import io
from contextlib import AsyncExitStack
from dataclasses import dataclass

from voicebooth.api.access import require_consent
from voicebooth.api.speech.aliases import DEFAULT_VOICE, OPENAI_VOICES, Aliases
from voicebooth.api.speech.body import SpeechBody
from voicebooth.api.speech.leniency import Leniency
from voicebooth.core.errors import InvalidInput
from voicebooth.core.people import Person
from voicebooth.models import request_type
from voicebooth.models.request import SpeechRequest
from voicebooth.studio.order import Order, pop_transcript
from voicebooth.studio.studio import Studio
from voicebooth.studio.voices import LONGEST_NAME
from voicebooth.studio.voices.clip_store import Clip

_CLIPS_REMEMBERED = 256


@dataclass(frozen=True)
class _Use:
    """All that decides which clip a recording becomes."""

    kind: type[SpeechRequest]
    field: str
    transcript: str


class Ordering:
    def __init__(self, studio: Studio) -> None:
        self.aliases = Aliases(studio)
        self._studio = studio
        # Clients send the same recording with every sentence. It is prepared once.
        self._prepared: dict[tuple[str, _Use, bytes], asyncio.Task[Clip]] = {}

    async def order(
        self,
        person: Person,
        body: SpeechBody,
        leniency: Leniency | None = None,
        until: AsyncExitStack | None = None,
    ) -> Order:
        """With `until`, the recordings do not enter the library, and go when that closes."""
        self._studio.check_length(body.input, person)
        model = self.aliases.model(body.model, person)
        kind = request_type(self._studio.pool.preset(model).id)
        settings = body.settings()
        if settings.get("speed") == 1:
            del settings["speed"]
        voice, seed = settings.pop("voice", None), body.seed
        # What an outside server can do is not known here, so it gets everything.
        if leniency and not kind.preset().outside:
            settings, seed = leniency.fit(settings), leniency.seed(seed)
            if voice and not (self.aliases.is_alias(voice) and "ref_audio" in settings):
                voice = self._usable_voice(person, kind, voice, leniency)
        if "ref_audio" not in settings:
            voice = self.aliases.voice(person, kind, voice)
        elif voice and self.aliases.is_alias(voice):
            # OpenAI's clients insist on naming a voice, even beside a clip.
            voice = None
        if voice:
            settings["voice"] = voice
        for field in kind.clip_fields:
            if field not in settings or not kind.accepts(field):
                continue
            if field != "ref_audio" and _may_be_a_name(settings[field]):
                # A saved voice. No other field can name one as the source of an emotion.
                continue
            self._studio.allowance.admit_recording(person)
            encoded = _base64_in(settings[field], field)
            require_consent(person, body.consent)
            use = _Use(kind, field, pop_transcript(settings, kind, field))
            with self._studio.usage.counting_refusals(person, model):
                settings[field] = (await self._clip(person, encoded, use, until)).id
        return Order(model=model, text=body.input, settings=settings, seed=seed)

    def _usable_voice(
        self, person: Person, kind: type[SpeechRequest], voice: str, leniency: Leniency
    ) -> str:
        # Not `default`, under which a model may invent a voice for each sentence.
        fallback = OPENAI_VOICES[0]
        if self.aliases.falls_short(person, kind, voice):
            leniency.concede_alias(voice)
            return voice if voice.strip().lower() in (*OPENAI_VOICES, DEFAULT_VOICE) else fallback
        return voice if self.aliases.is_alias(voice) or leniency.allows(voice) else fallback

    async def _clip(
        self, person: Person, encoded: bytes, use: _Use, until: AsyncExitStack | None
    ) -> Clip:
        if until is None:
            task = self._remembered(person, encoded, use)
        else:
            task = asyncio.create_task(self._prepare(person, encoded, use, keep=False))
            until.push_async_callback(self._release, task)
        try:
            return await asyncio.shield(task)
        except InvalidInput as error:
            if error.param == "ref_text":
                raise
            raise InvalidInput(f"`{use.field}`: {error.message}", param=use.field) from error

    async def _release(self, task: asyncio.Task[Clip]) -> None:
        (clip,) = await asyncio.gather(task, return_exceptions=True)
        if isinstance(clip, Clip):
            await asyncio.to_thread(self._studio.voices.store.delete, clip)

    def _remembered(self, person: Person, encoded: bytes, use: _Use) -> asyncio.Task[Clip]:
        key = (person.id, use, hashlib.sha256(encoded).digest())
        task = self._prepared.pop(key, None)
        if not task or (task.done() and not self._is_kept(person, task)):
            task = asyncio.create_task(self._prepare(person, encoded, use))
        self._prepared[key] = task
        if len(self._prepared) > _CLIPS_REMEMBERED:
            del self._prepared[next(iter(self._prepared))]
        return task

    def _is_kept(self, person: Person, task: asyncio.Task[Clip]) -> bool:
        if task.cancelled() or task.exception():
            return False
        return bool(self._studio.voices.store.find(person, task.result().id))

    async def _prepare(self, person: Person, encoded: bytes, use: _Use, keep: bool = True) -> Clip:
        try:
            recording = io.BytesIO(await asyncio.to_thread(binascii.a2b_base64, encoded))
        except binascii.Error:
            raise InvalidInput("This is not valid base64. It may have been cut short.") from None
        return await self._studio.add_reference(
            person,
            recording,
            use.kind,
            use.field,
            label="Sent to the API",
            transcript=use.transcript,
            keep=keep,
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
