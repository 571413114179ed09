"""From any recording to a reference clip, and from a clip to a saved voice."""

import asyncio
import shutil
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import regex

from voicebooth.core.audio import Audio
from voicebooth.core.errors import Forbidden, InvalidInput, writing_to_disk
from voicebooth.core.limits import MEGABYTE
from voicebooth.core.people import Person
from voicebooth.core.tasks import in_thread
from voicebooth.facts import all_presets, example_voices
from voicebooth.models import request_types
from voicebooth.studio.allowance import Allowance
from voicebooth.studio.checks.transcribe import Transcriber
from voicebooth.studio.storage.database import new_id
from voicebooth.studio.voices.clip_store import Clip, ClipStore, name_key, name_taken
from voicebooth.studio.voices.preparing import from_stretch, from_upload
from voicebooth.studio.voices.reference import Reference, prepare_reference
from voicebooth.studio.workers import WithImports, Workers

LONGEST_NAME = 60
LONGEST_TRANSCRIPT = 1000
_LONGEST_LABEL = 120
_TRANSCRIPT_DROPPED = (
    "The recording was cut, so the transcript that came with it no longer matches and is not used."
)

T = TypeVar("T")


def longest_reference_s() -> float:
    return max(preset.reference.longest_s for preset in all_presets().values() if preset.reference)


class Voices:
    def __init__(
        self, store: ClipStore, transcriber: Transcriber, allowance: Allowance, workers: Workers
    ) -> None:
        self.store = store
        self._transcriber = transcriber
        self._allowance = allowance
        self._workers = workers

    async def add_recording(
        self,
        person: Person,
        source: Path | BinaryIO,
        *,
        label: str,
        max_recording_s: float,
        longest_s: float | None = None,
        transcript: str = "",
        keep: bool = True,
    ) -> Clip:
        """Prepare a clip of at most `longest_s`. `transcript` is of the whole recording."""
        self._allowance.admit_recording(person)
        limits = max_recording_s, longest_s or longest_reference_s()
        with self._allowance.storing(person):
            async with self._workers.turn(person) as run:
                folder = self.store.new_workspace()
                try:
                    whole = folder / "whole.flac" if keep else None
                    path = await in_thread(partial(_named, source, folder))
                    job = WithImports(("av",), partial(from_upload, path, whole, *limits))
                    reference, recording_s = await run(job)
                    clip = _new_clip(person, reference, recording_s, label, transcript)
                    return await in_thread(partial(self._add, clip, reference.audio, whole))
                finally:
                    await in_thread(partial(shutil.rmtree, folder, ignore_errors=True))

    async def add_audio(self, person: Person, audio: Audio, label: str, transcript: str) -> Clip:
        def add() -> Clip:
            reference = prepare_reference(audio, longest_s=longest_reference_s())
            clip = _new_clip(person, reference, audio.duration_s, label, transcript)
            self.store.add_recording(str(clip.recording_id), audio)
            self.store.add(clip, reference.audio)
            return clip

        return await self._stored(person, add)

    async def recut(
        self, person: Person, clip_id: str, start_s: float, end_s: float | None, longest_s: float
    ) -> Clip:
        """A new clip from another stretch of the same recording."""
        with self._allowance.storing(person):
            old = await asyncio.to_thread(self._own, person, clip_id)
            async with self._workers.turn(person) as run:
                whole = self.store.recording_file(old)
                reference = await run(partial(from_stretch, whole, start_s, end_s, longest_s))
            clip = replace(old, name=None, shared=False, transcript="", **_facts(reference))
            await in_thread(partial(self.store.add, clip, reference.audio))
            return clip

    async def transcribe(self, person: Person, clip_id: str) -> Clip:
        """The clip with a transcript, by Whisper if it had none."""
        clip = self.store.get(person, clip_id)
        if clip.transcript:
            return clip
        audio = await asyncio.to_thread(self.store.audio, clip, longest_reference_s())
        transcript = (await self._transcriber.transcribe(audio, person=person))[:LONGEST_TRANSCRIPT]
        if clip.person == person.id:
            await asyncio.to_thread(self.store.set_transcript, clip, transcript)
        return replace(clip, transcript=transcript)

    def check_new(self, person: Person, name: str) -> str:
        """The name as it would be saved, if this person can have another voice called that."""
        name = _checked_name(name)
        saved = [voice for voice in self.store.voices(person) if voice.person == person.id]
        self._allowance.check_voices(person, len(saved))
        if any(name_key(str(voice.name)) == name_key(name) for voice in saved):
            raise name_taken(name)
        return name

    async def save(
        self, person: Person, clip_id: str, name: str, transcript: str | None, *, over: bool = False
    ) -> Clip:
        """Keep a copy of a clip as a named voice, and with `over`, in place of one of that name."""

        def copy() -> Clip:
            old = self.store.find(person, name) if over else None
            old = old if old and old.name and old.person == person.id else None
            checked = str(old.name) if old else self.check_new(person, name)
            clip = self.store.get(person, clip_id)
            if clip.person != person.id and not clip.is_example:
                # A copy would outlast the owner's choice to share it.
                raise Forbidden(
                    f"{clip.name} is shared with you to speak with, and cannot be copied. "
                    "Choose it by its name.",
                    param="clip",
                )
            voice = replace(
                clip,
                id=new_id(),
                person=person.id,
                created_at=time.time(),
                name=checked,
                shared=bool(old and old.shared),
                recording_id=clip.recording_id if clip.person == person.id else None,
                transcript=_checked_transcript(
                    clip.transcript if transcript is None else transcript
                ),
            )
            self.store.add(voice, self.store.audio(clip, longest_reference_s()), over=old)
            return voice

        return await self._stored(person, copy)

    def edit(
        self,
        person: Person,
        voice: str,
        *,
        transcript: str | None = None,
        shared: bool | None = None,
        name: str | None = None,
    ) -> Clip:
        clip = self._own(person, voice)
        if shared is not None and not person.is_owner:
            raise Forbidden("Only the owner can share a voice with visitors.")
        words = None if transcript is None else _checked_transcript(transcript)
        if not clip.name and (shared or name is not None):
            raise InvalidInput("This clip is not a voice yet. Save it as one.", param="name")
        if name is not None:
            self.store.rename(clip, _checked_name(name))
        if words is not None:
            self.store.set_transcript(clip, words)
        if shared is not None:
            self.store.set_shared(clip, shared)
        return self.store.get(person, clip.id)

    def remove(self, person: Person, voice: str) -> None:
        self.store.delete(self._own(person, voice))

    def close(self) -> None:
        self._workers.close()

    def _own(self, person: Person, id_or_name: str) -> Clip:
        clip = self.store.get(person, id_or_name)
        if clip.person != person.id:
            raise Forbidden(f"{clip.name} is not your voice, so you cannot change or delete it.")
        return clip

    def _add(self, clip: Clip, audio: Audio, whole: Path | None) -> Clip:
        """Without the `whole` recording, the clip is only held."""
        if whole:
            self.store.move_in_recording(str(clip.recording_id), whole)
            self.store.add(clip, audio)
        else:
            self.store.hold(clip, audio)
        return clip

    async def _stored(self, person: Person, make: Callable[[], Clip]) -> Clip:
        with self._allowance.storing(person):
            return await in_thread(make)


