"""A machine whose GPUs exist only as a description, and whose engines are real processes.

The product is not told. It finds `pynvml` on its path, `vllm` where the setting says, and weights
in the hub's cache.
"""

import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from tests.support.records import whole_lines
from tests.support.served_models import MODELS
from voicebooth.facts import all_presets

ROOT = Path(__file__).parents[3]
DESCRIBED = Path(__file__).with_name("described")
T4 = {"gib": 16, "name": "Tesla T4", "capability": (7, 5)}
USUAL = {
    "driver": ("580.95", 13000),
    "complaint": None,
    "disk_gib": 500,
    "shm_gib": 8,
    "host_gib": 64,
    # The files about control groups, by their paths.
    "cgroups": {},
}
# What the described `vllm` and the real serving code run.
_BASIC_PROGRAMS = ("sh", "sleep", "dirname")
_REAL_PATH = os.environ["PATH"]

needs_gcc = pytest.mark.skipif(not shutil.which("gcc"), reason="This machine has no gcc.")


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@dataclass
class Launch:
    pid: int
    stage_pid: int
    arguments: list[str]
    env: dict[str, str]
    nvcc: str | None
    uses_gib: float

    def flag(self, name):
        return self.arguments[self.arguments.index(name) + 1] if name in self.arguments else None

    @property
    def model(self):
        config, presets = self.flag("--deploy-config"), all_presets().values()
        return next(one.id for one in presets if one.launch and one.launch.deploy_config == config)

    @property
    def is_gone(self):
        return not is_alive(self.pid) and not is_alive(self.stage_pid)


class DescribedMachine:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "launches.jsonl").touch()
        vllm = folder / "environment/bin/vllm"
        vllm.parent.mkdir(parents=True)
        vllm.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{DESCRIBED}/launch.py" "$@"\n')
        vllm.chmod(0o755)
        self.describe(24)
        self.environment = {
            "DESCRIBED_MACHINE": str(folder),
            "PYTHONPATH": f"{DESCRIBED}:{ROOT}",
            "VOICEBOOTH_VLLM_COMMAND": str(vllm),
            "VOICEBOOTH_ENGINE_STATE_DIR": str(folder / "state"),
            "VOICEBOOTH_DOWNLOAD_WEIGHTS": "false",
        }

    def describe(self, *cards, others_gib=0, in_container=False, scripts=(), vllm=None, **facts):
        """A card is its GiB, or a dict as `T4` is. `facts` replace those of `USUAL`.

        `others_gib` is on the first card. `scripts` steer the first launches, one each.
        `vllm` is the command that a launch becomes, in place of the light stand-in.
        With `peak_gib`, a launch holds that much for a moment.
        """
        stand_in = [sys.executable, "-m", "tests.support.stand_in"]
        cards = [card if isinstance(card, dict) else {"gib": card} for card in cards]
        machine = {
            **USUAL,
            **facts,
            "cards": [
                card | {"others_gib": 0 if index else others_gib}
                for index, card in enumerate(cards)
            ],
            "in_container": in_container,
            "scripts": list(scripts),
            "engine": vllm or stand_in,
            "uses_gib": {one.deploy_config: one.uses_gib for one in MODELS.values()},
        }
        (self.folder / "draft").write_text(json.dumps(machine))
        (self.folder / "draft").replace(self.folder / "machine.json")

    def give_python(self, *, headers=True):
        """Make a virtual environment of the one that `vllm` is in, so that it has a Python."""
        home = Path(sys.base_prefix)
        if not headers:
            home = self.folder / "python-without-headers"
            (home / "bin").mkdir(parents=True)
            (home / sys.platlibdir).symlink_to(Path(sys.base_prefix, sys.platlibdir))
        (self.folder / "environment/pyvenv.cfg").write_text(f"home = {home / 'bin'}\n")
        (self.folder / "environment/bin/python").symlink_to(Path(sys.executable).resolve())

    def path_with(self, *programs):
        """A PATH with the basic programs, and these and earlier ones of the real machine's."""
        folder = self.folder / "programs"
        folder.mkdir(exist_ok=True)
        for name in (*_BASIC_PROGRAMS, *programs):
            if not (folder / name).exists():
                (folder / name).symlink_to(shutil.which(name, path=_REAL_PATH))
        return str(folder)

    @property
    def launches(self):
        lines = whole_lines(self.folder / "launches.jsonl")
        return [Launch(**json.loads(line)) for line in lines]

    @property
    def running(self):
        return [launch.model for launch in self.launches if not launch.is_gone]
