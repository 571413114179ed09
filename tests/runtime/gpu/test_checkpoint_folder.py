"""What a checkpoint lacks, and the folder of links that the engine is given in its place."""

from pathlib import Path

import huggingface_hub.constants
import pytest

from tests.support.hub_cache import snapshot_in
from tests.support.indextts_files import MAKERS_FILES, download, write_indextts_files
from voicebooth.core.engine_settings import EngineSettings
from voicebooth.runtime.catalog import read_catalog
from voicebooth.runtime.gpu.cards import Card
from voicebooth.runtime.gpu.process.checkpoint_folder import missing_files
from voicebooth.runtime.gpu.process.command import arguments


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    return tmp_path / "hub"


@pytest.fixture
def folder(tmp_path):
    return write_indextts_files("indextts-2", tmp_path / "step-4000")


@pytest.fixture
def served(tmp_path):
    card = Card("0", "NVIDIA L4", 22.5, 22.5)
    return lambda entry: Path(arguments(entry, 8000, 0.5, 900, tmp_path / "state", card)[1])


def checkpoint(place, model="indextts-2"):
    return read_catalog(EngineSettings(checkpoint=[f"tuned={model}:{place}"]))["tuned"]


@pytest.mark.parametrize("model", MAKERS_FILES)
@pytest.mark.parametrize("inside", ["", "checkpoints"])
def test_the_makers_layout_lacks_nothing_until_a_file_goes(tmp_path, model, inside):
    files = write_indextts_files(model, tmp_path / inside)
    assert missing_files(checkpoint(tmp_path, model)) == []
    (files / "s2mel.pth").unlink()
    assert missing_files(checkpoint(tmp_path, model)) == ["s2mel.pth"]


def test_a_checkpoint_of_the_other_version_lacks_that_versions_files(folder):
    assert "codec.pth" in missing_files(checkpoint(folder, "indextts-2.5"))


def test_nothing_is_asked_of_a_hub_id_another_model_or_a_folder_with_a_config(tmp_path):
    assert missing_files(checkpoint("our-lab/narrator")) == []
    assert missing_files(checkpoint(tmp_path, "gepard")) == []
    (tmp_path / "config.json").write_text('{"gpt_checkpoint": "tuned.pth"}')
    assert missing_files(checkpoint(tmp_path)) == []


def test_campplus_is_lent_to_a_checkpoint_whose_folder_is_left_as_it_was(folder, cache, served):
    before = sorted(folder.rglob("*"))
    download(entry := checkpoint(folder), cache)
    served(entry)
    links = served(entry)
    assert (links / "campplus/campplus_cn_common.bin").is_file()
    assert (links / "gpt.pth").samefile(folder / "gpt.pth")
    assert sorted(folder.rglob("*")) == before


def test_each_launch_sees_the_folder_as_it_now_is_and_its_own_parts_win(folder, cache, served):
    download(entry := checkpoint(folder), cache)
    served(entry)
    (folder / "campplus").mkdir()
    assert (served(entry) / "campplus").samefile(folder / "campplus")


def test_the_engine_is_left_to_fetch_what_is_absent_or_half_downloaded(cache, served):
    entry = checkpoint("our-lab/narrator")
    assert served(entry) == Path("our-lab/narrator")
    download(entry, cache)
    assert (served(entry) / "gpt.pth").is_file()
    (snapshot_in(cache, entry.weights) / "gpt.pth").unlink()
    assert served(entry) == Path("our-lab/narrator")


def test_where_links_cannot_be_made_the_folder_itself_is_served(folder, tmp_path, served, caplog):
    (tmp_path / "state").touch()
    assert served(checkpoint(folder)) == folder
    assert "could not be linked" in caplog.text
