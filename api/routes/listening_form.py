"""What the form for a new listening test offers."""

from typing import Any, Self

from pydantic import BaseModel

from api.views import VoiceOption
from core.people import OWNER
from listening import limits
from listening.methods import Method
from listening.plans.items import SETS, sentence_set
from listening.plans.plan import QUESTIONS
from studio.catalogue import ListedModel, ListedVoice
from studio.studio import Studio


class MethodChoice(BaseModel):
    summary: str
    trials: int


class ModelChoice(BaseModel):
    name: str
    title: str
    has_engine: bool
    voices: list[VoiceOption]
    settings: list[str]

    @classmethod
    def of(cls, model: ListedModel) -> Self:
        chosen_elsewhere = ("seed", *model.kind.voice_fields)
        return cls(
            name=model.name,
            title=model.title,
            has_engine=model.has_engine,
            voices=[*map(VoiceOption.of, model.voices)],
            settings=[field for field in model.settings if field not in chosen_elsewhere],
        )


class FormChoices(BaseModel):
    methods: dict[Method, MethodChoice]
    questions: dict[str, dict[Method, str]] = QUESTIONS
    sets: dict[str, list[str]]
    models: list[ModelChoice]
    saved_voices: list[VoiceOption]
    max_zip_mb: int = limits.MAX_ZIP_MB
    max_unpacked_mb: int = limits.MAX_UNPACKED_MB
    max_trials: int = limits.MAX_TRIALS
    max_name_chars: int = limits.MAX_NAME_CHARS

    @classmethod
    def of(cls, studio: Studio) -> Self:
        saved = studio.voices.store.voices(OWNER)
        return cls(
            methods={
                method: MethodChoice(summary=method.facts.summary, trials=method.facts.trials)
                for method in Method
            },
            sets={name: [item.text for item in sentence_set(name)] for name in SETS},
            models=[*map(ModelChoice.of, studio.catalogue.models(saved))],
            saved_voices=[VoiceOption.of(ListedVoice.saved(clip)) for clip in saved],
        )


def form_choices(studio: Studio) -> dict[str, Any]:
    return FormChoices.of(studio).model_dump()
