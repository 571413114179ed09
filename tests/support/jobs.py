"""Jobs for a worker process, which has to import them."""

import os
import time


def hold(mark):
    """Writes its process's id to `mark`, and works until that file has gone."""
    mark.with_suffix(".new").write_text(str(os.getpid()))
    mark.with_suffix(".new").replace(mark)
    while mark.exists():
        time.sleep(0.01)
    return os.getpid()


def spin():
    while True:
        pass


def swell(megabytes, keep_s):
    swell.held = b"x" * (megabytes * 1_000_000)
    time.sleep(keep_s)
    return os.getpid()


def lose_working_folder(monkeypatch, tmp_path):
    """A worker starts in the app's working folder, and so cannot once that has gone."""
    (tmp_path / "lost").mkdir()
    monkeypatch.chdir(tmp_path / "lost")
    (tmp_path / "lost").rmdir()
