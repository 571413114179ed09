"""The one SQLite database in the data folder, and its migrations."""

import secrets
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from voicebooth.core.errors import DatabaseDamaged, VoiceboothError, sqlite_code, writing_to_disk
from voicebooth.studio.storage.reserve import Reserve

T = TypeVar("T")

DATABASE_FILE = "voicebooth.db"
_MIGRATIONS = Path(__file__).with_name("migrations")
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_IOERR)
# A file that was emptied, and one with other bytes where text should be.
_DAMAGE_WORDS = ("no such table", "Could not decode")
_GONE = "its file has gone"


class Unsaved(VoiceboothError):
    """The copy in the bucket has stopped."""

    status = 503
    code = "unsaved"


def new_id() -> str:
    return secrets.token_hex(10)


def require_known_format(db: sqlite3.Connection, path: Path) -> int:
    """How many migrations the database has had. `path` is where its owner would look for it."""
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > (known := len(list(_MIGRATIONS.glob("*.sql")))):
        raise VoiceboothError(
            f"The library at {path} was written by a newer Voicebooth "
            f"(format {version}; this one reads up to {known}). Upgrade to open it."
        )
    return version


def database_damaged(path: Path, fault: object) -> DatabaseDamaged:
    return DatabaseDamaged(
        f"The library's database is damaged ({fault}).",
        advice=f"Stop Voicebooth, and put a backup in place of {path.parent}. "
        "`voicebooth doctor --library` says more.",
    )


@contextmanager
def naming_damage(path: Path) -> Iterator[None]:
    """Turn what SQLite says of a damaged database, or of a full disk, into our own errors."""
    try:
        with writing_to_disk():
            yield
    except sqlite3.DatabaseError as error:
        if not path.exists():
            raise database_damaged(path, _GONE) from error
        if sqlite_code(error) & 0xFF in _DAMAGE_CODES or str(error).startswith(_DAMAGE_WORDS):
            # Python quotes the text that it could not decode, and that is somebody's.
            raise database_damaged(path, str(error).partition(" with text")[0]) from error
        raise


def connect_to(path: Path, mode: str = "rw") -> sqlite3.Connection:
    """By default it makes no empty database in the place of one that has gone."""
    address = f"{path.absolute().as_uri()}?mode={mode}"
    return sqlite3.connect(
        address, timeout=30, isolation_level=None, check_same_thread=False, uri=True
    )


class Database:
    """Safe from any thread or process: no two uses share a connection at once. Uses block."""

    def __init__(self, data_dir: Path) -> None:
        self.path = data_dir / DATABASE_FILE
        self.reserve = Reserve(data_dir)
        # Why the copy in the bucket has stopped, while it has.
        self.unsaved = ""
        self._keeper_in_use = threading.Lock()
        try:
            self.reserve.cover(self._open)
        except (OSError, sqlite3.DatabaseError) as error:
            raise VoiceboothError(
                f"The library at {self.path} cannot be opened: {error}. "
                "Put a backup in its folder's place, or point VOICEBOOTH_DATA_DIR at another."
            ) from error

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with naming_damage(self.path), closing(self._connect()) as connection:
            yield connection

    def glance(self, query: str, *values: object) -> list[Any]:
        """A few rows for every take's start, where a new connection costs more than the query."""
        if not self.path.exists():
            raise database_damaged(self.path, _GONE)
        with self._keeper_in_use, naming_damage(self.path):
            return self._keeper.execute(query, values).fetchall()

    def require_saved(self) -> None:
        if self.unsaved:
            message = "The library is not being saved to its bucket, so anything new would be lost."
            raise Unsaved(message, advice=self.unsaved)

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """One transaction, which is on the disk when the block ends."""
        self.require_saved()
        return self._transaction()

    def change(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """One transaction that a full disk must not stop: it deletes, or keeps what was made."""

        def attempt() -> T:
            with self._transaction() as db:
                return work(db)

        return self.reserve.cover(attempt)

    def close(self) -> None:
        with self._keeper_in_use:
            self._keeper.close()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self.reading() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def _open(self) -> None:
        with writing_to_disk(), ExitStack() as on_failure:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with FileLock(self.path.with_name("migrate.lock")):
                # Held open, so that SQLite does not fold its log away after every use.
                self._keeper = on_failure.enter_context(closing(connect_to(self.path, "rwc")))
                self._migrate()
            on_failure.pop_all()

    def _connect(self) -> sqlite3.Connection:
        connection = connect_to(self.path)
        connection.row_factory = sqlite3.Row
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")
        return connection

    def _migrate(self) -> None:
        scripts = sorted(_MIGRATIONS.glob("*.sql"))
        version = require_known_format(self._keeper, self.path)
        self._keeper.row_factory = sqlite3.Row
        self._keeper.execute("PRAGMA foreign_keys = ON")
        self._keeper.execute("PRAGMA secure_delete = ON")
        self._keeper.execute("PRAGMA journal_mode = WAL")
        for number, script in enumerate(scripts[version:], version + 1):
            sql = script.read_text(encoding="utf-8")
            self._keeper.executescript(f"BEGIN; {sql}; PRAGMA user_version = {number}; COMMIT;")
        self._keeper.execute("SELECT 1 FROM sqlite_schema").fetchall()
