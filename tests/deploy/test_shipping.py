"""There is no Docker engine in these tests: files are validated, and steps are run by hand."""

import io
import re
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

import httpx
import psutil
import pytest

from tests.deploy.rehearsal import ROOT, Rehearsal
from tests.support.waiting import free_port, wait_until

pytestmark = pytest.mark.shipping

TOOLS = Path(sys.executable).parent


@pytest.mark.parametrize(
    ("tool", "path", "mistake"),
    [
        (["hadolint"], "Dockerfile", (":v0.30.0", ":latest")),
        (
            ["check-jsonschema", "--builtin-schema", "vendor.compose-spec"],
            "deploy/compose.yaml",
            ("shm_size", "shm-size"),
        ),
        (["kubernetes-validate", "--strict"], "deploy/kubernetes.yaml", ("replicas:", "replica:")),
        (["kubernetes-validate", "--strict"], "deploy/kubernetes-indextts.yaml", ("env:", "envs:")),
    ],
)
def test_what_we_ship_passes_a_validator_that_notices_a_mistake(tool, path, mistake, tmp_path):
    spoilt = tmp_path / Path(path).name
    spoilt.write_text((ROOT / path).read_text().replace(*mistake))
    command = [TOOLS / tool[0], *tool[1:]]
    assert subprocess.run([*command, ROOT / path]).returncode == 0
    assert subprocess.run([*command, spoilt]).returncode != 0


@pytest.mark.timeout(1800)
def test_the_dockerfiles_steps_install_and_start_the_app_for_a_user_who_is_not_root():
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as folder:
        image = Rehearsal(Path(folder))
        image.build()
        image.env["VOICEBOOTH_PORT"] = port = str(free_port())
        image.env["VOICEBOOTH_HOST"], image.env["VOICEBOOTH_PUBLIC"] = "127.0.0.1", "true"
        quiet = {"stderr": subprocess.DEVNULL}
        assert image.popen(image.health_command, **quiet).wait() != 0
        app = image.popen(image.start_command)
        try:
            wait_until(
                lambda: app.poll() or not image.popen(image.health_command, **quiet).wait(), 200, 1
            )
            assert psutil.Process(app.pid).uids().effective != 0
            assert "Voicebooth" in httpx.get(f"http://127.0.0.1:{port}", timeout=60).text
            assert image.popen(["voicebooth", "say", "Hello from here.", "-o", "a.wav"]).wait() == 0
        finally:
            app.terminate()
        assert app.wait() == 0
        with wave.open(io.BytesIO(Path(folder, "data/a.wav").read_bytes())) as speech:
            assert speech.getnframes() > speech.getframerate() / 2
        manifest = (ROOT / "deploy/kubernetes-indextts.yaml").read_text()
        [site] = set(re.findall(r"PYTHONPATH, value: /(\S+)}", manifest))
        assert Path(folder, site, "voicebooth_indextts.py").exists()
        assert list(Path(folder, "data/huggingface").rglob("*.onnx"))
