"""Takes in the database, and their audio on disk. Every method blocks."""

import json
import os
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import psutil
from pydantic import TypeAdapter

from voicebooth.core.audio import SAMPLE_BYTES, Audio
from voicebooth.core.errors import Conflict, InvalidInput, NotFound, StorageFull
from voicebooth.core.people import Person
from voicebooth.facts import all_presets
from voicebooth.reading.stage import Reading
from voicebooth.studio.checks import Finding
from voicebooth.studio.script.reading import Segment
from voicebooth.studio.storage.database import Database, database_damaged
from voicebooth.studio.storage.scratch import Scratch
from voicebooth.studio.storage.sound_files import is_as_written, size_of
from voicebooth.studio.takes.edits import text_as_heard
from voicebooth.studio.takes.segment_files import compare_with_file, no_such_take, read_samples
from voicebooth.studio.takes.take import (
    INCOMPLETE,
    Part,
    Speaker,
    Status,
    Take,
    TakeSummary,
    Version,
)

_OPENING_CHARS = 240
_LONGEST_NAME = 80
_PLAIN = ("id", "person", "created_at", "engine", "model", "licence", "rate_hz", "seed", "text")
_READ_AS_THEY_ARE = (*_PLAIN, "name", "revision")
# The column is written when a take ends. Until then, add up what has been made.
_DURATION = """CASE status WHEN 'running'
    THEN (SELECT total(samples) / rate_hz + total(pause_before_ms + pause_after_ms) / 1000
        FROM versions JOIN segments USING (take_id, position)
        WHERE take_id = takes.id AND number = chosen AND place IS NOT NULL)
    ELSE duration_s END"""
_TEXT = "coalesce(edited_text, text)"
_VOICES = "(SELECT json_group_array(DISTINCT name) FROM speakers WHERE take_id = takes.id)"
_NAMES = "(SELECT group_concat(name, ' ') FROM speakers WHERE take_id = takes.id)"
_SEARCHED = f"{_TEXT} || ' ' || name || ' ' || engine || title(model) || coalesce({_NAMES}, '')"
_DELETE = "DELETE FROM takes WHERE id = ?"
_OUTCOME = ("error", "first_audio_ms", "working_s")
_READING = TypeAdapter(Reading)
# Any work on a take changes one of these.
_STANDING = ("status", "pid", "pid_started_at", "working_s", "revision")
_WHOLE_AND_HEARD = f"""SELECT position, number, samples FROM versions
    JOIN segments USING (take_id, position) WHERE take_id = ?1 AND place IS NOT NULL
    AND number = chosen AND NOT instr(findings, '"{INCOMPLETE.kind}"')"""
_IS_ALL_MADE = f"""SELECT count(place) = (SELECT count(*) FROM ({_WHOLE_AND_HEARD}))
    FROM segments WHERE take_id = ?1"""


@dataclass(frozen=True)
class TakeFiles:
    """Where takes' audio is. Unlike the store, it can be given to another process."""

    folder: Path

    def path(self, take: Take, part: Part, version: Version) -> Path:
        return _file(self.folder, take.id, part.key, version.number)


