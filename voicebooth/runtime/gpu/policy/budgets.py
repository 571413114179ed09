"""What each model was measured to use and to take to load, kept from one run to the next."""

from contextlib import suppress
from pathlib import Path

from pydantic import PositiveFloat, TypeAdapter

from voicebooth.runtime.announcement import write_private
from voicebooth.runtime.catalog import Entry


class Budgets:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._measured: dict[str, float] = {}
        # A file that is missing or damaged only means measuring again.
        with suppress(OSError, ValueError):
            self._measured = TypeAdapter(dict[str, PositiveFloat]).validate_json(path.read_bytes())

    def measured_gib(self, entry: Entry) -> float | None:
        return self._measured.get(_key(entry))

    def load_s(self, entry: Entry) -> float:
        """Zero if it has never been loaded here."""
        return self._measured.get(_load_key(entry), 0)

    def record(self, entry: Entry, used_gib: float) -> None:
        self._keep(_key(entry), round(used_gib, 2))

    def record_load(self, entry: Entry, load_s: float) -> None:
        self._keep(_load_key(entry), max(load_s, 0.01))

    def _keep(self, key: str, value: float) -> None:
        self._measured[key] = value
        with suppress(OSError):
            write_private(self._path, self._measured)


def _load_key(entry: Entry) -> str:
    return f"seconds to load {entry.model} from {entry.weights}"


def _key(entry: Entry) -> str:
    """A new estimate from the owner sets an old measurement aside."""
    return f"{entry.model} from {entry.weights}, estimated at {entry.estimate_gib:g}"
