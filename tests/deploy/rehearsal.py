"""Runs the Dockerfile's steps without Docker, as a user who is not root, under one folder.

A fresh virtual environment stands for the image's Python. `IMAGE_PYTHON` names the interpreter that
it is made from. Unless `FULL_INSTALL` is set, the two installs of many gigabytes are only resolved.
Bytecode is not compiled ahead, to save time.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
USER = 1000
_IMAGE_FOLDERS = re.compile(r"(?<![\w/])(/opt/|/data\b)")
_PASSED_ON = re.compile(r"(?i)ssl_|_bundle|_proxy|^pip_cert|index|^hf_(hub_(?!cache)|endpoint)")
_HEAVY = re.compile(r"-r requirements-(gpu|transcribe)\.txt")
_ACCOUNTS = ("getent passwd", "install -d -o")


def instructions():
    text = re.sub(r"(?m)^#.*$|\\\n", "", (ROOT / "Dockerfile").read_text())
    return [tuple(line.split(None, 1)) for line in text.splitlines() if line.strip()]


def image_environment(folder):
    """The variables that the Dockerfile sets, with the image's folders under `folder`."""
    lines = [rest for word, rest in instructions() if word == "ENV"]
    pairs = shlex.split(_IMAGE_FOLDERS.sub(rf"{folder}\1", " ".join(lines)))
    return dict(pair.replace("$PATH", os.environ["PATH"]).split("=", 1) for pair in pairs)


def _ignored(folder, names):
    """As .dockerignore has it, which admits entries at the top by name."""
    admitted = re.findall(r"(?m)^!(.+)$", (ROOT / ".dockerignore").read_text())
    if Path(folder) == ROOT:
        return [name for name in names if not any(map(Path(name).match, admitted))]
    return ["__pycache__"]


class Rehearsal:
    def __init__(self, folder):
        self.folder = self.workdir = folder
        self.as_user = {"user": USER, "group": USER, "extra_groups": []} if not os.getuid() else {}
        self.env = {name: value for name, value in os.environ.items() if _PASSED_ON.search(name)}
        self.env |= {"PATH": f"{folder}/image/bin:/usr/bin:/bin", "HOME": str(folder)}
        self.start_command = self.health_command = None

    def build(self):
        # Root's own Python may lie where no other user can read it.
        python = "/usr/bin/python3" if self.as_user else sys.executable
        python = os.environ.get("IMAGE_PYTHON", python)
        pip = [sys.executable, "-m", "pip", "--isolated", "--python", self.folder / "image"]
        subprocess.run([python, "-m", "venv", "--without-pip", self.folder / "image"], check=True)
        subprocess.run([*pip, "install", "--quiet", "pip"], check=True)
        for word, rest in instructions():
            self._follow(word, _IMAGE_FOLDERS.sub(rf"{self.folder}\1", rest))

    def popen(self, command, **options):
        return subprocess.Popen(command, env=self.env, cwd=self.workdir, **self.as_user, **options)

    def _follow(self, word, rest):
        if word == "ENV":
            for pair in shlex.split(rest.replace("$PATH", self.env["PATH"])):
                self.env.update([pair.split("=", 1)])
        elif word == "WORKDIR":
            self.workdir = Path(rest)
            self.workdir.mkdir(parents=True, exist_ok=True)
        elif word == "COPY":
            self._copy(*(part for part in rest.split() if not part.startswith("--")))
        elif word == "RUN" and not rest.startswith(_ACCOUNTS):
            self._run(rest)
        elif word == "CMD":
            self.start_command = json.loads(rest)
        elif word == "HEALTHCHECK":
            self.health_command = json.loads(rest.partition("CMD")[2])
        if self.as_user and word in ("WORKDIR", "COPY"):
            subprocess.run(["chown", "-hR", f"{USER}:{USER}", self.folder], check=True)

    def _copy(self, *paths):
        *sources, target = paths
        for source in sources:
            if source == ".":
                shutil.copytree(ROOT, self.workdir / target, ignore=_ignored)
            else:
                assert not _ignored(ROOT, [source]), f".dockerignore leaves {source} out."
                shutil.copy(ROOT / source, self.workdir / target)

    def _run(self, script):
        if not os.environ.get("FULL_INSTALL") and (heavy := _HEAVY.search(script)):
            light = script.rpartition("&&")[2].replace(heavy[0], "")
            script += " --dry-run" + (f" && {light}" if " -r " in light else "")
        command = ["env", "UV_COMPILE_BYTECODE=0", "UV_NO_PROGRESS=1", "sh", "-c", script]
        assert self.popen(command).wait() == 0, script
