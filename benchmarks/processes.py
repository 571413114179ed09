"""Engines and baselines, each in a process of its own."""

import os
import subprocess
import sys
from dataclasses import dataclass

import httpx

from tests.support.app import ROOT
from tests.support.waiting import free_port, wait_until

_START_S = 180


class Server:
    """`python -m MODULE ARGUMENTS --port N`. It keeps its port when it is started again."""

    ready_path = "/"

    def __init__(self, module, *arguments, **variables):
        self.command = [sys.executable, "-m", module, *arguments]
        self.variables = variables
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=_START_S, trust_env=False)

    def start(self, *flags):
        self.process = subprocess.Popen(
            [*self.command, *flags, f"--port={self.port}"],
            cwd=ROOT,
            env=os.environ | self.variables,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        wait_until(self._answers, _START_S, poll_s=0.02)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        assert self.process.poll() is None, f"This command failed: {self.process.args}"
        try:
            return self.http.get(self.ready_path).is_success
        except httpx.TransportError:
            return False

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self.http.close()


@dataclass(frozen=True)
class Pace:
    first_chunk_s: float
    real_time_factor: float
    jitter_s: float = 0


# The makers' real-time factors, and a first chunk in the middle of their 30 to 70 ms.
PUBLISHED = {
    "breeze-tts-2": Pace(0.05, 0.32),
    "voxtral-tts": Pace(0.05, 0.10),
    "gepard": Pace(0.05, 0.04),
    "indextts-2.5": Pace(0.05, 0.21),
}


class Engine(Server):
    ready_path = "/health"

    def __init__(self, model):
        super().__init__("tests.support.stand_in", "serve", model)
        self.model = model
        self.pace = PUBLISHED[model]

    def start(self):
        flags = (f"--{name.replace('_', '-')}={value}" for name, value in vars(self.pace).items())
        return super().start(*flags)

    def restart(self, pace=None):
        """With an empty record, at the published pace unless another is given."""
        self.kill()
        self.pace = pace or PUBLISHED[self.model]
        return self.start()

    def record(self):
        return self.http.get("/stand-in/record").json()