class TakeStore:
    """A version's audio is one file of 16-bit samples, which is on disk before its row is.

    A take that is not kept has no rows. It is held in memory, and its audio in `scratch`.
    `admit_audio` is told of so many more bytes before they are written, and may refuse them.
    """

    def __init__(
        self,
        database: Database,
        folder: Path,
        is_live: Callable[[str], bool],
        scratch: Scratch,
        admit_audio: Callable[[Take, int], None],
    ) -> None:
        self.scratch = scratch
        self.admit_audio = admit_audio
        # Takes that ended when the disk had no room for their rows, and how to store each.
        self._unsaved: dict[str, tuple[str, Callable[[], None]]] = {}
        self._catching_up = threading.RLock()
        self._unkept: dict[str, Take] = {}
        self._database = database
        self._folder = folder
        self._is_live = is_live

    def path(self, take: Take, part: Part, version: Version) -> Path:
        return self.files_of(take).path(take, part, version)

    def files_of(self, take: Take) -> TakeFiles:
        return TakeFiles(self._folder if take.kept else self.scratch.folder)

    def audio(self, take: Take, part: Part, version: Version) -> Audio:
        pcm = read_samples(self.path(take, part, version), part, 0, version.samples)
        return Audio.from_pcm16(pcm, take.rate_hz)

    def add(self, take: Take, clip_ids: Iterable[str]) -> None:
        if not take.kept:
            self._unkept[take.id] = take
            return
        row = {name: getattr(take, name) for name in _PLAIN} | {
            "status": take.status,
            **_this_process(),
            "settings": json.dumps(take.settings),
            "warnings": json.dumps(take.warnings),
        }
        clips = [(take.id, clip) for clip in clip_ids]

        def insert(db: sqlite3.Connection) -> None:
            db.execute(f"INSERT INTO takes ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
            db.executemany("INSERT INTO take_clips VALUES (?, ?)", clips)
            self.write_script(db, take)

        self._database.change(insert)
        self.scratch.clear("take", take.id)

    def claim(self, take: Take) -> None:
        """Mark a stored take as ours to work on, unless it has changed since it was read."""
        if not take.kept:
            return
        with self._database.writing() as db:
            _require_as_read(db, take)
            _update(db, take, {"status": "running", "error": None, **_this_process()})
        self._unsaved.pop(take.id, None)

    @contextmanager
    def rearranging(self, take: Take) -> Iterator[sqlite3.Connection]:
        """One transaction in which a take at rest gets other segments."""
        with self._database.writing() as db:
            _require_as_read(db, take)
            yield db
            is_made = all(part.is_made or part.is_damaged for part in take.parts)
            status = {"status": "finished" if is_made else "stopped", "error": None}
            _update(db, take, _as_heard(take) | status | {"revision": take.revision + 1})

    @staticmethod
    def write_script(db: sqlite3.Connection, take: Take) -> None:
        """Its segments, without their versions, and its speakers."""
        db.executemany(
            "INSERT INTO segments VALUES (:take, :key, :text, :pause_before_ms, :pause_after_ms,"
            " :voice, :emotion, NULL, :language, :place) ON CONFLICT DO UPDATE SET"
            " (text, pause_before_ms, pause_after_ms, voice, emotion, place)"
            " = (:text, :pause_before_ms, :pause_after_ms, :voice, :emotion, :place)",
            [
                asdict(part.segment) | {"take": take.id, "key": part.key, "place": part.position}
                for part in take.parts
            ],
        )
        db.executemany(
            "INSERT INTO speakers VALUES (?, ?, ?, ?)",
            [(take.id, tag, who.voice, who.name) for tag, who in take.speakers.items()],
        )

    def clip_ids(self, take: Take) -> set[str]:
        with self._database.reading() as db:
            rows = db.execute("SELECT clip_id FROM take_clips WHERE take_id = ?", (take.id,))
            return {row["clip_id"] for row in rows}

    def count_using(self, person: Person, clip_id: str) -> int:
        with self._database.reading() as db:
            count: int = db.execute(
                "SELECT count(*) FROM take_clips JOIN takes ON id = take_id"
                " WHERE clip_id = ? AND person = ?",
                (clip_id, person.id),
            ).fetchone()[0]
        return count

    def save_part(self, take: Take, part: Part) -> None:
        if not take.kept:
            return
        key = (take.id, part.key)
        rows = [(*key, *_version_row(version)) for version in part.versions if not version.growing]

        def replace(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM versions WHERE take_id = ? AND position = ?", key)
            db.executemany("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            db.execute(
                "UPDATE segments SET chosen = ? WHERE take_id = ? AND position = ?",
                (part.chosen, *key),
            )

        self._database.change(replace)

    def save_choice(self, take: Take, part: Part) -> None:
        """It leaves the status alone, since another process may be about to claim the take."""
        self.save_part(take, part)
        with self._database.writing() as db:
            _update(db, take, _as_heard(take))

    def save_status(self, take: Take, status: Status) -> None:
        if not take.kept:
            return
        row = {name: getattr(take, name) for name in _OUTCOME} | _as_heard(take)
        row |= {"status": status, **_this_process()}
        self._database.change(lambda db: _update(db, take, row))
        # Whoever followed the job may begin more work on this very object.
        take.read_as = _standing(row | {"revision": take.revision})

    def save_later(self, take: Take, save: Callable[[], None]) -> None:
        """`save` has met a full disk. It is tried again whenever the library is read."""
        self._unsaved[take.id] = take.person, save

    def catch_up(self) -> None:
        if not self._unsaved:
            return
        with self._catching_up:
            for take_id, (person_id, save) in list(self._unsaved.items()):
                try:
                    save()
                except StorageFull:
                    self._unsaved[take_id] = person_id, save
                    return
                except (sqlite3.IntegrityError, NotFound):
                    pass  # Another process has deleted it meanwhile.
                self._unsaved.pop(take_id, None)

    def get(self, person: Person, take_id: str, *, verify: bool = False) -> Take:
        """`verify` reads all the audio, to also find damage that left a file its size."""
        if unkept := self._unkept_of(person, take_id):
            return unkept
        self.catch_up()
        try:
            take = self._read(person, take_id)
        except (ValueError, LookupError, TypeError) as error:
            raise database_damaged(self._database.path, "a take's rows make no sense") from error
        for part in (*take.parts, *take.retired):
            for version in part.versions:
                compare_with_file(version, self.path(take, part, version))
            if verify and (heard := part.heard) and heard.is_whole:
                was_silent = any(finding.kind == "silent" for finding in heard.findings)
                path = self.path(take, part, heard)
                heard.damaged = not is_as_written(path, heard.samples, heard.checksum, was_silent)
        if take.status != "running" and (damage := take.damage):
            take.status, take.error = "damaged", damage.message
        return take

    def _read(self, person: Person, take_id: str) -> Take:
        with self._database.reading() as db:
            db.execute("BEGIN")
            row = db.execute(
                "SELECT * FROM takes WHERE id = ? AND person = ?", (take_id, person.id)
            ).fetchone()
            if row is None:
                raise no_such_take()
            parts, retired = _parts(db, take_id)
            layouts = db.execute("SELECT 1 FROM layouts WHERE take_id = ?", (take_id,))
            return Take(
                **{name: row[name] for name in _READ_AS_THEY_ARE + _OUTCOME},
                settings=json.loads(row["settings"]),
                warnings=json.loads(row["warnings"]),
                status=self._status(db, row),
                starred=bool(row["starred"]),
                can_undo=bool(layouts.fetchone()),
                parts=parts,
                retired=retired,
                speakers=_speakers(db, take_id),
                read_as=_standing(row),
            )

    def find(
        self,
        person: Person,
        *,
        search: str = "",
        starred: bool = False,
        before: float = float("inf"),
        limit: int = 30,
    ) -> list[TakeSummary]:
        """Newest first. `before` is the `created_at` of the last row already seen."""
        self.catch_up()
        words = search.casefold().split()
        conditions = " AND starred" * starred
        conditions += f" AND instr(casefold({_SEARCHED}), ?)" * len(words)
        with self._database.reading() as db:
            db.create_function("casefold", 1, str.casefold, deterministic=True)
            db.create_function("title", 1, _spaced_title, deterministic=True)
            rows = db.execute(
                "SELECT id, created_at, engine, model, status, pid, pid_started_at, starred, name,"
                f" {_DURATION} AS duration_s, {_VOICES} AS voices,"
                f" substr({_TEXT}, 1, {_OPENING_CHARS}) AS opening FROM takes"
                f" WHERE person = ? AND created_at < ?{conditions}"
                " ORDER BY created_at DESC LIMIT ?",
                (person.id, before, *words, limit),
            ).fetchall()
            return [self._summary(db, row) for row in rows]

    def star(self, person: Person, take_id: str, starred: bool) -> None:
        self._label(person, take_id, "starred", starred)

    def rename(self, person: Person, take_id: str, name: str) -> None:
        """With an empty name it goes by its text again."""
        if len(name := " ".join(name.split())) > _LONGEST_NAME or not name.isprintable():
            raise InvalidInput(
                f"A take's name is text of up to {_LONGEST_NAME} characters.", param="name"
            )
        self._label(person, take_id, "name", name)

    def _label(self, person: Person, take_id: str, column: str, value: object) -> None:
        with self._database.writing() as db:
            query = f"UPDATE takes SET {column} = ? WHERE id = ? AND person = ?"
            if not db.execute(query, (value, take_id, person.id)).rowcount:
                raise no_such_take()

    def delete(self, person: Person, take_id: str) -> None:
        """The audio goes first: that makes room on a full disk, and a kill leaves none unnamed."""
        with self._database.reading() as db:
            query = "SELECT 1 FROM takes WHERE id = ? AND person = ?"
            has_rows = db.execute(query, (take_id, person.id)).fetchone()
        if not (has_rows or take_id in self._in_memory(person)):
            raise no_such_take()
        self.delete_audio(take_id)
        if has_rows:
            self._database.change(lambda db: db.execute(_DELETE, (take_id,)))

    def delete_audio(self, take_id: str) -> None:
        with self._catching_up:
            self._unsaved.pop(take_id, None)
        folder = self.scratch.folder if self._unkept.pop(take_id, None) else self._folder
        shutil.rmtree(folder / take_id, ignore_errors=True)
        self.scratch.clear("take", take_id)

    def delete_unkept(self, person: Person) -> None:
        for take_id in self._in_memory(person):
            self.delete_audio(take_id)

    def _in_memory(self, person: Person) -> list[str]:
        whose = {take.id: take.person for take in list(self._unkept.values())}
        whose |= {take_id: who for take_id, (who, _) in list(self._unsaved.items())}
        return [take_id for take_id, who in whose.items() if who == person.id]

    def _unkept_of(self, person: Person, take_id: str) -> Take | None:
        take = self._unkept.get(take_id)
        return take if take and take.person == person.id else None

    def _summary(self, db: sqlite3.Connection, row: sqlite3.Row) -> TakeSummary:
        fields, status = dict(row), self._status(db, row)
        if status != "running" and damaged_segments(db, self._folder, row["id"]):
            status = "damaged"
        fields.update(status=status, starred=bool(row["starred"]))
        fields.update(voices=tuple(json.loads(row["voices"])))
        del fields["pid"], fields["pid_started_at"]
        return TakeSummary(**fields)

    def _status(self, db: sqlite3.Connection, row: sqlite3.Row) -> Status:
        """A row that says `running` is believed only while the process that wrote it is at it."""
        status: Status = row["status"]
        if status != "running":
            return status
        ours = row["pid"] == os.getpid()
        alive = self._is_live(row["id"]) if ours else _still_runs(row["pid"], row["pid_started_at"])
        if alive:
            return status
        # What was cut short may have been only a remake.
        return "finished" if db.execute(_IS_ALL_MADE, (row["id"],)).fetchone()[0] else "interrupted"


def damaged_segments(db: sqlite3.Connection, folder: Path, take_id: str) -> list[int]:
    """The positions that `TakeStore.get` would mark, without reading the whole take."""
    return [
        position
        for position, number, samples in db.execute(_WHOLE_AND_HEARD, (take_id,))
        if size_of(_file(folder, take_id, position, number)) != samples * SAMPLE_BYTES
    ]


def _file(folder: Path, take_id: str, position: int, number: int) -> Path:
    return folder / f"{take_id}/{position}-{number}.pcm"


def _spaced_title(model: str) -> str:
    preset = all_presets().get(model)
    return f" {preset.title} " if preset else " "


def _require_as_read(db: sqlite3.Connection, take: Take) -> None:
    row = db.execute("SELECT * FROM takes WHERE id = ?", (take.id,)).fetchone()
    if row is None:
        raise no_such_take()
    if _standing(row) != take.read_as:
        raise Conflict(
            "Another Voicebooth process has just taken this take up. Wait for it to end."
        )


def _standing(row: sqlite3.Row | dict[str, object]) -> tuple[object, ...]:
    return tuple(row[name] for name in _STANDING)


def _as_heard(take: Take) -> dict[str, object]:
    heard = text_as_heard(take, renamed=False)
    edited_text = None if heard == take.text else heard
    return {"duration_s": take.undamaged_duration_s, "edited_text": edited_text}


def _update(db: sqlite3.Connection, take: Take, row: dict[str, object]) -> None:
    changes = ", ".join(f"{name} = :{name}" for name in row)
    db.execute(f"UPDATE takes SET {changes} WHERE id = :id", row | {"id": take.id})


def _this_process() -> dict[str, float]:
    return {"pid": os.getpid(), "pid_started_at": _started_at(os.getpid())}


@cache
def _started_at(own_pid: int) -> float:
    return psutil.Process(own_pid).create_time()


def _still_runs(pid: int, started_at: float) -> bool:
    try:
        # Two processes can work out one start time a little differently.
        return abs(psutil.Process(pid).create_time() - started_at) < 2
    except psutil.Error:
        return False


def _parts(db: sqlite3.Connection, take_id: str) -> tuple[list[Part], list[Part]]:
    """Those that are in the take, and those that have been taken out."""
    parts = {
        key: Part(-1 if place is None else place, Segment(*segment), key, chosen=chosen)
        for key, place, chosen, *segment in db.execute(
            "SELECT position, place, chosen, text, pause_before_ms, pause_after_ms, voice, emotion,"
            " language FROM segments WHERE take_id = ? ORDER BY place",
            (take_id,),
        )
    }
    for row in db.execute("SELECT * FROM versions WHERE take_id = ? ORDER BY number", (take_id,)):
        parts[row["position"]].versions.append(_version(row))
    retired = sum(part.position < 0 for part in parts.values())
    return list(parts.values())[retired:], list(parts.values())[:retired]


def _speakers(db: sqlite3.Connection, take_id: str) -> dict[str, Speaker]:
    rows = db.execute("SELECT * FROM speakers WHERE take_id = ?", (take_id,))
    return {row["tag"]: Speaker(row["voice"], row["name"]) for row in rows}


def _version_row(version: Version) -> tuple[object, ...]:
    findings = json.dumps([*map(asdict, version.findings)])
    reading = version.reading and _READING.dump_json(version.reading).decode()
    made = (version.number, version.seed, version.samples, version.working_s)
    return *made, findings, reading, version.text, version.checksum


def _version(row: sqlite3.Row) -> Version:
    findings = [Finding(**finding) for finding in json.loads(row["findings"])]
    reading = _READING.validate_json(row["reading"]) if row["reading"] else None
    made = (row["number"], row["seed"], row["samples"], row["working_s"])
    return Version(*made, findings, reading=reading, text=row["text"], checksum=row["checksum"])
