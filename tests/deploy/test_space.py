"""The upload, by the real hub client, to a hub of the test's own."""

import base64
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from tests.deploy.rehearsal import ROOT, instructions
from voicebooth.facts import all_presets

pytestmark = pytest.mark.shipping


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        old = [{"type": "file", "path": "engines/gone.py", "size": 1, "oid": "a"}]
        self.answer(old if "/tree/" in self.path else {"id": "you/booth", "sdk": self.server.sdk})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        url = f"http://127.0.0.1:{self.server.server_port}/spaces/you/booth"
        if "/preupload/" in self.path:
            mode = {"uploadMode": "regular", "shouldIgnore": False}
            return self.answer({"files": [file | mode for file in json.loads(body)["files"]]})
        if "/commit/" in self.path:
            self.server.changes += map(json.loads, body.splitlines())
        elif self.path.endswith("/create"):
            self.server.created = json.loads(body)
        return self.answer({"url": url, "commitUrl": f"{url}/commit/a", "commitOid": "a"})

    def answer(self, content):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.changes, server.sdk = [], "docker"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def upload(hub, folder, token="hf_test"):
    env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    env |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(folder)}
    env |= {"HF_TOKEN": token, "HF_HUB_DISABLE_XET": "1"}
    command = [sys.executable, ROOT / "deploy/space.py", "you/booth"]
    return subprocess.run(command, env=env, capture_output=True, text=True)


def test_the_tracked_files_go_up_as_a_docker_space(hub, tmp_path):
    result = upload(hub, tmp_path)
    assert "spaces/you/booth" in result.stdout, result.stderr
    assert (hub.created["type"], hub.created["sdk"]) == ("space", "docker")
    files = {
        change["value"]["path"]: base64.b64decode(change["value"]["content"])
        for change in hub.changes
        if change["key"] == "file"
    }
    _, front_matter, readme = files["README.md"].decode().split("---\n", 2)
    assert ("EXPOSE", str(yaml.safe_load(front_matter)["app_port"])) in instructions()
    hub_ids = sorted(preset.hub_id for preset in all_presets().values())
    assert sorted(yaml.safe_load(front_matter)["models"]) == hub_ids
    assert readme.strip() == (ROOT / "README.md").read_text().strip()
    assert files["Dockerfile"] == (ROOT / "Dockerfile").read_bytes()
    assert files["presets/voices/piper-lj.flac"].startswith(b"fLaC")
    assert not [name for name in files if ".venv" in name or "__pycache__" in name]
    assert {"key": "deletedFile", "value": {"path": "engines/gone.py"}} in hub.changes


def test_another_kind_of_space_is_not_overwritten(hub, tmp_path):
    hub.sdk = "gradio"
    assert "another kind of Space" in upload(hub, tmp_path).stderr
    assert not hub.changes


def test_with_no_token_it_says_how_to_sign_in(hub, tmp_path):
    result = upload(hub, tmp_path, token="")
    assert result.returncode == 1
    assert "hf auth login" in result.stderr
