"""What the form for a new listening test offers."""

from typing import Any

from core.people import OWNER
from engines.models import REQUEST_TYPES
from listening import limits
from listening.methods import Method
from listening.plans.items import SETS, sentence_set
from listening.plans.plan import QUESTIONS
from studio.studio import Studio

_NOT_SETTINGS = {"text", "seed", "voice", "ref_audio", "ref_text"}


def form_choices(studio: Studio) -> dict[str, Any]:
    saved = [
        {"value": voice.id, "label": voice.name} for voice in studio.voices.store.voices(OWNER)
    ]
    return {
        "methods": {
            method: {"summary": method.facts.summary, "trials": method.facts.trials}
            for method in Method
        },
        "questions": QUESTIONS,
        "sets": {name: [item.text for item in sentence_set(name)] for name in SETS},
        "models": [_model(studio, name, saved) for name in studio.pool.names()],
        "saved_voices": saved,
        "max_zip_mb": limits.MAX_ZIP_MB,
        "max_unpacked_mb": limits.MAX_UNPACKED_MB,
        "max_trials": limits.MAX_TRIALS,
        "max_name_chars": limits.MAX_NAME_CHARS,
    }


def _model(studio: Studio, name: str, saved: list[dict[str, Any]]) -> dict[str, Any]:
    preset = studio.pool.preset(name)
    kind = REQUEST_TYPES[preset.id]
    own = [{"value": voice.name, "label": voice.label} for voice in preset.voices]
    return {
        "name": name,
        "title": studio.pool.title(name),
        "has_engine": studio.pool.has_engine(name),
        "voices": own + (saved if kind.accepts("ref_audio") else []),
        "settings": [field for field in kind.model_fields if field not in _NOT_SETTINGS],
    }
