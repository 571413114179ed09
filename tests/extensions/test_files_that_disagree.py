"""A model whose files do not agree stops the start, with a message that says what to mend."""

import sys

import pytest

from tests.support.served_models import MODELS
from voicebooth.core.extensions import VARIABLE, BadExtension
from voicebooth.core.settings import Settings
from voicebooth.facts import all_presets
from voicebooth.models import request_types
from voicebooth.runtime.pool import open_pool

PRESET, REQUEST = "presets/models/voxcpm2.yaml", "engines/models/voxcpm2.py"


@pytest.fixture
def extension(write_the_guides_model, tmp_path, monkeypatch):
    """This process looks for models anew, and forgets the added one afterwards."""

    def forget():
        all_presets.cache_clear()
        request_types.cache_clear()
        sys.modules.pop("voicebooth_engines_models.voxcpm2", None)

    monkeypatch.setenv(VARIABLE, str(write_the_guides_model(tmp_path / "mine")))
    forget()
    yield tmp_path / "mine"
    forget()


async def refusal():
    with pytest.raises(BadExtension) as refused:
        async with open_pool(Settings()):
            pass
    return refused.value.message


@pytest.mark.parametrize(
    ("file", "old", "new", "meant"),
    [
        (PRESET, "id: voxcpm2", "id: voxcpm", "The preset voxcpm has no request type"),
        (PRESET, "id: voxcpm2", "id: gepard", "has the id gepard, which another preset has"),
        (PRESET, "rate_hz: 48000\n", "", "voxcpm2.yaml needs `rate_hz`"),
        (PRESET, "[en, zh]", "[en, zh", "voxcpm2.yaml is not YAML"),
        (PRESET, "max_tokens: 2048\n", "", "needs `max_tokens` in its preset"),
        (PRESET, "reference:", "# reference:", "only if, its preset has `reference`"),
        (PRESET, "own voice: {}", "own voice: {speed: 2}", "sets `speed`, which is not one"),
        (REQUEST, '"voxcpm2"', '"gepard"', "GepardRequest and VoxCPM2Request are both for gepard"),
        (REQUEST, "    context_tokens = 4096\n", "", "does not set `context_tokens`"),
        (REQUEST, "def own_fields", "def _own_fields", "is called `own_fields`"),
        (REQUEST, "import Clip", "import Klip", "voxcpm2.py cannot be loaded, line 5: ImportError"),
    ],
)
async def test_each_disagreement_is_named(extension, file, old, new, meant):
    (extension / file).write_text((extension / file).read_text().replace(old, new))
    assert meant in await refusal()


async def test_a_request_type_needs_its_preset(extension):
    (extension / PRESET).unlink()
    assert "there is no preset with the id 'voxcpm2'" in await refusal()


async def test_a_file_cannot_hide_one_of_the_products(extension):
    (extension / REQUEST).rename(extension / "engines/models/gepard.py")
    assert "both hold gepard.py" in await refusal()


async def test_a_folder_that_is_no_extension_is_named(extension, monkeypatch):
    monkeypatch.setenv(VARIABLE, f"{extension}, {extension}-typo")
    assert "mine-typo, which has no presets/models" in await refusal()


def test_every_model_that_we_launch_has_its_facts_in_tests_models():
    assert {preset.id for preset in all_presets().values() if preset.launch} == MODELS.keys()
