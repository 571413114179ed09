"""Copying a library that may be in use: a snapshot of the database, then the files it names."""

import os
import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from voicebooth.core.errors import InvalidInput, NotFound, StorageFull
from voicebooth.studio.storage.bucket.contents import loose_files, named_files, take_snapshot
from voicebooth.studio.storage.bucket.files import copy, each
from voicebooth.studio.storage.bucket.repair import follow_uploads, repair
from voicebooth.studio.storage.database import (
    DATABASE_FILE,
    Database,
    connect_to,
    naming_damage,
    new_id,
    require_known_format,
)

# The database has this name until all its audio is there, so a killed backup is no library.
_UNFINISHED = "unfinished"


@dataclass(frozen=True)
class Backup:
    """`size` is in bytes. `lacking` counts the files that rows named, and that were not there."""

    size: int
    lacking: int


def back_up(data_dir: Path, destination: Path) -> Backup:
    """Blocks. The copy is made beside `destination`, and gets that name only once it is whole."""
    destination = destination.resolve()
    _check_places(data_dir, destination)
    partial = destination.with_name(f"{destination.name}.{new_id()[:8]}.partial")
    try:
        with naming_damage(data_dir / DATABASE_FILE):
            (partial / _UNFINISHED).mkdir(parents=True)
            partial.chmod(0o700)
            made = _fill(partial, data_dir, destination)
            if destination.exists():
                # This fails if anything has been put there meanwhile.
                destination.rmdir()
            partial.rename(destination)
            return made
    except StorageFull:
        raise StorageFull(
            f"There is no room for a backup in {destination.parent}, and none was made."
        ) from None
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _check_places(data_dir: Path, destination: Path) -> None:
    if not (data_dir / DATABASE_FILE).is_file():
        raise NotFound(f"There is no library in {data_dir}. VOICEBOOTH_DATA_DIR says where it is.")
    if destination.is_relative_to(data_dir.resolve()):
        raise InvalidInput(f"{destination} is inside the library. Name a folder outside it.")
    if os.path.ismount(destination):
        raise InvalidInput(f"{destination} is a whole disk. Name a new folder on it.")
    if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise InvalidInput(
            f"{destination} is already there, and a backup writes over nothing. Name a new folder."
        )


def _fill(partial: Path, data_dir: Path, destination: Path) -> Backup:
    source, staging = data_dir / DATABASE_FILE, partial / _UNFINISHED
    with closing(connect_to(source)) as db:
        require_known_format(db, source)
        # An emptied file would pass for a new library.
        db.execute("SELECT count(*) FROM takes").fetchall()
        take_snapshot(db, staging / DATABASE_FILE)
    with closing(Database(staging)) as database, database.writing() as db:
        names = [*{*named_files(db), *loose_files(data_dir), *_evaluations(data_dir)}]
        copied = each(lambda name: _copy(data_dir / name, partial / name), names)
        lacking = repair(db, partial, dict(zip(names, copied, strict=True)))
        follow_uploads(db, data_dir, destination)
        db.execute("UPDATE takes SET status = 'interrupted' WHERE status = 'running'")
        # Or a bucket would take the copy for the library that wrote it.
        db.execute("PRAGMA application_id = 0")
    size = (staging / DATABASE_FILE).replace(partial / DATABASE_FILE).stat().st_size
    shutil.rmtree(staging)
    return Backup(size + sum(copied), lacking)


def _evaluations(data_dir: Path) -> list[str]:
    """With their clips, which a bucket goes without. Locks and partial files begin with a dot."""
    found = (path for path in data_dir.glob("evaluations/**/[!.]*") if path.is_file())
    return [path.relative_to(data_dir).as_posix() for path in found]


def _copy(source: Path, target: Path) -> int:
    """The bytes copied: none, if the file has gone since the snapshot."""
    try:
        copy(source, target)
        # Uploads expire by their age, and the key is for its owner's eyes.
        shutil.copystat(source, target)
    except FileNotFoundError:
        if source.exists():
            raise
        target.unlink(missing_ok=True)
        return 0
    return target.stat().st_size
