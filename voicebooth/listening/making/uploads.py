"""Zips that were uploaded on the page, kept until no draft or evaluation needs them."""

import io
import re
import secrets
import shutil
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from voicebooth.core.errors import InvalidInput, writing_to_disk
from voicebooth.listening.plans.folders import Folder
from voicebooth.listening.plans.items import Item, items_of
from voicebooth.listening.plans.plan import Plan
from voicebooth.listening.scores.store import Evaluations
from voicebooth.listening.store import Store
from voicebooth.studio.lines.reading import list_in, read_list

_KEPT_S = 24 * 3600

# The name of the upload that holds it, if it needs one; its lines; and what in it is not used.
UploadedList = tuple[str | None, list[Item], list[str]]


def add_upload(store: Store, source: BinaryIO) -> tuple[str, list[str]]:
    """Returns the name by which a plan refers to the zip, and the names of its clips."""
    with _stored(store, source) as path:
        return path.name, sorted(Folder(path).stems().values())


def add_list(store: Store, source: BinaryIO, is_zip: bool) -> UploadedList:
    """A list with nothing but ids and sentences is not kept, since the form's box can hold it."""
    with _stored(store, source if is_zip else _zipped_list(source.read())) as path:
        listed = read_list(path, confined=True)
        items = items_of(listed)
    if all(item.is_plain for item in items):
        path.unlink()
        return None, items, listed.notes
    return path.name, items, listed.notes


def locate_upload(store: Store, name: str) -> Path:
    """A plan that comes over HTTP can name an upload, and nothing else on this machine."""
    path = store.root / "uploads" / name
    if not (re.fullmatch(r"[0-9a-f]{20}\.zip", name) and path.exists()):
        raise InvalidInput("That zip is not among the uploads. Upload it again.")
    return path


def locate_for_edit(store: Store, plan: Plan, name: str) -> Path:
    """An edit may also keep a folder that the draft's `plan` has already."""
    folders = {part.folder for part in (*plan.systems, plan.reference) if part}
    return Path(name) if name in folders else locate_upload(store, name)


def is_upload(store: Store, path: Path) -> bool:
    return path.parent == store.root / "uploads"


def sweep_uploads(store: Store) -> None:
    drafts = [test.plan for test in store.all() if test.status == "draft"]
    plans = [*drafts, *Evaluations(store.database).plans().values()]
    # By name, since a plan may spell the data folder in another way.
    needed = {Path(path).name for plan in plans for path in plan.files}
    for path in (store.root / "uploads").glob("*.zip"):
        if path.name not in needed and path.stat().st_mtime < time.time() - _KEPT_S:
            path.unlink(missing_ok=True)


@contextmanager
def _stored(store: Store, source: BinaryIO) -> Iterator[Path]:
    """The upload is deleted again if the block refuses it."""
    path = store.root / "uploads" / f"{secrets.token_hex(10)}.zip"
    try:
        with writing_to_disk():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                shutil.copyfileobj(source, file)
        yield path
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def _zipped_list(data: bytes) -> BinaryIO:
    # Read as it came first: once zipped, a list that lacks its recordings would pass.
    list_in(data, "The list")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("list.csv", data)
    buffer.seek(0)
    return buffer
