"""Zips that were uploaded on the page, kept until no draft needs them."""

import re
import secrets
import shutil
import time
from pathlib import Path
from typing import BinaryIO

from core.errors import InvalidInput, writing_to_disk
from listening.plans.folders import Folder
from listening.plans.plan import Plan
from listening.store import Store

_KEPT_S = 24 * 3600


def add_upload(store: Store, source: BinaryIO) -> tuple[str, list[str]]:
    """Returns the name by which a plan refers to the zip, and the names of its clips."""
    path = store.root / "uploads" / f"{secrets.token_hex(10)}.zip"
    try:
        with writing_to_disk():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                shutil.copyfileobj(source, file)
        return path.name, sorted(Folder(path).stems().values())
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def locate_upload(store: Store, name: str) -> Path:
    """A plan that comes over HTTP can name an upload, and nothing else on this machine."""
    path = store.root / "uploads" / name
    if not (re.fullmatch(r"[0-9a-f]{20}\.zip", name) and path.exists()):
        raise InvalidInput("That zip is not among the uploads. Upload it again.")
    return path


def locate_for_edit(store: Store, plan: Plan, name: str) -> Path:
    """An edit may also keep a folder that the draft's `plan` has already."""
    return Path(name) if name in _paths(plan) else locate_upload(store, name)


def is_upload(store: Store, path: Path) -> bool:
    return path.parent == store.root / "uploads"


def _paths(plan: Plan) -> set[str]:
    return {part.folder for part in (*plan.systems, plan.reference) if part and part.folder}


def sweep_uploads(store: Store) -> None:
    needed = {path for test in store.all() if test.status == "draft" for path in _paths(test.plan)}
    for path in (store.root / "uploads").glob("*.zip"):
        if str(path) not in needed and path.stat().st_mtime < time.time() - _KEPT_S:
            path.unlink(missing_ok=True)
