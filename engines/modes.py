"""One short request for each way of using a model, to warm it up and to check it."""

from contextlib import suppress
from typing import Any

from core.audio import Audio
from core.engine_settings import EngineSettings
from core.errors import InvalidInput
from engines.models import REQUEST_TYPES
from engines.request import SpeechRequest
from presets import example_clip_path, example_voices
from presets.schema import Preset

SENTENCE = "The morning train was late again, so we walked along the river to the market."
_SEED = 1


def mode_requests(preset: Preset, settings: EngineSettings) -> dict[str, SpeechRequest]:
    """By the mode's name. It reads clips from disk, so call it in a thread."""
    kind = REQUEST_TYPES[preset.id]
    modes = preset.launch.modes if preset.launch else {"preset voice": {}}
    requests = {}
    for mode, fields in modes.items():
        # The settings may rule a mode out, as cloning is on a checkpoint without an encoder.
        with suppress(InvalidInput):
            requests[mode] = kind.parse(_filled(kind, fields), settings)
    return requests


def _filled(kind: type[SpeechRequest], fields: dict[str, Any]) -> dict[str, Any]:
    clips = {name: _clip(fields[name]) for name in kind.clip_fields if name in fields}
    optional: dict[str, Any] = {"seed": _SEED} if kind.draws_seed() else {}
    if "ref_audio" in fields:
        optional["ref_text"] = example_voices()[fields["ref_audio"]].transcript
    accepted = {name: value for name, value in optional.items() if kind.accepts(name)}
    return {"text": SENTENCE, **accepted, **fields, **clips}


def _clip(voice_id: str) -> Audio:
    import soundfile

    return Audio(*soundfile.read(example_clip_path(example_voices()[voice_id]), dtype="float32"))
