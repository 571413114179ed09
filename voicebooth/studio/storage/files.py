"""Writing results into a folder of the user's, so that a kill at any moment harms none."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from voicebooth.core.errors import Conflict, InvalidInput, writing_to_disk
from voicebooth.studio.storage.database import DATABASE_FILE

Row = TypeVar("Row", bound=BaseModel)

_PARTIAL = "." + "[0-9a-f]" * 16 + ".partial"
_LIBRARY = (DATABASE_FILE, "takes", "clips", "listening")


def partial_beside(path: Path) -> Path:
    """A name for a file until it is whole."""
    return path.with_name(f".{secrets.token_hex(8)}.partial")


def protect_inputs(
    outputs: Iterable[Path | None], inputs: Iterable[str | Path | None], data_dir: Path
) -> None:
    """Refuse an output that is one of the inputs or of the library's files, by any name or link."""
    kept = [*filter(None, inputs), *(data_dir / name for name in _LIBRARY)]
    for output in filter(os.path.exists, filter(None, outputs)):
        places = (output, *output.resolve().parents)
        for source in filter(os.path.exists, kept):
            if any(place.samefile(source) for place in places):
                raise InvalidInput(
                    f"{source} is read here, and would be written over by {output}. "
                    "Give the output another name."
                )


def write_whole(path: Path, data: bytes) -> None:
    """A failure leaves no half-written file, and does not harm one that was there."""
    partial = partial_beside(path)
    try:
        with writing_to_disk():
            partial.write_bytes(data)
            partial.replace(path)
    except OSError as error:
        raise InvalidInput(f"{path} cannot be written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Make the folder, keep other runs out of it, and clear what a killed one left."""
    lock = FileLock(folder / ".voicebooth.lock", blocking=False, thread_local=False)
    try:
        with writing_to_disk():
            folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
    except Timeout:
        raise Conflict(f"Another run is writing to {folder}. Wait for it, or stop it.") from None
    except OSError as error:
        raise InvalidInput(f"{folder} cannot be used as a folder: {error.strerror}.") from error
    try:
        for path in folder.glob(_PARTIAL):
            path.unlink()
        yield
    finally:
        lock.release()


class Journal(Generic[Row]):
    """A row of JSON a line. One that a kill or a full disk tore is passed over."""

    def __init__(self, path: Path, kind: type[Row]) -> None:
        self._path = path
        self._kind = kind

    def read(self) -> list[Row]:
        data = self._path.read_bytes() if self._path.exists() else b""
        rows = []
        for line in data.splitlines():
            with suppress(ValidationError):
                rows.append(self._kind.model_validate_json(line))
        has_a_whole_line = b"\n" in data.lstrip() or data.endswith(b"}")
        if has_a_whole_line and not rows:
            raise Conflict(f"{self._path} is not Voicebooth's. Move it, or choose another folder.")
        return rows

    def append(self, row: Row) -> None:
        with writing_to_disk(), self._path.open("ab") as file:
            file.write(_line(row))

    def rewrite(self, rows: Iterable[Row]) -> None:
        write_whole(self._path, b"".join(map(_line, rows)))


def _line(row: BaseModel) -> bytes:
    return row.model_dump_json().encode() + b"\n"
