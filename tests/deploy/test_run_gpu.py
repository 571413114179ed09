"""What `make run-gpu` does before it installs anything: it chooses a Python, and checks."""

import subprocess
import sys

import pytest

from deploy import engine_python
from tests.runtime.gpu.described_machine import T4, DescribedMachine, needs_gcc
from tests.support.app import ROOT, environment

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Engines run only on Linux.")


@pytest.fixture
def pythons(tmp_path, monkeypatch):
    """Describes the machine's Pythons. The first is the app's, and `-` means without headers."""

    def describe(*versions, has_cxx=False):
        paths = {}
        for version in versions:
            path = paths[version.rstrip("-")] = tmp_path / version / "python"
            path.parent.mkdir()
            path.write_text(f"#!/bin/sh\necho {version.rstrip('-')} {path.parent}\n")
            path.chmod(0o755)
            if not version.endswith("-"):
                path.with_name("Python.h").touch()
        monkeypatch.setattr(sys, "executable", str(tmp_path / versions[0] / "python"))
        monkeypatch.setattr(engine_python, "find", paths.get)
        monkeypatch.setattr("shutil.which", lambda name: has_cxx)

    return describe


@pytest.mark.parametrize(
    ("versions", "has_cxx", "chosen"),
    [
        (["3.11", "3.12"], False, "3.11"),
        (["3.14", "3.11", "3.12"], False, "3.12"),
        (["3.13", "3.11"], True, "3.11"),
        (["3.13"], True, "3.13"),
        (["3.12-", "3.11"], False, "3.11"),
        (["3.12-"], False, "3.12-"),
    ],
)
def test_the_engine_gets_a_python_that_it_installs_on(pythons, versions, has_cxx, chosen):
    pythons(*versions, has_cxx=has_cxx)
    assert engine_python.choose().parent.name == chosen


@pytest.mark.parametrize(("version", "why"), [("3.14", "3.14."), ("3.13", "without a C++")])
def test_with_no_such_python_it_says_which_to_name(pythons, version, why):
    pythons(version)
    for attempt in (engine_python.choose, lambda: engine_python.named(version)):
        with pytest.raises(SystemExit, match=r"ENGINE_PYTHON=python3\.12") as refusal:
            attempt()
        assert why in refusal.value.code


def test_an_installed_engine_is_kept_and_one_that_no_longer_runs_is_not(tmp_path):
    def prepare():
        script = [sys.executable, "-m", "deploy.engine_python", tmp_path / "env", ""]
        subprocess.run(script, cwd=ROOT, check=True)

    prepare()
    (tmp_path / "env/bin/vllm").touch()
    prepare()
    assert (tmp_path / "env/bin/vllm").exists()
    (tmp_path / "env/bin/python").unlink()
    prepare()
    assert (tmp_path / "env/bin/python").exists()
    assert not (tmp_path / "env/bin/vllm").exists()


@needs_gcc
@pytest.mark.parametrize(
    ("card", "facts", "meant"),
    [
        (T4, {}, "Tesla T4 has 7.5"),
        (24, {"disk_gib": 9}, "engine takes about 13 GiB"),
        (24, {}, ""),
    ],
)
def test_make_installs_the_engine_only_on_a_machine_that_passes(tmp_path, card, facts, meant):
    machine = DescribedMachine(tmp_path / "machine")
    machine.describe(card, **facts)
    # The real Makefile, with an installer that only says that it was reached.
    make = ["make", "run-gpu", f"BIN={sys.prefix}/bin", "INSTALL=echo installing >&2; false"]
    (tmp_path / "Makefile").symlink_to(ROOT / "Makefile")
    (tmp_path / ".venv").mkdir()
    for name in ("requirements.txt", "requirements-gpu.txt", "pyproject.toml", ".venv/.app"):
        (tmp_path / name).touch()
    variables = environment(tmp_path / "data", **machine.environment)
    variables.pop("CUDA_VISIBLE_DEVICES", None)
    run = subprocess.run(make, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert meant in run.stderr
    assert ("installing" in run.stderr) == (not meant), run.stderr
