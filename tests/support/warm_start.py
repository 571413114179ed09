"""Running the command in a fork of a process that has already imported its libraries.

Importing them is most of a start. Voicebooth's own modules are still imported afresh each time.
"""

import gc
import multiprocessing
import os
import subprocess
import sys
from functools import cache
from multiprocessing import forkserver
from pathlib import Path
from unittest.mock import patch

_LIBRARIES = ["aiohttp", "av", "gradio", "limits", "piper", "pyloudnorm", "regex", "soundfile"]
_LIBRARIES += ["pydantic_settings", "typer", "uvicorn", __name__]

_first_environment = None


def allow():
    """Only tests call this. A benchmark must see a real start."""
    global _first_environment
    _first_environment = dict(os.environ)


def suits(environment):
    """A library may read any variable as it is imported, so only our own settings may differ."""
    if not _first_environment or "forkserver" not in multiprocessing.get_all_start_methods():
        return False
    changed = {name for name, _ in environment.items() ^ _first_environment.items()}
    return all(name.startswith(("VOICEBOOTH_", "PYTEST_", "PYTHONPATH")) for name in changed)


class Fork:
    """The part of `subprocess.Popen` that the tests use. `outputs` are two paths to append to."""

    def __init__(self, arguments, environment, folder, outputs):
        self.args = arguments
        job = (arguments, environment, folder or Path.cwd(), outputs)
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
    context.set_forkserver_preload(_LIBRARIES)
    with patch.dict(os.environ, _first_environment, clear=True):
        forkserver.ensure_running()
    return context


def _run(arguments, environment, folder, outputs):
    # Or the collector would walk through, and so copy, all that the libraries made.
    gc.freeze()
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    for number, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT), number)
    sys.argv[1:] = arguments
    from cli.main import main

    main()
