"""How much disk each visitor's takes and clips take up."""

import json
from collections import Counter
from collections.abc import Collection

from voicebooth.core.audio import SAMPLE_BYTES
from voicebooth.core.people import OWNER, SHOWCASE, Person
from voicebooth.studio.storage.database import Database

# Clips are counted as if they were not compressed.
_CLIP_BYTES_PER_S = 24000 * SAMPLE_BYTES
# A file's last block and its rows, so that many tiny things are not free.
_BYTES_PER_FILE = 8192
_SIZES = f"""
    SELECT person, samples * {SAMPLE_BYTES} AS bytes
        FROM takes JOIN versions ON take_id = id
        WHERE {{whose}} AND id NOT IN (SELECT value FROM json_each(:running))
    UNION ALL SELECT person, 2 * length(CAST(text AS BLOB)) FROM takes WHERE {{whose}}
    UNION ALL SELECT person, duration_s * {_CLIP_BYTES_PER_S} FROM clips WHERE {{whose}}
    UNION ALL SELECT person, max(recording_s) * {_CLIP_BYTES_PER_S} FROM clips
        WHERE {{whose}} AND recording_id IS NOT NULL GROUP BY person, recording_id
"""


class DiskUse:
    """In bytes, as last measured. Where a visitor came from is kept in memory, never stored.

    The audio of the takes in `running` is left out, for the caller to count as it grows.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._bytes: Counter[str] = Counter()
        self._met: dict[str, Person] = {}

    def measure(self, person: Person, running: Collection[str]) -> None:
        """One indexed query, which is quick enough for the event loop."""
        if size := self._sizes("person = :id", person.id, running)[person.id]:
            self._bytes[person.id] = size
            self._met[person.id] = person
        else:
            self._bytes.pop(person.id, None)
            self._met.pop(person.id, None)

    def read_all(self, running: Collection[str]) -> Counter[str]:
        """Blocks. Hand the result to `replace`, back on the event loop."""
        return self._sizes("person != :id", OWNER.id, running)

    def replace(self, sizes: Counter[str]) -> None:
        self._bytes = sizes
        self._met = {id: person for id, person in self._met.items() if id in sizes}

    def of_visitor(self, person: Person) -> int:
        return self._sum([p for p in self._met.values() if p.counted_as == person.counted_as])

    def of_address(self, person: Person) -> int:
        return self._sum([p for p in self._met.values() if p.address == person.address])

    def of_all(self) -> int:
        return self._bytes.total()

    def _sum(self, people: list[Person]) -> int:
        return sum(self._bytes[person.id] for person in people)

    def _sizes(self, whose: str, person_id: str, running: Collection[str]) -> Counter[str]:
        sizes = _SIZES.format(whose=whose)
        with self._database.reading() as db:
            rows = db.execute(
                f"SELECT person, sum(bytes + {_BYTES_PER_FILE}) FROM ({sizes}) GROUP BY person",
                {"id": person_id, "running": json.dumps([*running])},
            )
            return Counter({person: int(size) for person, size in rows if person != SHOWCASE.id})
