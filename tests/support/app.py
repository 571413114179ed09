"""Running the real command, and a real server, as a person would."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from tests.support import warm_start
from tests.support.waiting import wait_until

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-c", "from voicebooth.cli.main import main; main()"]


def environment(data_dir, **variables):
    """`variables` are settings by their lower-case names, or any variable in capitals."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("VOICEBOOTH_")}
    settings = {
        "data_dir": data_dir,
        "engine_state_dir": Path(data_dir).parent / "engine-state",
        "whisper_model": "off",
        "showcase": "false",
        "PYTHONPATH": ROOT,
    } | variables
    return kept | {
        name if name.isupper() else f"VOICEBOOTH_{name.upper()}": str(value)
        for name, value in settings.items()
    }


def run_command(data_dir, *arguments, cwd=None, **variables):
    command = [*COMMAND, *map(str, arguments)]
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, "stdout"), Path(folder, "stderr")]
        process = _start(command, environment(data_dir, **variables), cwd, outputs)
        try:
            status = process.wait()
        finally:
            process.kill()
        printed = (path.read_text(encoding="utf-8") for path in outputs)
        return subprocess.CompletedProcess(command, status, *printed)


def _start(command, variables, folder, outputs):
    for path in outputs:
        path.write_bytes(b"")
    is_this_tree = str(ROOT) in variables["PYTHONPATH"].split(os.pathsep)
    if command[: len(COMMAND)] == COMMAND and is_this_tree and warm_start.suits(variables):
        return warm_start.Fork(COMMAND, command[len(COMMAND) :], variables, folder, outputs)
    with outputs[0].open("ab") as stdout, outputs[1].open("ab") as stderr:
        return subprocess.Popen(command, env=variables, cwd=folder, stdout=stdout, stderr=stderr)


def attached(engines):
    """The flags that attach `{model: anything with a url}`."""
    return [f"--engine={model}={engine.url}" for model, engine in engines.items()]


def events_of(response):
    """The events of a streaming route, as they come."""
    for line in response.iter_lines():
        if line.startswith("data: "):
            yield json.loads(line.removeprefix("data: "))


class App:
    """`voicebooth serve` in a process of its own. A restart keeps the port and the data."""

    def __init__(self, folder, *flags, **variables):
        self.data_dir = Path(folder) / "data"
        self.log_path = Path(folder) / "serve.log"
        self.flags = flags
        self.variables = variables
        self.command = [*COMMAND, "serve"]
        self.port = 0

    def start(self):
        self.log_path.parent.mkdir(parents=True, exist_ok=True)
        self.process = _start(
            [*self.command, f"--port={self.port}", *self.flags],
            environment(self.data_dir, **self.variables),
            self.log_path.parent,
            [self.log_path, self.log_path],
        )
        self.port = int(wait_until(self._announced_port, timeout_s=180))
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = self.client()
        return self

    def client(self, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        # The server speaks plain HTTP, and reading the certificates takes a tenth of a second.
        options = {"timeout": 120, "trust_env": False, "verify": False}
        return httpx.Client(base_url=self.url, headers=headers, **options)

    def speak(self, model, text, client=None, seed=None, **settings):
        """Make a take through the player's route, and return its events."""
        order = {"model": model, "text": text, "settings": settings, "seed": seed}
        with (client or self.http).stream("POST", "/api/takes", json=order) as response:
            assert response.is_success, response.read()
            return list(events_of(response))

    @property
    def log(self):
        return self.log_path.read_text(encoding="utf-8")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.http.close()
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.kill()

    def _announced_port(self):
        assert self.process.poll() is None, self.log
        found = re.search(r"Voicebooth is at http://\S+:(\d+)\n", self.log)
        return found and found[1]

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
