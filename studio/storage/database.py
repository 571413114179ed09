"""The one SQLite database in the data folder, and its migrations."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock

from core.errors import VoiceboothError, writing_to_disk

DATABASE_FILE = "voicebooth.db"
_MIGRATIONS = Path(__file__).with_name("migrations")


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


class Database:
    """Safe from any thread or process: each use has a connection of its own. Uses block."""

    def __init__(self, data_dir: Path) -> None:
        self.path = data_dir / DATABASE_FILE
        try:
            with writing_to_disk():
                data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
                with FileLock(data_dir / "migrate.lock"):
                    # Held open, so that SQLite does not fold its log away after every use.
                    self._keeper = self._connect()
                    self._migrate()
        except (OSError, sqlite3.DatabaseError) as error:
            raise VoiceboothError(
                f"The library at {self.path} cannot be opened: {error}. "
                "Mend it, or point VOICEBOOTH_DATA_DIR at another folder."
            ) from error

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with closing(self._connect()) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which is on the disk when the block ends."""
        with writing_to_disk(), closing(self._connect()) as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def close(self) -> None:
        self._keeper.close()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=30, isolation_level=None, check_same_thread=False
        )
        connection.row_factory = sqlite3.Row
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")
        return connection

    def _migrate(self) -> None:
        scripts = sorted(_MIGRATIONS.glob("*.sql"))
        version = require_known_format(self._keeper, self.path)
        self._keeper.execute("PRAGMA journal_mode = WAL")
        for number, script in enumerate(scripts[version:], version + 1):
            sql = script.read_text(encoding="utf-8")
            self._keeper.executescript(f"BEGIN; {sql}; PRAGMA user_version = {number}; COMMIT;")
        self._keeper.execute("SELECT 1 FROM sqlite_schema").fetchall()
