"""A server notes its engines in the data folder, so that a command beside it can use them."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from voicebooth.facts import all_presets
from voicebooth.runtime.catalog import Entry

_FILE = "server-engines.json"


@contextmanager
def announcing(data_dir: Path, entries: dict[str, Entry]) -> Iterator[None]:
    added = [asdict(entry) for entry in entries.values() if _is_flagged(entry)]
    if not added:
        yield
        return
    # On a full disk the server still serves; the command beside it says what it lacks.
    with suppress(OSError):
        write_private(data_dir / _FILE, {"server": _identity(os.getpid()), "entries": added})
    try:
        yield
    finally:
        with suppress(OSError):
            (data_dir / _FILE).unlink()


def with_announced(data_dir: Path, own: dict[str, Entry]) -> dict[str, Entry]:
    """Our entries, and what a running server has attached or added that we have not."""
    try:
        note = json.loads((data_dir / _FILE).read_bytes())
        if _identity(note["server"][0]) != note["server"]:
            return own
        theirs = {fields["name"]: Entry(**fields) for fields in note["entries"]}
    except (OSError, ValueError, LookupError, TypeError):
        return own
    return own | theirs | {name: entry for name, entry in own.items() if _is_flagged(entry)}


def write_private(path: Path, content: Any) -> None:
    """Write JSON that only this user can read, and that nobody sees half-written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}")
    draft.touch(0o600)
    draft.write_text(json.dumps(content))
    draft.replace(path)


def _is_flagged(entry: Entry) -> bool:
    return not entry.is_added and (bool(entry.url) or entry.name not in all_presets())


def _identity(pid: int) -> list[float] | None:
    """A process id alone may since have gone to another program."""
    import psutil

    try:
        return [pid, psutil.Process(pid).create_time()]
    except psutil.Error:
        return None
