"""Makes the engine's empty environment, with a Python that its pins install on."""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from voicebooth.runtime.gpu.preflight.compiler import about_python

UV = [sys.executable, "-m", "uv"]
# Every pinned package that needs compiling has a wheel for these.
WITH_WHEELS = ("3.12", "3.11")
# Here one has none, and is C++.
WITH_COMPILER = "3.13"
HOW_TO_NAME = (
    "Name one, as in `make run-gpu ENGINE_PYTHON=python3.12`. "
    "If there is none, `.venv/bin/uv python install 3.12` fetches it."
)


def find(request: str) -> Path | None:
    """A path, a command or a version, as uv takes them."""
    search = [*UV, "python", "find", "--system", "--no-project", "--no-python-downloads", request]
    found = subprocess.run(search, capture_output=True, text=True)
    return None if found.returncode else Path(found.stdout.strip())


def objection(python: Path) -> str | None:
    version, _ = about_python(python)
    if version in WITH_WHEELS or (version == WITH_COMPILER and shutil.which("c++")):
        return None
    unless = " without a C++ compiler" if version == WITH_COMPILER else ""
    return f"The engine cannot be installed on Python {version}{unless}. It needs 3.11 or 3.12."


def candidates() -> Iterator[Path]:
    yield Path(sys.executable)
    yield from filter(None, map(find, (*WITH_WHEELS, WITH_COMPILER)))


def choose() -> Path:
    """The app's own Python if it will do as well as any other."""

    def drawbacks(python: Path) -> tuple[bool, bool]:
        version, headers = about_python(python)
        return not (headers / "Python.h").exists(), version not in WITH_WHEELS

    if usable := [python for python in candidates() if not objection(python)]:
        return min(usable, key=drawbacks)
    sys.exit(f"{objection(Path(sys.executable))} {HOW_TO_NAME}")


def named(request: str) -> Path:
    if not (python := find(request)):
        sys.exit(f"There is no Python called {request!r}. {HOW_TO_NAME}")
    if why := objection(python):
        sys.exit(f"{why} {HOW_TO_NAME}")
    return python


def can_stay(folder: Path, wanted: Path | None) -> bool:
    """An installed engine is replaced only if it no longer runs, or another Python is named."""
    with suppress(OSError, subprocess.SubprocessError):
        present = about_python(folder / "bin" / "python")
        if wanted:
            return present == about_python(wanted)
        return (folder / "bin" / "vllm").exists()
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("python", nargs="?", help="a path, a command or a version")
    options = parser.parse_args()
    wanted = named(options.python) if options.python else None
    if not can_stay(options.folder, wanted):
        python = str(wanted or choose())
        make = [*UV, "venv", "--quiet", "--clear", "--python", python, str(options.folder)]
        sys.exit(subprocess.run(make).returncode)


if __name__ == "__main__":
    main()
