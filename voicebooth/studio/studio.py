"""The one path that the page, the API and the command line take from text to a stored take."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any, BinaryIO

from voicebooth.core.errors import (
    Conflict,
    Damaged,
    InvalidInput,
    NotFound,
    StorageFull,
    TooLarge,
    VoiceboothError,
)
from voicebooth.core.people import Person
from voicebooth.core.settings import Settings
from voicebooth.facts import example_voices
from voicebooth.models import request_type
from voicebooth.models.request import MAX_SEED, SpeechRequest
from voicebooth.runtime.pool import EnginePool, open_pool
from voicebooth.studio.allowance import Allowance
from voicebooth.studio.catalogue import Catalogue
from voicebooth.studio.checkpoints import Checkpoints, added_in
from voicebooth.studio.checks import check_reading
from voicebooth.studio.checks.transcribe import Transcriber
from voicebooth.studio.order import Order
from voicebooth.studio.preview import Preview, preview_of
from voicebooth.studio.pronunciations import PronunciationStore
from voicebooth.studio.script.reading import Script
from voicebooth.studio.storage.bucket.keeper import open_library
from voicebooth.studio.storage.database import Database, new_id
from voicebooth.studio.storage.disk_use import DiskUse
from voicebooth.studio.storage.scratch import Scratch
from voicebooth.studio.takes.cast import Cast, voice_has_gone
from voicebooth.studio.takes.designed_voice import opening, reference_from
from voicebooth.studio.takes.edits import speakers_by_tag, text_as_heard
from voicebooth.studio.takes.export import speaker_title
from voicebooth.studio.takes.job import Job, Work
from voicebooth.studio.takes.ledger import Ledger
from voicebooth.studio.takes.take import Part, Speaker, Take, damage_to
from voicebooth.studio.takes.take_store import TakeStore
from voicebooth.studio.usage import Usage
from voicebooth.studio.voices import Voices
from voicebooth.studio.voices.clip_store import Clip, ClipStore
from voicebooth.studio.watermark.policy import Marking
from voicebooth.studio.workers import workers_for_files

# Short enough to read out and type again.
_DRAWN_SEEDS = 1_000_000_000

_Held = dict[str, Speaker] | None


class Studio:
    def __init__(
        self, settings: Settings, database: Database, pool: EnginePool, *, serving: bool = False
    ) -> None:
        self.settings = settings
        self.database = database
        self.pool = pool
        self.catalogue = Catalogue(pool, settings)
        self.jobs: dict[str, Job] = {}
        self.checkpoints = Checkpoints(database, pool, self.jobs)
        self.usage = Usage(database, pool)
        # Each is called with every job that starts.
        self.watchers: list[Callable[[Job], None]] = []
        self.scratch = scratch = Scratch(settings.data_dir)
        self.transcriber = Transcriber(settings.whisper_model)
        self.allowance = Allowance(settings, DiskUse(database), self.jobs)
        is_live, admit = self.jobs.__contains__, self.allowance.admit_audio
        self.takes = TakeStore(database, settings.data_dir / "takes", is_live, scratch, admit)
        clips = ClipStore(database, settings.data_dir / "clips", scratch)
        self.workers = workers_for_files(serving=serving)
        self.voices = Voices(clips, self.transcriber, self.allowance, self.workers)
        self.pronunciations = PronunciationStore(database, settings)

    def check(self, person: Person, order: Order) -> Script:
        """Refuse the order as `start` would, or say how its text will be split."""
        return self._read(person, order)[1]

    def preview(self, person: Person, order: Order) -> Preview:
        """The words do not depend on the clip, so a model that needs one can do without here."""
        kind = request_type(self.pool.preset(order.model, person).id)
        if kind.needs_clip() and not order.settings.keys() & {"voice", "ref_audio"}:
            settings = order.settings | {"ref_audio": next(iter(example_voices()))}
            order = order.model_copy(update={"settings": settings})
        return preview_of(*self._read(person, order))

    def check_length(self, text: str, person: Person) -> None:
        if len(text) > (most := self.settings.text_chars_for(person)):
            raise TooLarge(
                f"This text has {len(text):,} characters, and one take holds "
                f"{most:,}. Split it into several takes.",
                param="text",
            )

    async def add_recording(
        self,
        person: Person,
        source: BinaryIO,
        *,
        label: str,
        longest_s: float | None,
        transcript: str = "",
        transcribe: bool = False,
        keep: bool = True,
    ) -> Clip:
        """Prepare a recording as a clip, within the person's limits.

        `transcript` is of the whole recording, so a clip that had to be cut does not keep it. With
        `transcribe`, a clip that is left without one gets Whisper's, where there is Whisper.
        Without `keep` it never enters the library, and lasts until it is removed.
        """
        clip = await self.voices.add_recording(
            person,
            source,
            label=label,
            max_recording_s=self.settings.recording_s_for(person),
            longest_s=longest_s,
            transcript=transcript,
            keep=keep,
        )
        if not (transcribe and self.transcriber.available):
            return clip
        try:
            return await self.voices.transcribe(person, clip.id)
        except (VoiceboothError, asyncio.CancelledError):
            await self._discard(clip)
            raise

    async def add_reference(
        self,
        person: Person,
        source: BinaryIO,
        kind: type[SpeechRequest],
        field: str,
        *,
        label: str,
        transcript: str = "",
        keep: bool = True,
    ) -> Clip:
        """The clip for a recording that came in an order's `field`, as that model needs it."""
        preset = kind.preset()
        assert preset.reference
        longest_s = preset.reference.longest_s
        needed = field == "ref_audio" and kind.needs_transcript
        clip = await self.add_recording(
            person,
            source,
            label=label,
            longest_s=longest_s,
            transcript=transcript,
            transcribe=needed,
            keep=keep,
        )
        if needed and clip.cut and not clip.transcript:
            await self._discard(clip)
            raise InvalidInput(
                f"This recording is longer than the {longest_s:g} s that {preset.title} uses, and "
                "a transcript of all of it would not match a part. Send a shorter `ref_audio`, "
                "with its words in `ref_text`.",
                param=field,
            )
        return clip

    def start(
        self, person: Person, order: Order, *, unattended_s: float | None = None, keep: bool = True
    ) -> Job:
        """Begin a take. With `unattended_s`, it stops when nobody has followed it for so long.

        Without `keep` it never enters the library, and the caller must `delete` it.
        """
        return self._begin(person, order, unattended_s, keep=keep)

    def again(self, person: Person, take_id: str, *, unattended_s: float | None = None) -> Job:
        """Begin another take with the same words, voices and settings, and a new seed."""
        take = self.take(person, take_id)
        self._recast(person, take, take.parts)
        order = Order(model=take.engine, text=text_as_heard(take), settings=take.settings)
        return self._begin(person, order, unattended_s, speakers_by_tag(take))

    def reread(self, person: Person, take: Take, text: str) -> tuple[Cast, Script]:
        """Another text for a take, with its settings and its voices."""
        self._recast(person, take, [])
        order = Order(model=take.engine, text=text, settings=take.settings, seed=take.seed)
        return self._read(person, order, speakers_by_tag(take))[:2]

    def _begin(
        self,
        person: Person,
        order: Order,
        unattended_s: float | None,
        held: _Held = None,
        keep: bool = True,
    ) -> Job:
        if keep:
            self.database.require_saved()
        with self.usage.counting_refusals(person, order.model):
            self.allowance.admit_take(person)
            self.pool.check_room(self.pool.resolve(order.model, person), person)
        cast, script, seed = self._read(person, order, held)
        engine = self.pool.resolve(order.model)
        preset = self.pool.preset(engine)
        take = Take(
            id=new_id(),
            person=person.id,
            created_at=time.time(),
            engine=engine,
            model=preset.id,
            licence=preset.licence.name,
            rate_hz=preset.rate_hz,
            seed=seed,
            text=order.text,
            settings=cast.settings,
            warnings=script.warnings,
            speakers=cast.speakers,
            kept=keep,
        )
        ledger = Ledger(take, self.takes, script.segments(), cast.clip_ids)
        work = ((part, _seed_for(take, part)) for part in ledger.parts())
        return self._run(ledger, work, cast, person, unattended_s, unmarked=order.unmarked)

    def resume(self, person: Person, take: Take, *, unattended_s: float | None = None) -> Job:
        """Make the segments that are missing, or that `take_to_hear` found damaged."""
        # It may have been taken up while its audio was verified.
        job = self.job(person, take.id)
        _at_rest(job.take if job else take)
        missing = [part for part in take.parts if not part.is_made]
        work = [(p, p.heard.seed if p.heard else _seed_for(take, p)) for p in missing]
        return self._rework(take, work, person, unattended_s)

    def remake(
        self,
        person: Person,
        take_id: str,
        position: int,
        *,
        unattended_s: float | None = None,
        seed: int | None = None,
    ) -> Job:
        """Make one segment again with `seed` or a new one. Its earlier versions stay."""
        take = self.at_rest(person, take_id)
        part = _made_part(take, position)
        if seed is None and take.seed is not None:
            seed = secrets.randbelow(_DRAWN_SEEDS)
        return self._rework(take, [(part, seed)], person, unattended_s)

    async def choose(self, person: Person, take_id: str, position: int, number: int) -> Take:
        """Have another version of a segment be the one that is heard."""
        take = self.at_rest(person, take_id)
        part = _made_part(take, position)
        if not 0 <= number < len(part.versions):
            raise NotFound("This segment has no such version.")
        if not part.versions[number].is_whole:
            raise Damaged("This version's audio is missing or damaged on the disk. Choose another.")
        part.chosen = number
        await asyncio.to_thread(self.takes.save_choice, take, part)
        return take

    async def proofread(self, person: Person, take_id: str, position: int) -> Part:
        """Have Whisper listen to a segment, and mark it if it was misread."""
        take = self.at_rest(person, take_id)
        part = _made_part(take, position)
        number = part.chosen or 0
        heard = await self.transcriber.transcribe(
            self.takes.audio(take, part, part.versions[number]), person=person
        )
        misread = await asyncio.to_thread(
            check_reading, part.words_of(part.versions[number]), heard
        )
        # Whisper is slow, and the take may have changed meanwhile.
        take = self.at_rest(person, take_id)
        if [each.key for each in take.parts[position : position + 1]] != [part.key]:
            raise Conflict("The take was updated meanwhile. Check it again.")
        version = take.parts[position].versions[number]
        version.findings = [f for f in version.findings if f.kind != "misread"] + misread
        await asyncio.to_thread(self.takes.save_part, take, take.parts[position])
        return take.parts[position]

    async def clip_from_take(self, person: Person, take_id: str) -> Clip:
        """The take's opening as a reference clip, so that a designed voice can be saved."""
        take = await self.take_to_hear(person, take_id)
        if not (parts := opening(take)[0]):
            raise InvalidInput("This take has no sound segment in its own voice to save.")
        audio, transcript = reference_from(take, parts, self.takes)
        label = f"Made with {speaker_title(take)}"
        return await self.voices.add_audio(person, audio, label, transcript)

    def job(self, person: Person, take_id: str) -> Job | None:
        job = self.jobs.get(take_id)
        return job if job and job.person.id == person.id else None

    def take(self, person: Person, take_id: str, *, verify: bool = False) -> Take:
        job = self.job(person, take_id)
        return job.take if job else self.takes.get(person, take_id, verify=verify)

    async def take_to_hear(self, person: Person, take_id: str) -> Take:
        """With its audio verified, so that no damage is played or copied."""
        return await asyncio.to_thread(self.take, person, take_id, verify=True)

    async def stop(self, person: Person, take_id: str) -> None:
        """Returns once the engine's requests are closed and what was made is stored."""
        if job := self.job(person, take_id):
            job.stop()
            await asyncio.shield(job.task)
        elif self.takes.get(person, take_id).status == "running":
            raise Conflict("Another Voicebooth process is making this take. Stop it there.")

    async def delete(self, person: Person, take_id: str) -> None:
        job = self.job(person, take_id)
        await self.stop(person, take_id)
        # A take that was stopped before its first sound has already gone.
        if not job or any(part.versions for part in job.take.parts):
            await asyncio.to_thread(self.takes.delete, person, take_id)
        self.allowance.settle(person)

    async def close(self) -> None:
        jobs = list(self.jobs.values())
        for job in jobs:
            job.stop("interrupted")
        await asyncio.gather(*(job.task for job in jobs))
        # The next start would sweep away the audio of a take that still has no rows.
        with suppress(Damaged):
            await asyncio.to_thread(self.takes.catch_up)
        await self.usage.save()
        self.transcriber.close()
        self.workers.close()
        self.scratch.close()

    async def _discard(self, clip: Clip) -> None:
        """Nobody was told its id, and a client that tries again would add one each time."""
        await asyncio.to_thread(self.voices.store.delete, clip)

    def _read(
        self, person: Person, order: Order, held: _Held = None
    ) -> tuple[Cast, Script, int | None]:
        self.check_length(order.text, person)
        kind = request_type(self.pool.preset(order.model, person).id)
        seed = order.seed
        if seed is None and kind.draws_seed():
            seed = secrets.randbelow(_DRAWN_SEEDS)
        cast = self._cast(kind, order.settings, person, held)
        script = cast.read(order.text, seed)
        self.allowance.check_pauses(person, script)
        Marking(self.settings, person, order.unmarked).check(cast.probes)
        return cast, script, seed

    def _cast(
        self, kind: type[SpeechRequest], settings: dict[str, Any], person: Person, held: _Held
    ) -> Cast:
        listed = self.pronunciations.of(person)
        return Cast(kind, settings, person, self.voices.store, self.settings, listed, held)

    def _recast(self, person: Person, take: Take, parts: list[Part]) -> Cast:
        """The cast for more work on these parts, if their model and voices are still the same."""
        if self.pool.preset(take.engine, person).id != take.model:
            raise Conflict(f"The name {take.engine} now stands for another model than it did.")
        cast = self._cast(request_type(take.model), take.settings, person, take.speakers)
        for part in parts:
            cast.languages_of(part.segment, take.seed)
            # A take from before speakers were held may know a voice only by its tag.
            tag = part.segment.voice
            if tag and tag not in take.speakers and {*cast.clip_ids} - self.takes.clip_ids(take):
                raise voice_has_gone(tag)
        return cast

    def at_rest(self, person: Person, take_id: str, *, verify: bool = False) -> Take:
        return _at_rest(self.take(person, take_id, verify=verify))

    def _rework(
        self, take: Take, work: list[Work], person: Person, unattended_s: float | None
    ) -> Job:
        with self.usage.counting_refusals(person, take.engine):
            self.allowance.admit_take(person)
            cast = self._recast(person, take, [part for part, _ in work])
            if work:
                self.pool.check_room(take.engine, person)
        for part, _ in work:
            part.set_fragment_aside()
        job = self._run(Ledger(take, self.takes), work, cast, person, unattended_s)
        # From here on its audio counts as the job's, and no longer as what is stored.
        self.allowance.settle(person)
        return job

    def _run(
        self,
        ledger: Ledger,
        work: Iterable[Work],
        cast: Cast,
        person: Person,
        unattended_s: float | None,
        *,
        unmarked: bool = False,
    ) -> Job:
        marking = Marking(self.settings, person, unmarked)
        job = Job(ledger, work, cast, person, self.pool, marking, unattended_s)
        self.jobs[ledger.take.id] = job
        job.task.add_done_callback(lambda _: self._forget(job))
        job.task.add_done_callback(lambda _: self.allowance.settle(person))
        for watcher in self.watchers:
            watcher(job)
        return job

    def _forget(self, job: Job) -> None:
        # Whoever was waiting for the job may already have begun another on the same take.
        if self.jobs.get(job.take.id) is job:
            del self.jobs[job.take.id]


