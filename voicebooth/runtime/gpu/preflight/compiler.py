"""Whether Triton will be able to compile its launcher, which every model needs at start."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from voicebooth.runtime.gpu.causes import GET_COMPILER
from voicebooth.runtime.gpu.preflight.check import Check

_WAIT_S = 60
# Where Triton looks for the headers. Debian's default scheme would name /usr/local.
_ABOUT_PYTHON = """
import sysconfig
print(sysconfig.get_python_version(), sysconfig.get_path("include", "posix_prefix"))
"""


def check_compiler(python: Path) -> Check:
    """Chooses the compiler as Triton does, and has it compile what Triton's launcher includes."""
    path = os.pathsep.join([str(python.parent), *os.get_exec_path()])
    chosen = os.environ.get("CC")
    names = ["gcc", "clang"] if chosen is None else [chosen]
    compiler = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
    if not compiler and chosen is not None:
        return _fault(f"CC is {chosen!r}, which is not one program. Unset it, or name gcc there.")
    if not compiler:
        return _fault(
            f"The engine needs a C compiler, and there is no gcc or clang. {GET_COMPILER}"
        )
    try:
        version, headers = about_python(python)
        complaint = _compile(compiler, headers)
    except (OSError, subprocess.SubprocessError) as error:
        return _fault(f"The engine's Python or its compiler does not run: {error}.")
    if complaint is None:
        return Check("Compiler", f"{compiler}, with the headers of Python {version}")
    if "Python.h" in complaint or "pyconfig.h" in complaint:
        return _fault(
            f"The engine needs the headers of Python {version}, and {headers} lacks them. Install "
            f"them: on Debian or Ubuntu, `apt install python{version}-dev`."
        )
    return _fault(f"The C compiler {compiler} does not work: {complaint}. {GET_COMPILER}")


def about_python(python: Path) -> tuple[str, Path]:
    """Its version, as in 3.12, and the folder where its headers belong."""
    answer = subprocess.check_output(
        [python, "-I", "-c", _ABOUT_PYTHON], text=True, timeout=_WAIT_S
    )
    version, _, headers = answer.strip().partition(" ")
    return version, Path(headers)


def _compile(compiler: str, headers: Path) -> str | None:
    """The compiler's first error, if it has one."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "trial.c")
        source.write_text("#include <stdlib.h>\n#include <Python.h>\n")
        run = subprocess.run(
            [compiler, source, "-shared", "-fPIC", f"-I{headers}", "-o", source.with_suffix(".so")],
            env=os.environ | {"LC_ALL": "C"},
            capture_output=True,
            errors="replace",
            timeout=_WAIT_S,
        )
    if not run.returncode:
        return None
    errors = (line.partition("error: ")[2] for line in run.stderr.splitlines())
    return next(filter(None, errors), f"it ended with status {run.returncode}")


def _fault(found: str) -> Check:
    return Check("Compiler", found, "fault")
