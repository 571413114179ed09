"""Starts the real engine from a test, and reads what reached its engine."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import numpy as np
import psutil

from tests.support.records import whole_lines
from tests.support.served_models import MODELS
from tests.support.waiting import free_port, wait_until
from voicebooth.core.engine_settings import EngineSettings
from voicebooth.runtime.catalog import read_catalog
from voicebooth.runtime.gpu.cards import Card
from voicebooth.runtime.gpu.process import command

VLLM_COMMAND = Path(__file__).with_name("vllm")
ENGINE_PYTHON = Path(
    os.environ.get("REAL_ENGINE_PYTHON") or Path(__file__).parents[3] / ".venv-engine/bin/python"
)
# Runs the script that follows it in the engine's environment.
RUN_PROBE = [ENGINE_PYTHON, "-P", VLLM_COMMAND.with_name("importing.py")]
START_TIMEOUT_S = 900


@dataclass
class RealEngine:
    """One run of `vllm`, with `arguments` after the command's name."""

    folder: Path
    arguments: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)

    @classmethod
    def stock(cls, model_id, folder, *flags, weights=None):
        """As its makers would start it."""
        model = MODELS[model_id]
        arguments = ["serve", str(weights or model.hub_id), "--omni", "--trust-remote-code"]
        arguments += ["--deploy-config", model.deploy_config]
        arguments += ["--host", "127.0.0.1", "--port", str(free_port()), *flags]
        return cls(folder, arguments)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.arguments[self.arguments.index('--port') + 1]}"

    @property
    def key(self):
        return self.env.get("VLLM_API_KEY")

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

    def stage_process(self, number):
        [pid] = (each["pid"] for each in self.events("stage") if each["number"] == number)
        return psutil.Process(pid)

    def samples_sent(self, request):
        """For one of `requests`."""
        return np.fromfile(self.folder / f"{request['id']}.pcm", "<i2")

    def events(self, kind):
        lines = whole_lines(self.folder / "record.jsonl")
        return [json.loads(line) for line in lines if line.startswith(f'{{"event": "{kind}"')]

    def is_ready(self):
        with contextlib.suppress(httpx.TransportError):
            # Plain HTTP, and each call would read the certificates anew.
            return httpx.get(f"{self.url}/health", verify=False).is_success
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


def launch_environment(model):
    """What Voicebooth would give the model's engine on an L4, but with no key."""
    entry, card = read_catalog(EngineSettings())[model], Card("0", "NVIDIA L4", 22.5, 22.5)
    environment = command.environment(entry, str(ENGINE_PYTHON.with_name("vllm")), card, "")
    del environment["VLLM_API_KEY"]
    return environment


class WarmVllm:
    """A process that has imported vLLM-Omni, which is most of a start, and forks on request.

    It has the environment that Voicebooth gives an engine, and keeps its toys in `hub`.
    """

    def __init__(self, hub):
        self.hub = hub

    def __enter__(self):
        assert ENGINE_PYTHON.exists(), f"{ENGINE_PYTHON} is missing. Run `make test-engine`."
        # The path of a socket is limited to about 100 bytes, which pytest's folders can exceed.
        self._folder = tempfile.TemporaryDirectory()
        address = f"{self._folder.name}/socket"
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(address)
            listener.listen()
            self._process = subprocess.Popen(
                [VLLM_COMMAND, "warm", str(listener.fileno())],
                env=launch_environment("voxtral-tts") | {"REAL_ENGINE_HUB": str(self.hub)},
                stdin=subprocess.PIPE,
                pass_fds=[listener.fileno()],
            )
        # A drop-in for `vllm`. It also takes `python CODE`.
        self.command = [sys.executable, "-IS", str(VLLM_COMMAND.with_name("forking.py")), address]
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()
        self._folder.cleanup()

    @contextlib.contextmanager
    def serving(self, engine):
        with self._running(engine) as run:

            def ready():
                assert run.poll() is None, f"The server exited:\n{engine.log[-4000:]}"
                return engine.is_ready()

            wait_until(ready, START_TIMEOUT_S, poll_s=0.2)
            yield engine

    def resolve(self, command_lines, folder):
        """Put each list of arguments through the real parser and resolver, and serve nothing.

        Returns a `RealEngine` for each: see its `stages`, and its `log` where that is None.
        """
        engines = [
            RealEngine(folder / str(index), list(arguments), {"REAL_ENGINE_RESOLVE_ONLY": "1"})
            for index, arguments in enumerate(command_lines)
        ]
        for engine in engines:
            with self._running(engine) as run:
                run.wait(START_TIMEOUT_S)
        return engines

    @contextlib.contextmanager
    def _running(self, engine):
        engine.folder.mkdir(parents=True, exist_ok=True)
        env = os.environ | engine.env | {"REAL_ENGINE_DIR": str(engine.folder)}
        with (
            (engine.folder / "log").open("w") as log,
            subprocess.Popen(
                [*self.command, *engine.arguments], env=env, stdout=log, stderr=log
            ) as run,
        ):
            try:
                yield run
            finally:
                run.kill()
