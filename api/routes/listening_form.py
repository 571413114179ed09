"""What the form for a listening test offers, and what it holds when a draft is edited."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from api.views import VoiceOption
from core.people import OWNER
from listening import limits
from listening.making.uploads import is_upload
from listening.methods import Method
from listening.plans.assignment import CHECKS
from listening.plans.items import SETS, sentence_set
from listening.plans.plan import QUESTIONS, Plan, Reference, System
from listening.store import Store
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
    takes_seed: bool

    @classmethod
    def of(cls, model: ListedModel) -> Self:
        chosen_elsewhere = ("seed", *model.kind.voice_fields)
        return cls(
            name=model.name,
            title=model.title,
            has_engine=model.has_engine,
            voices=[*map(VoiceOption.of, model.voices)],
            settings=[field for field in model.settings if field not in chosen_elsewhere],
            takes_seed=model.kind.accepts("seed"),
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
    attention_checks: int = CHECKS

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


def form_of(store: Store, plan: Plan) -> dict[str, Any]:
    """A draft's plan, in the shape in which the form sends one."""

    def shown(part: System | Reference) -> dict[str, Any]:
        if not part.folder:
            return part.model_dump()
        path = Path(part.folder)
        if is_upload(store, path):
            return part.model_dump() | {"folder": path.name}
        return part.model_dump() | {"about": f"The clips in {path}"}

    return plan.model_dump(exclude={"sentences", "seed"}) | {
        "systems": [*map(shown, plan.systems)],
        "reference": plan.reference and shown(plan.reference),
        "sentences": "\n".join(f"{item.id}|{item.text}" for item in plan.sentences if item.text),
    }


def form_choices(studio: Studio) -> dict[str, Any]:
    return FormChoices.of(studio).model_dump()
