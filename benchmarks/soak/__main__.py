"""`make soak`. It fails if a visitor is wronged, or if the app ends up holding more."""

import argparse
import asyncio
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.processes import PUBLISHED, Engine
from benchmarks.soak.crowd import STALL_S, Crowd
from benchmarks.soak.disk import Disk, enter_own_mounts
from benchmarks.soak.hardships import HARDSHIPS, HardVisitor
from benchmarks.soak.visitor import Visitor
from benchmarks.soak.vitals import read_vitals
from tests.listening.rig import KEY, open_test
from tests.support.app import App, attached

_UNATTENDED_S = 2
# Past the wait for a lost tab, and then the app's keep-alive of idle connections to engines.
_SETTLE_S = _UNATTENDED_S + 8


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--visitors", type=int, default=16, help="how many at a time")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=6)
    options = parser.parse_args()
    enter_own_mounts()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        disk = stack.enter_context(Disk(folder / "data").mounted())
        engines = {model: stack.enter_context(Engine(model)) for model in PUBLISHED}
        app = stack.enter_context(_public_app(folder, engines))
        faults = _soak(app, list(engines.values()), folder / "tmp", disk, options)
        faults += _complaints(app)
    print("\n".join(f"FAULT {fault}" for fault in faults) or "No fault was found.")
    return bool(faults)


def _public_app(folder, engines):
    (folder / "tmp").mkdir()
    app = App(
        folder,
        "--public",
        *attached(engines),
        api_key=KEY,
        engine_parallel="indextts-2.5=4",
        engine_stall_s=STALL_S,
        unattended_s=_UNATTENDED_S,
        # Every visitor here has the same address.
        address_factor=1000,
        whisper_model="openai/whisper-base",
        TMPDIR=folder / "tmp",
    )
    app.command = [sys.executable, "-m", "benchmarks.soak.watched", "serve"]
    return app


def _soak(app, engines, temporary, disk, options):
    """The first round only warms the app up, and what it then holds is where it began."""
    with app.client(KEY) as owner:
        link = open_test(owner, "mos")["link"].strip("/").rpartition("/")[2]
        hardships = _possible(owner.get("/api/me").json()["transcribes"], disk)
    crowd, faults, first = Crowd(app.url, engines, link, options.seed, disk, hardships), [], None
    for number in range(1, options.rounds + 1):
        asyncio.run(crowd.round(options.visitors, 60 * options.minutes / options.rounds))
        time.sleep(_SETTLE_S)
        with app.client(KEY) as owner:
            # This stores any rows that a full disk put off, as the app would within a minute.
            owner.get("/api/takes").raise_for_status()
        vitals = read_vitals(app, engines, temporary)
        first = first or vitals
        print(f"After round {number}: {vitals}", flush=True)
        excess = vitals.excess_over(first)
        faults += [f"after round {number}, {what}" for what in excess]
        if number == 1 or vitals.tasks > first.tasks:
            print("  Tasks:", ", ".join(vitals.task_names), flush=True)
    print(", ".join(f"{name} {count}" for name, count in sorted(crowd.tally.items())))
    print(f"{crowd.compared:,} samples were compared with what was ordered.")
    wanted = (
        deed.__name__ for deed in (*hardships, Visitor.delete_my_data, Visitor.speak_with_piper)
    )
    faults += [f"{name} never happened" for name in wanted if not crowd.tally[name]]
    return faults + [f"{count} times, {fault}" for fault, count in crowd.faults.items()]


def _possible(has_whisper, disk):
    hardships = [*HARDSHIPS]
    if not has_whisper:
        print("LEFT OUT: Whisper's readings. Run `make transcribe` to have them.")
        hardships.remove(HardVisitor.have_whisper_read)
    if not disk.can_fill:
        print("LEFT OUT: the full disk. This machine does not let a process mount one of its own.")
        hardships.remove(HardVisitor.meet_a_full_disk)
    return hardships


def _complaints(app):
    _, *lines = (line for line in app.log.splitlines() if not line.startswith("vitals "))
    if any("Traceback" in line or "never retrieved" in line for line in lines):
        return ["the app's log holds an exception:\n" + "\n".join(lines[:200])]
    return []


if __name__ == "__main__":
    sys.exit(main())