def _named(source: Path | BinaryIO, folder: Path) -> Path:
    """Another process can open only a file that has a name."""
    if isinstance(source, Path):
        return source.absolute()
    source.seek(0)
    with writing_to_disk(), (folder / "upload").open("wb") as file:
        shutil.copyfileobj(source, file, MEGABYTE)
    return folder / "upload"


def _new_clip(
    person: Person, reference: Reference, recording_s: float, label: str, transcript: str
) -> Clip:
    clip = Clip(
        person=person.id,
        label=label[:_LONGEST_LABEL],
        recording_s=recording_s,
        recording_id=new_id(),
        transcript="" if reference.cut else _checked_transcript(transcript),
        **_facts(reference),
    )
    if reference.cut and transcript.strip():
        return replace(clip, notes=(*clip.notes, _TRANSCRIPT_DROPPED))
    return clip


def _facts(reference: Reference) -> dict[str, Any]:
    """The fields of a new clip that come from its reference."""
    return {
        "id": new_id(),
        "created_at": time.time(),
        "duration_s": reference.audio.duration_s,
        "start_s": reference.start_s,
        "cut": reference.cut,
        "notes": reference.notes,
    }


def _checked_transcript(transcript: str) -> str:
    if len(transcript) > LONGEST_TRANSCRIPT:
        raise InvalidInput(
            f"A transcript holds {LONGEST_TRANSCRIPT} characters at most. "
            "Type only what is said in the clip.",
            param="ref_text",
        )
    if regex.search(r"\p{Cs}", transcript):
        raise InvalidInput("The transcript is not valid Unicode. Type it again.", param="ref_text")
    return transcript.strip()


def _checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or regex.search(r"[\[\]\p{Cc}\p{Cs}]", name):
        raise InvalidInput(
            f"A voice's name has 1 to {LONGEST_NAME} characters, and no square brackets.",
            param="name",
        )
    key = name_key(name)
    if key in example_voices() or any(kind.preset_voice(name) for kind in request_types().values()):
        raise InvalidInput(f"{name!r} is a built-in voice. Choose another name.", param="name")
    return name
