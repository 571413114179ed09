import importlib.util
import shutil
import sys
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants

from tests.runtime.gpu.described import disks, host
from tests.runtime.gpu.described_machine import DESCRIBED, DescribedMachine
from tests.runtime.gpu.hub import Hub
from tests.support.waiting import wait_until


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A described 24 GB card, for this process and for any that it starts."""
    described = DescribedMachine(tmp_path / "machine")
    for name in ("CUDA_VISIBLE_DEVICES", "CC", "LD_LIBRARY_PATH", "VLLM_USE_FLASHINFER_SAMPLER"):
        monkeypatch.delenv(name, raising=False)
    for name, value in described.environment.items():
        monkeypatch.setenv(name, value)
    spec = importlib.util.spec_from_file_location("pynvml", DESCRIBED / "pynvml.py")
    nvml = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(nvml)
    monkeypatch.setitem(sys.modules, "pynvml", nvml)
    monkeypatch.setattr(shutil, "disk_usage", disks.disk_usage)
    monkeypatch.setattr(Path, "read_text", host.read_text)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    yield described
    wait_until(lambda: not described.running)


@pytest.fixture
def hub(machine, monkeypatch, tmp_path):
    """The machine downloads from it, into `hub.cache`. `hub.asked` holds each request's path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.asked, hub.cache = [], tmp_path / "hub"
        threading.Thread(target=hub.serve_forever, args=[0.02], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HOME", str(hub.cache))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.delenv("VOICEBOOTH_DOWNLOAD_WEIGHTS")
        yield hub
        hub.shutdown()
