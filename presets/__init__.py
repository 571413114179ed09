"""What each model is: data files, and their typed loader."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from core.errors import NotFound
from presets.schema import Emotions, ExampleVoice, Language, Preset

_FOLDER = Path(__file__).parent


def _read(path: Path) -> Any:
    return yaml.safe_load(path.read_bytes())


@cache
def all_presets() -> dict[str, Preset]:
    presets = [Preset(**_read(path)) for path in sorted((_FOLDER / "models").glob("*.yaml"))]
    return {preset.id: preset for preset in sorted(presets, key=lambda preset: preset.id)}


def get_preset(model: str) -> Preset:
    if model not in all_presets():
        known = ", ".join(all_presets())
        raise NotFound(f"There is no model called {model!r}. Choose from {known}.", param="model")
    return all_presets()[model]


@cache
def languages() -> dict[str, Language]:
    return {code: Language(**facts) for code, facts in _read(_FOLDER / "languages.yaml").items()}


@cache
def emotions() -> Emotions:
    return Emotions(**_read(_FOLDER / "emotions.yaml"))


@cache
def example_voices() -> dict[str, ExampleVoice]:
    voices = [ExampleVoice(**facts) for facts in _read(_FOLDER / "voices" / "voices.yaml")]
    return {voice.id: voice for voice in voices}


def example_clip_path(voice: ExampleVoice) -> Path:
    return _FOLDER / "voices" / f"{voice.id}.flac"
