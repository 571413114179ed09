"""What the app holds while nobody is using it."""

import json
import signal
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field

import psutil

from tests.support.waiting import wait_until
from voicebooth.core.limits import MEGABYTE
from voicebooth.studio.storage.checkup import check_library

# Caches with a fixed size go on filling after the first round, and an allocator keeps free pages.
_MEMORY_SLACK_MB = 60
_BLOCKS_SLACK = 0.03


@dataclass(frozen=True)
class Vitals:
    memory_mb: int
    python_blocks: int
    threads: int
    open_files: int
    tasks: int
    temporary_files: int
    engine_requests: int
    stray_takes: int
    library_faults: list[str]
    task_names: list[str] = field(repr=False)

    def excess_over(self, first):
        """Whatever has not gone back to where it began."""
        most = {
            "memory_mb": first.memory_mb + _MEMORY_SLACK_MB,
            "python_blocks": first.python_blocks * (1 + _BLOCKS_SLACK),
            "open_files": first.open_files,
            "tasks": first.tasks,
            "temporary_files": first.temporary_files,
            "engine_requests": 0,
            "stray_takes": 0,
        }
        return self.library_faults + [
            f"{name} is {getattr(self, name)}, and began at {getattr(first, name)}"
            for name, limit in most.items()
            if getattr(self, name) > limit
        ]


def read_vitals(app, engines, temporary):
    process, inside = psutil.Process(app.process.pid), _ask(app)
    # SQLite sets a closed connection's file aside for the next one, so these follow the peak.
    spare = max(0, sum(file.path.endswith(".db") for file in process.open_files()) - 1)
    # Workers come and go, and the app holds a socket and a pipe to each.
    commands = [" ".join(child.cmdline()) for child in process.children()]
    spare += 2 * sum("popen_loky" in command for command in commands)
    open_files = process.num_fds() - spare
    checkup = check_library(app.data_dir)
    return Vitals(
        memory_mb=process.memory_info().rss // MEGABYTE,
        python_blocks=inside["blocks"],
        threads=process.num_threads(),
        open_files=open_files,
        tasks=len(inside["tasks"]),
        temporary_files=sum(path.is_file() for path in temporary.rglob("*")),
        engine_requests=sum(engine.record()["in_flight"] for engine in engines),
        stray_takes=_stray_takes(app.data_dir),
        library_faults=[*checkup.faults, *checkup.notes],
        task_names=inside["tasks"],
    )


def _ask(app):
    def answers():
        return [line for line in app.log.split("\n")[:-1] if line.startswith("vitals ")]

    before = len(answers())
    app.process.send_signal(signal.SIGUSR1)
    return json.loads(wait_until(lambda: answers()[before:])[0].removeprefix("vitals "))


def _stray_takes(data_dir):
    """Audio that no row leads to, and rows that still say `running`."""
    with closing(sqlite3.connect(data_dir / "voicebooth.db")) as db:
        statuses = dict(db.execute("SELECT id, status FROM takes"))
    folders = {folder.name for folder in (data_dir / "takes").glob("*")}
    return len(folders - statuses.keys()) + list(statuses.values()).count("running")
