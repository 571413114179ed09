"""What the fork server of `warm_start` does as it imports this, so that no start need do it.

Nothing here may read a setting or look for models, because each start brings its own. Every fork
inherits the usual voice with its noise, so two servers' first Piper takes can be the same.
"""

import asyncio
import gc
import os
from importlib import import_module
from pathlib import Path

import yaml

_PIPER = Path(__file__).parents[2] / "presets/models/piper.yaml"
_MODULES = ["av", "gradio", "pyloudnorm", "soundfile", "soxr", "huggingface_hub.file_download"]
_MODULES += ["voicebooth.cli.main", "voicebooth.cli.server", "tests.support.warm_start"]


async def _warm():
    from tests.support.piper_once import share_voices
    from voicebooth.reading.spelling import load_rules
    from voicebooth.runtime.piper_voices import PiperVoices

    for name in _MODULES:
        import_module(name)
    load_rules(["en", "es", "zh"])
    share_voices()
    preset = yaml.safe_load(_PIPER.read_bytes())
    voices, usual = PiperVoices(preset["hub_id"]), preset["voices"][0]["name"]
    # A pool of threads would not outlive the fork.
    if os.environ.get("ORT_INTRA_OP_NUM_THREADS") == "1" and voices.is_downloaded(usual):
        await voices.load(usual).task


gc.disable()
asyncio.run(_warm())
# Or the collector of each fork would walk through, and so copy, all that was made here.
gc.freeze()
gc.enable()
