"""`make bench`: each row against its baseline. It fails if one misses its target."""

import argparse
import os
import platform
import sys

from benchmarks.figures import HEADING, CannotMeasure
from benchmarks.rig import Rig
from benchmarks.rows import (
    batch,
    click,
    gaps,
    heavy,
    marking,
    memory,
    piper,
    segments,
    showcase,
    size,
    speech,
    start,
    visitors,
)

ROWS = {
    row.__name__: row
    for row in (
        click.click,
        click.stock,
        click.long_text,
        speech.api,
        speech.crowd,
        heavy.heavy,
        heavy.heavy_whisper,
        visitors.visitors,
        marking.marking,
        segments.indextts,
        gaps.gaps,
        piper.piper,
        piper.piper_memory,
        start.start,
        showcase.showcase,
        size.library,
        size.report,
        size.reading,
        memory.memory,
        batch.batch,
    )
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(ROWS)}")
    names = parser.parse_args().rows or list(ROWS)
    if unknown := set(names) - ROWS.keys():
        parser.error(f"there is no row {', '.join(unknown)}. Choose from {', '.join(ROWS)}.")
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}. Every engine but Piper is a stand-in.")
    print(f"\n{HEADING}", flush=True)
    with Rig() as rig:
        held = [_run(name, rig) for name in names]
    return not all(held)


def _run(name, rig):
    held = []
    try:
        for figure in ROWS[name](rig):
            print(figure, flush=True)
            held.append(figure.holds)
    except CannotMeasure as reason:
        print(f"| {name} | not measured: {reason} | | | **no** |", flush=True)
        return False
    return all(held)


if __name__ == "__main__":
    sys.exit(main())
