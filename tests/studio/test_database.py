import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.app import ROOT
from voicebooth.core.errors import VoiceboothError
from voicebooth.studio.storage.database import Database


def test_a_library_from_a_newer_release_is_refused_untouched(tmp_path):
    Database(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "voicebooth.db")) as db:
        db.execute("PRAGMA user_version = 999")
    before = (tmp_path / "voicebooth.db").read_bytes()
    with pytest.raises(VoiceboothError, match="newer Voicebooth"):
        Database(tmp_path)
    assert (tmp_path / "voicebooth.db").read_bytes() == before


def test_a_damaged_library_is_named_and_left_alone(tmp_path):
    (tmp_path / "voicebooth.db").write_bytes(b"not a database" * 100)
    with pytest.raises(VoiceboothError, match=r"voicebooth\.db cannot be opened"):
        Database(tmp_path)
    assert (tmp_path / "voicebooth.db").read_bytes() == b"not a database" * 100


# SQLite gives a limit on the size of files the same code as a quota.
PAST_A_LIMIT = """
import pathlib, resource, sys
from voicebooth.studio.storage.database import Database

database = Database(pathlib.Path(sys.argv[1]))
resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))
with database.writing() as db:
    db.execute("CREATE TABLE large AS SELECT zeroblob(4000000)")
"""


def test_a_write_that_the_system_refuses_is_not_called_damage(tmp_path):
    command = [sys.executable, "-c", PAST_A_LIMIT, tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert "StorageFull: The disk is full" in done.stderr.splitlines()[-1]
