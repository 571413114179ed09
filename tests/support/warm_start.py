"""Running the command in a fork of a process that has already imported its modules.

That is most of a start. `warmed.py` says what is done ahead.
"""

import importlib
import multiprocessing
import os
import pkgutil
import subprocess
import sys
from functools import cache
from multiprocessing import forkserver
from pathlib import Path
from unittest.mock import patch

_ROOT = str(Path(__file__).parents[2])
# Beside our own settings: what no import reads, and what `_run` has read again.
_MAY_DIFFER = {"PATH", "CUDA_VISIBLE_DEVICES", "DESCRIBED_MACHINE"}
_MAY_DIFFER |= {"PYTHONPATH", "HF_HUB_CACHE", "HF_HUB_OFFLINE"}

_first_environment = None


def allow():
    """Only tests call this. A benchmark must see a real start."""
    global _first_environment
    _first_environment = dict(os.environ)


def suits(environment):
    """A library may read any variable as it is imported, so only those that we know may differ."""
    if not _first_environment or "forkserver" not in multiprocessing.get_all_start_methods():
        return False
    changed = {name for name, _ in environment.items() ^ _first_environment.items()}
    return all(name.startswith(("VOICEBOOTH_", "PYTEST_")) for name in changed - _MAY_DIFFER)


class Fork:
    """The part of `subprocess.Popen` that the tests use. `outputs` are two paths to append to."""

    def __init__(self, command, arguments, environment, folder, outputs):
        self.args = arguments
        job = (command, arguments, environment, folder or Path.cwd(), outputs)
        process = self._process = _context().Process(target=_run, args=job)
        process.start()
        self.pid, self.kill, self.terminate = process.pid, process.kill, process.terminate

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        os.kill(self.pid, number)


@cache
def _context():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.support.warmed"])
    with patch.dict(os.environ, _first_environment | {"PYTHONPATH": _ROOT}, clear=True):
        forkserver.ensure_running()
    return context


def _run(command, arguments, environment, folder, outputs):
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    for number, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT), number)
    sys.path[:0] = folders = [str(folder), *environment["PYTHONPATH"].split(os.pathsep)]
    own_modules = {found.name for found in pkgutil.iter_modules(set(folders) - {_ROOT})}
    sys.modules.pop("sitecustomize", None)
    if own_modules & sys.modules.keys():
        # The test brings its own version of what is imported already, so the start must be real.
        os.execv(command[0], [*command, *arguments])
    if "sitecustomize" in own_modules:
        importlib.import_module("sitecustomize")
    importlib.reload(importlib.import_module("huggingface_hub.constants"))
    sys.argv[1:] = arguments
    from voicebooth.cli.main import main

    main()
