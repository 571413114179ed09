"""The typed loader of `presets/`, which says what each model is."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from voicebooth.core.errors import NotFound, explain_invalid
from voicebooth.core.extensions import BUILT_IN, BadExtension, folders_of
from voicebooth.facts.schema import Emotions, ExampleVoice, Language, Preset

# The id of the one preset that all outside servers share. It is not among `all_presets`.
OUTSIDE = "outside"

_FOLDER = BUILT_IN / "presets"


def _read(path: Path) -> Any:
    return yaml.safe_load(path.read_bytes())


@cache
def all_presets() -> dict[str, Preset]:
    presets: dict[str, Preset] = {}
    for folder in folders_of("presets/models"):
        for path in sorted(folder.glob("[!.]*.y*ml")):
            preset = _read_preset(path)
            if preset.id == OUTSIDE or presets.setdefault(preset.id, preset) is not preset:
                raise BadExtension(f"{path} has the id {preset.id}, which another preset has.")
    return dict(sorted(presets.items()))


def _read_preset(path: Path) -> Preset:
    try:
        return Preset.model_validate(_read(path))
    except yaml.YAMLError as error:
        raise BadExtension(f"The preset {path} is not YAML: {error}") from error
    except ValidationError as error:
        raise BadExtension(explain_invalid(error, f"The preset {path}").message) from error


@cache
def _outside_preset() -> Preset:
    return _read_preset(_FOLDER / "outside.yaml")


def get_preset(model: str) -> Preset:
    if model == OUTSIDE:
        return _outside_preset()
    if model not in all_presets():
        known = ", ".join(all_presets())
        raise NotFound(f"There is no model called {model!r}. Choose from {known}.", param="model")
    return all_presets()[model]


@cache
def languages() -> dict[str, Language]:
    return {code: Language(**facts) for code, facts in _read(_FOLDER / "languages.yaml").items()}


def language_name(code: str) -> str:
    """A new model may speak a language that is not listed."""
    return languages()[code].name if code in languages() else code


@cache
def emotions() -> Emotions:
    return Emotions(**_read(_FOLDER / "emotions.yaml"))


@cache
def compared_sentences() -> list[str]:
    return list(_read(_FOLDER / "comparison.yaml"))


@cache
def example_voices() -> dict[str, ExampleVoice]:
    voices = [ExampleVoice(**facts) for facts in _read(_FOLDER / "voices" / "voices.yaml")]
    return {voice.id: voice for voice in voices}


def example_clip_path(voice: ExampleVoice) -> Path:
    return _FOLDER / "voices" / f"{voice.id}.flac"
