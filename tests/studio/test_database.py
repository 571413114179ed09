import sqlite3
from contextlib import closing

import pytest

from core.errors import VoiceboothError
from studio.storage.database import Database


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
