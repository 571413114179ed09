"""Speaking through the studio of this process."""

import asyncio
import hashlib
import io
import json
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any, BinaryIO

from voicebooth.core.audio import Audio
from voicebooth.core.errors import Busy, EngineUnavailable, InvalidInput, NotFound
from voicebooth.core.people import OWNER, Person
from voicebooth.models.outside import OutsideRequest
from voicebooth.models.request import OmniRequest, SpeechRequest
from voicebooth.runtime.base import Waiting
from voicebooth.studio.checks import Doubt
from voicebooth.studio.directing import update
from voicebooth.studio.order import Order
from voicebooth.studio.retries import Retries
from voicebooth.studio.studio import Studio
from voicebooth.studio.synthesis.base import (
    CheckOptions,
    ModelFacts,
    OnProgress,
    OnWait,
    Origin,
    Recording,
    Sound,
    Spoken,
    retry_while_busy,
)
from voicebooth.studio.takes.cast import Cast
from voicebooth.studio.takes.export import cues_of, require_undamaged, speaker_title
from voicebooth.studio.takes.job import Job
from voicebooth.studio.takes.take import Part, Take
from voicebooth.studio.takes.timeline import Entered, Timeline
from voicebooth.studio.voices import longest_reference_s
from voicebooth.studio.voices.clip_store import Clip
from voicebooth.studio.watermark.policy import Marking

_WAITS_FOR_AN_OUTSIDE_SERVER = 20


class Interrupted(EngineUnavailable):
    """The studio closed before the take's end."""

    code = "interrupted"


@dataclass(frozen=True)
class LocalSynthesizer:
    """With `keep`, takes and recordings stay in the library, and `on_progress` counts segments.

    `on_note` is told at once of each warning and each retry.
    """

    studio: Studio
    on_wait: OnWait = lambda _: None
    person: Person = OWNER
    keep: bool = False
    on_progress: OnProgress = lambda *_: None
    on_note: Callable[[str], None] = lambda _: None
    # Asking for a checkpoint's walks through its folder.
    _identities: dict[str, object] = field(default_factory=dict, init=False)

    async def model(self, name: str) -> ModelFacts:
        entry = self.studio.pool.entry(self.studio.pool.resolve(name, self.person))
        is_stock = entry.is_stock or entry.preset.outside
        # A visitor learns no path and no address.
        weights = "the server's owner"
        if self.person.is_owner:
            weights = await asyncio.to_thread(lambda: entry.provenance)
        checkpoint = None if is_stock else entry.name
        origin = Origin(model=entry.preset.title, checkpoint=checkpoint, weights=weights)
        return model_facts(self.studio, entry.name).model_copy(update={"origin": origin})

    async def stamp(self, order: Order) -> str:
        self.studio.check_length(order.text, self.person)
        if (model := self.studio.pool.resolve(order.model, self.person)) not in self._identities:
            self._identities[model] = await self._identity(model)
        return await asyncio.to_thread(self._digest, model, order)

    async def _identity(self, model: str) -> object:
        entry = self.studio.pool.entry(model)
        known: list[object] = [await asyncio.to_thread(self.studio.pool.identity, model)]
        if entry.needs_gpu:
            launch = entry.launch
            known += [launch.deploy_config, launch.environment, [s.always for s in launch.stages]]
        elif entry.preset.outside and not entry.served:
            # The server's own list decides which model it is asked for, and its status names that.
            status = await self.studio.pool.status(model, self.person)
            if status.state != "ready":
                raise EngineUnavailable(status.message)
            known.append(status.message)
        return known

    def _digest(self, model: str, order: Order) -> str:
        studio, person = self.studio, self.person
        kind, listed = studio.catalogue.model(model).kind, studio.pronunciations.of(person)
        seed = (order.seed or 0) if kind.draws_seed() else order.seed
        cast = Cast(
            kind, order.settings, person, studio.voices.store, studio.settings, listed, None
        )
        digest = hashlib.sha256(json.dumps(self._identities[model], sort_keys=True).encode())
        for segment in cast.read(order.text, seed).segments():
            pauses = segment.pause_before_ms, segment.pause_after_ms
            sent = _as_sent(cast.request(segment, seed))
            digest.update(json.dumps([pauses, sent], sort_keys=True, default=str).encode())
        if any(map(Marking(studio.settings, person, order.unmarked).covers, cast.probes)):
            digest.update(b"marked")
        return digest.hexdigest()

    async def check(self, order: Order) -> None:
        self.studio.check(self.person, order)
        # A long list of lines would otherwise hold up everything else in this process.
        await asyncio.sleep(0)

    async def add_recording(
        self, data: bytes, *, model: str, field: str, label: str, transcript: str
    ) -> Recording:
        return await self.add_file(io.BytesIO(data), model, field, label, transcript)

    async def add_file(
        self, file: BinaryIO, model: str, field: str, label: str, transcript: str
    ) -> Recording:
        studio, person = self.studio, self.person
        about: dict[str, Any] = {"label": label, "transcript": transcript, "keep": self.keep}
        if model:
            kind = studio.catalogue.model(studio.pool.resolve(model, person)).kind
            if not (field in kind.clip_fields and kind.accepts(field)):
                raise InvalidInput(f"{kind.preset().title} takes no such recording.", param="field")
            clip = await studio.add_reference(person, file, kind, field, **about)
        else:
            clip = await studio.add_recording(
                person, file, longest_s=None, transcribe=True, **about
            )
        recording = _recording_of(clip, transcript)
        for note in recording.notes:
            self.on_note(note)
        return recording

    async def remove_recording(self, clip_id: str) -> None:
        if not self.keep:
            self.studio.voices.remove(self.person, clip_id)

    async def voice_clip(self, name: str) -> bytes:
        store = self.studio.voices.store
        clip = store.get(self.person, name)
        return await asyncio.to_thread(lambda: store.audio(clip, longest_reference_s()).wav())

    @asynccontextmanager
    async def speak(self, order: Order, checks: CheckOptions) -> AsyncIterator[Sound]:
        if checks.proofread and not self.studio.transcriber.available:
            raise self.studio.transcriber.absence
        job = await self._made(order)
        try:
            with self.studio.allowance.holding(job):
                yield await self._mended(job.take, job.take.parts if checks.mend else [], checks)
        finally:
            await self._discard(job.take)

    async def resume(self, take_id: str, text: str | None = None) -> Sound:
        """Finish a take of the library's, or have it follow `text`. It keeps what still holds."""
        if text is None:
            take = await self.studio.take_to_hear(self.person, take_id)
            job = self.studio.resume(self.person, take)
        else:
            job = await update(self.studio, self.person, take_id, text)
        missing = [part for part in job.take.parts if not part.is_made]
        if text is not None:
            self.on_note(f"Making {len(missing)} of {len(job.take.parts)} segments.")
        await self._followed(job)
        return await self._mended(job.take, missing, CheckOptions())

    async def _made(self, order: Order) -> Job:
        pool, refusals = self.studio.pool, count(1)
        is_outside = pool.preset(pool.resolve(order.model, self.person)).outside

        async def attempt() -> Job:
            try:
                return await self._followed(self.studio.start(self.person, order, keep=self.keep))
            except Busy as busy:
                # Each try may be paid for, and its limit may last for a day.
                if is_outside and (times := next(refusals)) > _WAITS_FOR_AN_OUTSIDE_SERVER:
                    raise EngineUnavailable(
                        f"{order.model} refused one line {times} times, as past its limit."
                    ) from busy
                raise

        # A visitor's limits must reach their client, which does the waiting. A take that is kept
        # is resumed, and not begun afresh.
        if self.keep or not self.person.is_owner:
            return await attempt()
        return await retry_while_busy(attempt, self.on_wait)

    async def _followed(self, job: Job) -> Job:
        for warning in job.take.warnings:
            self.on_note(warning)
        try:
            async with aclosing(job.follow() if self.keep else job.waits()) as events:
                async for event in events:
                    if isinstance(event, Waiting):
                        self.on_wait(event.message)
                    elif isinstance(event, Entered) and job.is_planned:
                        self.on_progress("Segments", event.part.position, len(job.take.parts))
            if (await job.wait()).status != "finished":
                raise Interrupted("Speaking was interrupted. Carry on when ready.")
        except BaseException:
            await self._discard(job.take)
            raise
        return job

    async def _mended(self, take: Take, parts: list[Part], checks: CheckOptions) -> Sound:
        retries = Retries(self.studio, self.person, take.id, checks.proofread, self.on_note)
        for part in parts:
            await retries.mend(part)
        sound = sound_of(self.studio, self.studio.take(self.person, take.id), retries.doubts)
        if retries.whisper_problem:
            sound.facts.unchecked = f"Its words were not all checked. {retries.whisper_problem}"
        return sound

    async def _discard(self, take: Take) -> None:
        if not self.keep:
            with suppress(NotFound):
                await self.studio.delete(self.person, take.id)


