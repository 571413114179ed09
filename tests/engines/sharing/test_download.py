"""Fetching weights with the real hub client, from a hub of the test's own."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from core.errors import EngineUnavailable
from core.settings import Settings
from engines.pool import open_pool
from tests.engines.sharing.test_processes import speak

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Engines run only on Linux.")

COMMIT = "a" * 40
WEIGHTS = b"weights"
REFUSALS = {"mistralai": (403, "GatedRepo"), "nobody": (404, "RepoNotFound")}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        refused = [answer for owner, answer in REFUSALS.items() if f"/{owner}/" in self.path]
        status, code = refused[0] if refused else (200, "")
        self.body = WEIGHTS
        if "/tree/" in self.path:
            file = {"type": "file", "path": "model.bin", "size": len(WEIGHTS), "oid": "b" * 40}
            self.body = json.dumps([file]).encode()
        elif self.path.startswith("/api/"):
            files = [{"rfilename": "model.bin"}]
            self.body = json.dumps({"id": "a/b", "sha": COMMIT, "siblings": files}).encode()
        self.send_response(status)
        headers = {"X-Error-Code": code, "X-Repo-Commit": COMMIT, "ETag": f'"{"b" * 40}"'}
        for name, value in (headers | {"Content-Length": len(self.body)}).items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(machine, monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.delenv("VOICEBOOTH_DOWNLOAD_WEIGHTS")
        yield tmp_path / "hub"
        hub.shutdown()


async def test_weights_that_cannot_be_had_are_named_and_cost_no_loaded_model(machine, cache):
    async with open_pool(Settings(checkpoint=["mine=voxtral-tts:nobody/nothing"])) as pool:
        await speak(pool, "gepard")
        assert next(cache.glob("*gepard-1.0/snapshots/*/model.bin")).read_bytes() == WEIGHTS
        with pytest.raises(EngineUnavailable, match=r"gated.*huggingface.co/mistralai.*HF_TOKEN"):
            await speak(pool, "voxtral-tts")
        with pytest.raises(EngineUnavailable, match="weights were not found"):
            await speak(pool, "mine")
        assert [launch.is_gone for launch in machine.launches] == [False]


async def test_offline_with_no_weights_says_so(machine, cache, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    async with open_pool(Settings()) as pool:
        with pytest.raises(EngineUnavailable, match="Check the connection"):
            await speak(pool, "gepard")
