"""How full a batch keeps an engine, and how its memory grows with its list."""

import subprocess

from benchmarks.figures import Figure
from benchmarks.processes import Pace
from benchmarks.rig import SENTENCE
from benchmarks.rows.memory import peak_mb
from tests.support.app import COMMAND, environment
from voicebooth.facts import get_preset

_MODEL = "gepard"


def batch(rig):
    """Gepard is the fastest model, and so leaves a batch the least time for its own work."""
    engine = rig.engines[_MODEL].restart()
    _peak_mb_for(rig, engine, [f"{SENTENCE} This is line {n}." for n in range(200)])
    requests, places = engine.record()["requests"], get_preset(_MODEL).parallel
    busy_s = sum(each["ended_at"] - each["received_at"] for each in requests)
    took_s = max(e["ended_at"] for e in requests) - min(e["received_at"] for e in requests)
    what = f"a batch's rate on Gepard, against what its {places} parallel places allow"
    detail = f"{200 / took_s:.1f} lines a second, {200 * places / busy_s:.1f}"
    yield Figure(what, busy_s / places / took_s, "times", "at least", 0.9, detail)

    engine.restart(Pace(0, 0))
    few, many = (
        _peak_mb_for(rig, engine, [f"This is line {n}." for n in range(count)])
        for count in (500, 5000)
    )
    what = "peak memory of a batch of 5,000 lines, over one of 500"
    yield Figure(what, many - few, "MB", "under", 100, f"{many:.0f} MB, {few:.0f} MB")
    engine.restart()


def _peak_mb_for(rig, engine, lines):
    folder = rig.new_folder()
    (folder / "list.txt").write_text("\n".join(lines), encoding="utf-8")
    flags = "--output=out", f"--model={_MODEL}", f"--engine={_MODEL}={engine.url}"
    command = subprocess.Popen(
        [*COMMAND, "batch", "list.txt", *flags],
        cwd=folder,
        env=environment(folder / "data"),
        stderr=subprocess.DEVNULL,
    )
    peak = peak_mb(command.pid, command.wait)
    assert (command.returncode, len([*folder.glob("out/*.wav")])) == (0, len(lines))
    return peak