def sound_of(studio: Studio, take: Take, doubts: Sequence[Doubt] = ()) -> Sound:
    def blocks() -> Iterator[Audio]:
        # In 16 bits, as a server sends them, so that a file is the same wherever it is made.
        for block in Timeline(take, studio.takes).audio():
            yield Audio.from_pcm16(block.pcm16(), block.rate_hz)

    require_undamaged(take)
    return Sound(_facts(take, doubts), blocks)


def model_facts(studio: Studio, name: str) -> ModelFacts:
    model = studio.catalogue.model(studio.pool.resolve(name))
    return ModelFacts(
        name=model.name,
        title=model.title,
        places=studio.pool.parallel(name),
        settings=model.settings,
        clones=model.clones,
        draws_seed=model.kind.draws_seed(),
        switches_emotion=model.kind.switches_emotion(),
        is_outside=studio.pool.preset(name).outside,
        is_remote=bool(studio.pool.entry(name).url),
    )


def _recording_of(clip: Clip, given_transcript: str) -> Recording:
    notes = list(clip.notes)
    if clip.cut:
        end_s = clip.start_s + clip.duration_s
        notes.insert(0, f"Using {clip.start_s:.1f} to {end_s:.1f} s of {clip.label}.")
    if clip.transcript not in ("", given_transcript.strip()):
        notes.append(f"Whisper heard: {clip.transcript}")
    return Recording(clip_id=clip.id, notes=notes)


def _as_sent(request: SpeechRequest) -> dict[str, Any]:
    if isinstance(request, OmniRequest):
        return request.body()
    if isinstance(request, OutsideRequest):
        return request.body("")
    return request.model_dump() | {"text": request.sent.text}


def _facts(take: Take, doubts: Sequence[Doubt]) -> Spoken:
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
        if timings and speech_s
        else None,
        retries=sum(len(part.versions) - 1 for part in take.parts),
        findings=[finding for part in take.parts for finding in part.findings],
        warnings=take.warnings,
        doubts=[*doubts],
        cues=cues_of(take),
    )