def _at_rest(take: Take) -> Take:
    if take.status == "running":
        raise Conflict("This take is still being made. Wait for it, or stop it first.")
    return take


def _seed_for(take: Take, part: Part) -> int | None:
    return None if take.seed is None else (take.seed + part.key) % (MAX_SEED + 1)


def _made_part(take: Take, position: int) -> Part:
    if not 0 <= position < len(take.parts):
        raise NotFound("This take has no such segment.")
    if take.parts[position].is_damaged:
        raise damage_to([take.parts[position]])
    if not take.parts[position].is_made:
        raise Conflict("This segment has not been made yet. Resume the take first.")
    return take.parts[position]


@asynccontextmanager
async def open_studio(settings: Settings, *, serving: bool = False) -> AsyncIterator[Studio]:
    with open_library(settings, serving=serving) as database:
        async with open_pool(settings, added_in(settings.data_dir), serving=serving) as pool:
            studio = Studio(settings, database, pool, serving=serving)
            try:
                await studio.checkpoints.follow()
                studio.scratch.sweep(database)
                # A server sweeps as it runs. To change a mere copy would take its bucket from it.
                is_copy = settings.bucket_dir and not database.glance("PRAGMA application_id")[0][0]
                if not (serving or is_copy):
                    with suppress(Damaged, StorageFull, OSError):
                        studio.voices.store.sweep()
                yield studio
            finally:
                await studio.close()
