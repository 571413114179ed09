import importlib.util
import sys

import pytest

from tests.engines.sharing.described_machine import DESCRIBED, DescribedMachine
from tests.support.waiting import wait_until


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A described 24 GB card, for this process and for any that it starts."""
    described = DescribedMachine(tmp_path / "machine")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    for name, value in described.environment.items():
        monkeypatch.setenv(name, value)
    spec = importlib.util.spec_from_file_location("pynvml", DESCRIBED / "pynvml.py")
    nvml = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(nvml)
    monkeypatch.setitem(sys.modules, "pynvml", nvml)
    yield described
    wait_until(lambda: not described.running)
