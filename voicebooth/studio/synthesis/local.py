"""Speaking through the studio of this process."""

import asyncio
import hashlib
import io
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from voicebooth.core.audio import Audio
from voicebooth.core.errors import Busy, EngineUnavailable, NotFound
from voicebooth.core.people import OWNER, Person
from voicebooth.models.request import SpeechRequest
from voicebooth.reading.pronunciations import Pronunciations
from voicebooth.studio.order import Order
from voicebooth.studio.retries import Retries
from voicebooth.studio.script.tags import Passage, passages
from voicebooth.studio.studio import Studio
from voicebooth.studio.synthesis.base import Care, ModelFacts, OnWait, Recording, Sound, Spoken
from voicebooth.studio.takes.export import cues_of, speaker_title
from voicebooth.studio.takes.job import Job
from voicebooth.studio.takes.take import Take
from voicebooth.studio.takes.timeline import Timeline
from voicebooth.studio.voices import longest_reference_s
from voicebooth.studio.voices.clip_store import Clip

_WAITS_FOR_AN_OUTSIDE_SERVER = 20


class Interrupted(EngineUnavailable):
    """The studio closed before the take's end."""

    code = "interrupted"


@dataclass(frozen=True)
class LocalSynthesizer:
    studio: Studio
    on_wait: OnWait = lambda _: None
    person: Person = OWNER
    # Asking for a checkpoint's walks through its folder.
    _identities: dict[str, str] = field(default_factory=dict, init=False)

    async def model(self, name: str) -> ModelFacts:
        return model_facts(self.studio, self.studio.pool.resolve(name, self.person))

    async def stamp(self, order: Order) -> str:
        studio, person = self.studio, self.person
        studio.check_length(order.text, person)
        if (model := studio.pool.resolve(order.model, person)) not in self._identities:
            self._identities[model] = await asyncio.to_thread(studio.pool.identity, model)
        named = [order.settings.get(name) for name in ("voice", *SpeechRequest.clip_fields)]
        tagged = passages(order.text)
        named += [passage.voice for passage in tagged]
        clips = [studio.voices.store.find(person, str(name)) for name in named if name]
        behind = (
            self._identities[model],
            [(clip.id, clip.transcript) for clip in clips if clip],
            Pronunciations(studio.pronunciations.of(person)).apply(order.text)[1],
            *_implied(studio.catalogue.model(model).kind, order, tagged),
        )
        return hashlib.sha256(ascii(behind).encode()).hexdigest()

    async def check(self, order: Order) -> None:
        self.studio.check(self.person, order)
        # A long list of lines would otherwise hold up everything else in this process.
        await asyncio.sleep(0)

    async def add_recording(
        self, data: bytes, *, model: str, field: str, label: str, transcript: str
    ) -> Recording:
        kind = self.studio.catalogue.model(self.studio.pool.resolve(model, self.person)).kind
        clip = await self.studio.add_reference(
            self.person,
            io.BytesIO(data),
            kind,
            field,
            label=label,
            transcript=transcript,
            keep=False,
        )
        return recording_of(clip, transcript)

    async def remove_recording(self, clip_id: str) -> None:
        self.studio.voices.remove(self.person, clip_id)

    async def voice_clip(self, name: str) -> bytes:
        store = self.studio.voices.store
        clip = store.get(self.person, name)
        return await asyncio.to_thread(lambda: store.audio(clip, longest_reference_s()).wav())

    @asynccontextmanager
    async def speak(self, order: Order, care: Care) -> AsyncIterator[Sound]:
        if care.proofread:
            self.studio.require_transcriber()
        job = await self._made(order)
        take = job.take

        def blocks() -> Iterator[Audio]:
            # In 16 bits, as a server sends them, so that a file is the same wherever it is made.
            for block in Timeline(take, self.studio.takes).audio():
                yield Audio.from_pcm16(block.pcm16(), block.rate_hz)

        try:
            with self.studio.allowance.holding(job):
                yield Sound(_facts(take, await self._mend(take, care)), blocks)
        finally:
            await self._discard(take)

    async def _made(self, order: Order) -> Job:
        is_outside = self.studio.pool.preset(
            self.studio.pool.resolve(order.model, self.person)
        ).outside
        waits = 0
        while True:
            try:
                return await self._followed(self.studio.start(self.person, order, keep=False))
            except Busy as busy:
                if not self.person.is_owner:
                    # A visitor's limits must reach their client, which does the waiting.
                    raise
                # Each try may be paid for, and its limit may last for a day.
                if is_outside and (waits := waits + 1) > _WAITS_FOR_AN_OUTSIDE_SERVER:
                    raise EngineUnavailable(
                        f"{order.model} refused one line {waits} times, as past its limit."
                    ) from busy
                self.on_wait(busy.message)
                await asyncio.sleep(busy.retry_after_s or 1)

    async def _followed(self, job: Job) -> Job:
        try:
            async for waiting in job.waits():
                self.on_wait(waiting.message)
            if (await job.wait()).status != "finished":
                raise Interrupted("Speaking was interrupted. Carry on when ready.")
        except BaseException:
            await self._discard(job.take)
            raise
        return job

    async def _mend(self, take: Take, care: Care) -> str | None:
        """Gives the reason, if its words could not all be checked."""
        if not care.mend:
            return None
        retries = Retries(self.studio, self.person, take.id, care.proofread)
        for part in take.parts:
            async for _ in retries.mend(part):
                pass
        if retries.whisper_problem:
            return f"Its words were not all checked. {retries.whisper_problem}"
        return None

    async def _discard(self, take: Take) -> None:
        with suppress(NotFound):
            await self.studio.delete(self.person, take.id)


