"""Starts the real serving code from a test, and reads what reached its engine."""

import contextlib
import json
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import psutil

from tests.support.served_models import MODELS
from tests.support.waiting import free_port, wait_until

VLLM_COMMAND = Path(__file__).with_name("vllm")
ENGINE_PYTHON = Path(
    os.environ.get("REAL_ENGINE_PYTHON") or Path(__file__).parents[3] / ".venv-engine/bin/python"
)
START_TIMEOUT_S = 900


@dataclass
class RealEngine:
    """One run of `vllm`, with `arguments` after the command's name."""

    folder: Path
    arguments: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)

    @classmethod
    def stock(cls, model_id, folder, *flags, **env):
        model = MODELS[model_id]
        arguments = ["serve", model.hub_id, "--omni", "--trust-remote-code"]
        arguments += ["--deploy-config", model.deploy_config]
        arguments += ["--host", "127.0.0.1", "--port", str(free_port()), *flags]
        return cls(folder, arguments, env)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.arguments[self.arguments.index('--port') + 1]}"

    @property
    def log(self):
        return self._read("log")

    @property
    def stages(self):
        """Each stage's resolved settings, or None if the command line was refused."""
        return next((start["stages"] for start in self.events("start")), None)

    @property
    def requests(self):
        return self.events("request")

    @property
    def aborts(self):
        return len(self.events("abort"))

    @property
    def process(self):
        return psutil.Process(int(self._read("pid")))

    def events(self, kind):
        *whole_lines, _ = self._read("record.jsonl").split("\n")
        return [json.loads(line) for line in whole_lines if line.startswith(f'{{"event": "{kind}"')]

    def is_ready(self):
        if pid := self._read("pid"):
            assert psutil.pid_exists(int(pid)), f"The server exited:\n{self.log[-4000:]}"
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/health").is_success
        return False

    def _read(self, name):
        path = self.folder / name
        return path.read_text(errors="replace") if path.exists() else ""


def look_up(record, path):
    """The value at a dotted path in a recorded request, or None."""
    with contextlib.suppress(LookupError):
        for step in path.split("."):
            record = record[int(step) if step.isdigit() else step]
        return record
    return None


@contextlib.contextmanager
def serving(engines):
    """Run all of `engines` at once. They share one import, which is most of the wait."""
    with _forked(engines) as parent:

        def ready():
            assert parent.poll() is None, f"The servers exited:\n{engines[0].log[-4000:]}"
            return all(engine.is_ready() for engine in engines)

        wait_until(ready, START_TIMEOUT_S, poll_s=0.5)
        yield engines


def resolve(command_lines, folder):
    """Put each list of arguments through the real parser and resolver, and serve nothing.

    Returns a `RealEngine` for each: see its `stages`, and its `log` where that is None.
    """
    engines = [
        RealEngine(folder / str(index), list(arguments), {"REAL_ENGINE_RESOLVE_ONLY": "1"})
        for index, arguments in enumerate(command_lines)
    ]
    with _forked(engines) as parent:
        assert parent.wait(START_TIMEOUT_S) == 0
    return engines


@contextlib.contextmanager
def _forked(engines):
    assert ENGINE_PYTHON.exists(), f"{ENGINE_PYTHON} is missing. Run `make test-engine`."
    jobs = []
    for engine in engines:
        engine.folder.mkdir(parents=True, exist_ok=True)
        env = engine.env | {"REAL_ENGINE_DIR": str(engine.folder)}
        jobs.append({"arguments": engine.arguments, "env": env})
    parent = psutil.Popen([VLLM_COMMAND, "fork", json.dumps(jobs)], stdin=subprocess.DEVNULL)
    try:
        yield parent
    finally:
        family = [parent, *parent.children(recursive=True)] if parent.is_running() else []
        for process in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        parent.wait()
