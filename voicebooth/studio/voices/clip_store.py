"""Reference clips in the database, and their audio on disk. Every method blocks."""

import io
import json
import os
import shutil
import sqlite3
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

import soundfile

from voicebooth.core.audio import Audio
from voicebooth.core.errors import Conflict, Damaged, NotFound, writing_to_disk
from voicebooth.core.people import OWNER, Person
from voicebooth.facts import example_clip_path, example_voices
from voicebooth.studio.storage.database import Database, new_id
from voicebooth.studio.storage.scratch import Scratch
from voicebooth.studio.storage.sound_files import read_whole
from voicebooth.studio.voices.reference import fit_reference

# How long an upload is kept for choosing another stretch, and a clip that nothing refers to.
UNSAVED_KEPT_S = 24 * 3600
_CLIPS_IN_MEMORY = 16
_UNSAVED_LISTED = 100
_UNNEEDED = "name IS NULL AND id NOT IN (SELECT clip_id FROM take_clips)"


@dataclass(frozen=True)
class Clip:
    """A prepared stretch of a recording. With a `name` it is a saved voice.

    Its audio never changes. `cut` says that speech in the recording was left out.
    """

    id: str
    person: str
    created_at: float
    label: str
    duration_s: float
    recording_s: float
    recording_id: str | None = None
    start_s: float = 0
    cut: bool = False
    notes: tuple[str, ...] = ()
    transcript: str = ""
    name: str | None = None
    shared: bool = False

    @property
    def is_example(self) -> bool:
        return self.id in example_voices()


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class ClipStore:
    def __init__(self, database: Database, folder: Path, scratch: Scratch) -> None:
        self._scratch = scratch
        self._held: dict[str, Clip] = {}
        self._database = database
        self._folder = folder
        self._fitted = lru_cache(_CLIPS_IN_MEMORY)(self._read_fitted)

    def find(self, person: Person, id_or_name: str) -> Clip | None:
        """The person's own clip or voice, or else a shared or example voice."""
        key = name_key(id_or_name)
        if key in _examples():
            return _examples()[key]
        if (held := self._held.get(key)) and held.person == person.id:
            return held
        with self._database.reading() as db:
            row = db.execute(
                "SELECT * FROM clips WHERE (id = :key AND (person = :me OR shared))"
                " OR (name_key = :key AND (person = :me OR (person = :owner AND shared)))"
                " ORDER BY person = :me DESC",
                {"key": key, "me": person.id, "owner": OWNER.id},
            ).fetchone()
        if row:
            return _shown_to(person, row)
        return next((c for c in _examples().values() if name_key(c.label) == key), None)

    def get(self, person: Person, id_or_name: str) -> Clip:
        if clip := self.find(person, id_or_name):
            return clip
        raise NotFound("There is no such voice or clip. It may have been deleted, or have expired.")

    def voices(self, person: Person) -> list[Clip]:
        rows = self._database.glance(
            "SELECT * FROM clips WHERE name IS NOT NULL"
            " AND (person = ? OR (person = ? AND shared)) ORDER BY name_key",
            person.id,
            OWNER.id,
        )
        return [*(_shown_to(person, row) for row in rows), *_examples().values()]

    def unsaved(self, person: Person) -> list[Clip]:
        """The newest of the person's clips that are not voices."""
        with self._database.reading() as db:
            rows = db.execute(
                "SELECT * FROM clips WHERE person = ? AND name IS NULL"
                " ORDER BY created_at DESC LIMIT ?",
                (person.id, _UNSAVED_LISTED),
            ).fetchall()
        return [*map(_clip, rows)]

    def audio(self, clip: Clip, longest_s: float) -> Audio:
        """Exactly what a model that uses `longest_s` seconds is sent."""
        try:
            return self._fitted(self._path(clip.id), longest_s)
        except Damaged:
            raise Damaged(
                f"The audio of “{clip.name or clip.label}” is missing or damaged on the disk. "
                + ("Delete this voice, and add it again." if clip.name else "Upload it again.")
            ) from None

    def recording(self, clip: Clip) -> Audio:
        return read_flac(self.recording_file(clip))

    def recording_file(self, clip: Clip) -> Path:
        if clip.recording_id and (path := self._recording_path(clip.recording_id)).exists():
            return path
        raise NotFound("The whole recording is no longer kept. Upload it again to cut it anew.")

    def add_recording(self, recording_id: str, recording: Audio) -> None:
        with self._arriving(recording_id) as path:
            write_flac(path, recording)

    def new_workspace(self) -> Path:
        """For a recording on its way in. The caller removes it."""
        with writing_to_disk():
            (folder := self._scratch.folder / new_id()).mkdir(parents=True)
        return folder

    def move_in_recording(self, recording_id: str, file: Path) -> None:
        with writing_to_disk(), self._arriving(recording_id) as path:
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(file, path)

    def add(self, clip: Clip, audio: Audio, *, over: Clip | None = None) -> None:
        """The voice that it goes `over` becomes an unsaved clip, which its takes go on using."""
        row = asdict(clip) | {
            "notes": json.dumps(clip.notes),
            "name_key": clip.name and name_key(clip.name),
        }
        self._scratch.note("clip", clip.id)
        try:
            write_flac(self._path(clip.id), audio)
            with self._database.writing() as db:
                if over:
                    db.execute(
                        "UPDATE clips SET name = NULL, name_key = NULL, shared = 0, label = ?,"
                        " created_at = ? WHERE id = ?",
                        (f"{over.name}, before it was replaced", time.time(), over.id),
                    )
                db.execute(f"INSERT INTO clips ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
        except BaseException as error:
            is_new = self._scratch.has_note("recording", str(clip.recording_id))
            self._remove([clip.id], clip.recording_id if is_new else None)
            if isinstance(error, sqlite3.IntegrityError):
                raise name_taken(clip.name) from error
            raise
        self._scratch.clear("clip", clip.id)
        self._scratch.clear("recording", str(clip.recording_id))

    def hold(self, clip: Clip, audio: Audio) -> None:
        """Have a clip at hand in this process until it is deleted, with no row."""
        self._held[clip.id] = clip
        try:
            write_flac(self._path(clip.id), audio)
        except BaseException:
            self.delete(clip)
            raise

    def delete_held(self, person: Person) -> None:
        for clip in list(self._held.values()):
            if clip.person == person.id:
                self.delete(clip)

    def rename(self, clip: Clip, name: str) -> None:
        """The takes that were made with it go by the new name too."""
        try:
            with self._database.writing() as db:
                db.execute(
                    "UPDATE clips SET name = ?, name_key = ? WHERE id = ?",
                    (name, name_key(name), clip.id),
                )
                db.execute(
                    "UPDATE speakers SET name = ? WHERE voice = ?"
                    " AND (? OR take_id IN (SELECT id FROM takes WHERE person = ?))",
                    (name, clip.id, clip.shared, clip.person),
                )
        except sqlite3.IntegrityError as error:
            raise name_taken(name) from error

    def set_transcript(self, clip: Clip, transcript: str) -> None:
        if clip.id in self._held:
            self._held[clip.id] = replace(clip, transcript=transcript)
            return
        with self._database.writing() as db:
            db.execute("UPDATE clips SET transcript = ? WHERE id = ?", (transcript, clip.id))

    def set_shared(self, clip: Clip, shared: bool) -> None:
        with self._database.writing() as db:
            db.execute("UPDATE clips SET shared = ? WHERE id = ?", (shared, clip.id))

    def delete(self, clip: Clip) -> None:
        """Delete the clip, and the cuts of its recording that nothing needs.

        The recording goes too, unless another voice was cut from it.
        """
        if clip.id in self._held:
            self._path(clip.id).unlink(missing_ok=True)
            self._held.pop(clip.id, None)
            return

        def delete(db: sqlite3.Connection) -> None:
            deleted = db.execute(
                f"DELETE FROM clips WHERE id = ? OR (recording_id = ? AND {_UNNEEDED})"
                " RETURNING id",
                (clip.id, clip.recording_id),
            ).fetchall()
            is_shared = db.execute(
                "SELECT 1 FROM clips WHERE recording_id = ? AND name IS NOT NULL",
                (clip.recording_id,),
            ).fetchone()
            # Before the commit: that makes room on a full disk, and a kill leaves no file unnamed.
            self._remove([row["id"] for row in deleted], None if is_shared else clip.recording_id)

        self._database.change(delete)
        self._fitted.cache_clear()

    def sweep(self) -> None:
        """Delete old uploads, and old clips that were not saved and that no take needs."""
        cutoff = time.time() - UNSAVED_KEPT_S
        with self._database.reading() as db:
            rows = db.execute(
                f"SELECT * FROM clips WHERE created_at < ? AND {_UNNEEDED}", (cutoff,)
            ).fetchall()
        for row in rows:
            self.delete(_clip(row))
        for path in self._folder.glob("recordings/*"):
            if path.stat().st_mtime < cutoff:
                path.unlink(missing_ok=True)

    @contextmanager
    def _arriving(self, recording_id: str) -> Iterator[Path]:
        """No row names a new recording until `add` is given a clip that was cut from it."""
        self._scratch.note("recording", recording_id)
        try:
            yield self._recording_path(recording_id)
        except BaseException:
            self._remove([], recording_id)
            raise

    def _remove(self, clip_ids: list[str], recording_id: str | None) -> None:
        for clip_id in clip_ids:
            self._path(clip_id).unlink(missing_ok=True)
            self._scratch.clear("clip", clip_id)
        if recording_id:
            self._recording_path(recording_id).unlink(missing_ok=True)
            self._scratch.clear("recording", recording_id)

    def _path(self, clip_id: str) -> Path:
        if example := example_voices().get(clip_id):
            return example_clip_path(example)
        folder = self._scratch.folder if clip_id in self._held else self._folder
        return folder / f"{clip_id}.flac"

    def _recording_path(self, recording_id: str) -> Path:
        return self._folder / "recordings" / f"{recording_id}.flac"

    @staticmethod
    def _read_fitted(path: Path, longest_s: float) -> Audio:
        return fit_reference(read_flac(path), longest_s)


@cache
def _examples() -> dict[str, Clip]:
    clips = {}
    for voice in example_voices().values():
        length_s = soundfile.info(example_clip_path(voice)).duration
        clips[voice.id] = Clip(
            voice.id,
            "",
            0,
            voice.name,
            length_s,
            length_s,
            transcript=voice.transcript,
            name=voice.name,
        )
    return clips


def name_taken(name: str | None) -> Conflict:
    return Conflict(
        f"You already have a voice called {name!r}. Choose another name.",
        param="name",
    )


def _shown_to(person: Person, row: sqlite3.Row) -> Clip:
    """A label is the name of somebody's file, which sharing the voice does not share."""
    clip = _clip(row)
    return clip if clip.person == person.id else replace(clip, label="Shared by the owner")


def _clip(row: sqlite3.Row) -> Clip:
    fields = dict(row)
    del fields["name_key"]
    fields.update(cut=bool(row["cut"]), shared=bool(row["shared"]))
    fields.update(notes=tuple(json.loads(row["notes"])))
    return Clip(**fields)


def read_flac(path: Path) -> Audio:
    if audio := read_whole(path):
        return audio
    raise Damaged("The recording is missing or damaged on the disk. Upload it again.")


def write_flac(path: Path, audio: Audio) -> None:
    # Through memory, because libsndfile reports a full disk without saying that it is one.
    buffer = io.BytesIO()
    soundfile.write(buffer, audio.samples.clip(-1, 1), audio.rate_hz, format="FLAC")
    with writing_to_disk():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.write(buffer.getbuffer())
            file.flush()
            os.fsync(file.fileno())