def model_facts(studio: Studio, name: str) -> ModelFacts:
    model = studio.catalogue.model(studio.pool.resolve(name))
    return ModelFacts(
        name=model.name,
        title=model.title,
        places=studio.pool.parallel(name),
        settings=model.settings,
        clones=model.clones,
        draws_seed=model.kind.draws_seed(),
    )


def recording_of(clip: Clip, given_transcript: str) -> Recording:
    notes = list(clip.notes)
    if clip.cut:
        end_s = clip.start_s + clip.duration_s
        notes.insert(0, f"Using {clip.start_s:.1f} to {end_s:.1f} s of {clip.label}.")
    if clip.transcript not in ("", given_transcript.strip()):
        notes.append(f"Whisper heard: {clip.transcript}")
    return Recording(clip_id=clip.id, notes=notes)


def _implied(kind: type[SpeechRequest], order: Order, tagged: list[Passage]) -> Iterator[object]:
    for passage in tagged:
        fields = order.settings | {"text": passage.text}
        if passage.emotion and kind.switches_emotion():
            fields = kind.with_emotion(fields, passage.emotion)
        yield from kind.implied(fields).items()


def _facts(take: Take, unchecked: str | None) -> Spoken:
    heard = [part.heard for part in take.parts if part.heard]
    timings = [version.timing for version in heard if version.timing]
    speech_s = sum(version.samples for version in heard) / take.rate_hz
    return Spoken(
        model=take.engine,
        title=speaker_title(take),
        licence=take.licence,
        rate_hz=take.rate_hz,
        seed=take.seed if take.heard_seed is None else take.heard_seed,
        duration_s=round(take.duration_s, 3),
        first_audio_ms=round(1000 * timings[0].first_audio_s, 1) if timings else None,
        real_time_factor=round(sum(t.working_s for t in timings) / speech_s, 4)
        if timings
        else None,
        retries=sum(len(part.versions) - 1 for part in take.parts),
        findings=[finding for part in take.parts for finding in part.findings],
        warnings=take.warnings,
        unchecked=unchecked,
        cues=cues_of(take),
    )
