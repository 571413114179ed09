"""The short requests that warm a model up and check it: each mode alone, and many at once."""

from contextlib import suppress
from itertools import cycle
from typing import Any

from voicebooth.core.audio import Audio
from voicebooth.core.engine_settings import EngineSettings
from voicebooth.core.errors import InvalidInput
from voicebooth.facts import example_clip_path, example_voices
from voicebooth.facts.schema import Preset
from voicebooth.models import request_type
from voicebooth.models.request import SpeechRequest

SENTENCE = "The morning train was late again, so we walked along the river to the market."
_SEED = 1
# Every text of the concurrent round takes longer than this to say.
_CONCURRENT_S = 1
_CONCURRENT_TEXTS = (
    SENTENCE,
    "Nobody had thought to bring an umbrella.",
    f"{SENTENCE} By the time that we got there, most of the stalls had closed.",
)


def mode_requests(preset: Preset, settings: EngineSettings) -> dict[str, SpeechRequest]:
    """By the mode's name. It reads clips from disk, so call it in a thread."""
    kind = request_type(preset.id)
    requests = {}
    for mode, fields in modes_of(preset).items():
        # The settings may rule a mode out, as cloning is on a checkpoint without an encoder.
        with suppress(InvalidInput):
            requests[mode] = kind.parse(_filled(kind, fields), settings)
    return requests


def concurrent_requests(
    preset: Preset, settings: EngineSettings, places: int
) -> list[SpeechRequest]:
    """Unlike requests that fill an engine's places, and none if it has one. Call it in a thread.

    Left to end by themselves, they would reach the second stage one by one. So all are cut off
    after nearly the same number of tokens, which also keeps the round short.
    """
    kind, modes = request_type(preset.id), modes_of(preset)
    weights = {mode: request.weight for mode, request in mode_requests(preset, settings).items()}
    tokens = _CONCURRENT_S * preset.rate_hz // (preset.samples_per_token or 1)
    texts, clips = cycle(_CONCURRENT_TEXTS), cycle(example_voices())
    requests: list[SpeechRequest] = []
    free = places
    for mode in [*weights] * places:
        # One that took every place would be alone.
        if weights[mode] > min(free, places - 1):
            continue
        free -= weights[mode]
        number = len(requests)
        # Each pair ends in one step, and the next pair with another length, which needs padding.
        unlike = {"seed": _SEED + number, "max_new_tokens": tokens + number // 2 % 2}
        fields: dict[str, Any] = {
            name: value for name, value in unlike.items() if kind.accepts(name)
        }
        fields |= modes[mode] | {"text": next(texts)}
        if "ref_audio" in fields:
            fields["ref_audio"] = next(clips)
        requests.append(kind.parse(_filled(kind, fields), settings))
    return requests


def modes_of(preset: Preset) -> dict[str, dict[str, Any]]:
    """Each mode's settings, in which a clip is the id of an example voice."""
    return preset.launch.modes if preset.launch else {"preset voice": {}}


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
