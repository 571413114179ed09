"""A toy of Gepard's codec restores from the hub's cache and decodes, with no network."""

import json
import os
import subprocess
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import pytest

from tests.support.app import ROOT
from tests.support.real_engine.launch import RUN_PROBE, launch_environment
from voicebooth.core.engine_settings import EngineSettings
from voicebooth.runtime.catalog import read_catalog

pytestmark = pytest.mark.engine

PROBE = Path(__file__).parents[1] / "support/real_engine/probes/gepard_codec.py"


@pytest.fixture(scope="module")
def gepard():
    return read_catalog(EngineSettings())["gepard"]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gepard-codec")
    environment = launch_environment("gepard")
    environment["PYTHONPATH"] += f"{os.pathsep}{ROOT}"
    environment |= {"HF_HUB_CACHE": str(folder / "hub"), "CUDA_VISIBLE_DEVICES": ""}
    # Offline mode would hide an attempt to reach the hub.
    environment |= {"HF_HUB_OFFLINE": "0", "TRANSFORMERS_OFFLINE": "0"}
    run = subprocess.run(
        [*RUN_PROBE, PROBE, "report.json"],
        cwd=folder,
        env=environment,
        capture_output=True,
    )
    assert run.returncode == 0, run.stderr.decode()[-4000:]
    return json.loads((folder / "report.json").read_text())


def test_the_file_that_is_downloaded_ahead_is_all_that_the_codec_needs(gepard, report):
    file = f"{report['codec_id'].split('/')[1]}.nemo"
    assert any(fnmatch(file, each) for each in gepard.launch.also_fetches[report["codec_id"]])
    assert report["fetches"] == []


def test_each_frame_becomes_the_presets_number_of_samples(gepard, report):
    per_frame = gepard.preset.samples_per_token
    assert [len(chunk) for chunk in report["chunks"]] == [10 * per_frame, 21 * per_frame]


def test_the_sound_is_the_same_without_the_speaker_encoders_weights(report):
    assert np.std(report["stock_samples"]) > 1e-3
    np.testing.assert_allclose(np.concatenate(report["chunks"]), report["stock_samples"], atol=1e-5)


def test_left_alone_nemo_fetches_its_speaker_encoder(report):
    """When a newer NeMo fails this, voicebooth_https.py has no more work to do."""
    assert report["fetches_left_alone"] == [
        "https://huggingface.co/Edresson/Speaker_Encoder_H_ASP/resolve/main/pytorch_model.bin"
    ]


def test_any_other_url_is_still_asked_of_the_network(report):
    assert report["other_url"]["fetches"] == [report["other_url"]["asked"]]
