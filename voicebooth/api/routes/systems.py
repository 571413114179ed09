"""What the picker of systems offers, in Compare and in the form for a listening test."""

import asyncio

from pydantic import BaseModel

from voicebooth.api.views import VoiceOption
from voicebooth.core.people import Person
from voicebooth.studio.catalogue import ListedModel
from voicebooth.studio.studio import Studio

_CAN_SPEAK = ("ready", "idle", "starting")


class ModelChoice(BaseModel):
    """`settings` are those that are typed, since they have no control of their own."""

    name: str
    title: str
    rate_hz: int
    can_speak: bool
    outside: bool
    voices: list[VoiceOption]
    settings: list[str]
    takes_seed: bool


async def model_choices(studio: Studio, person: Person) -> list[ModelChoice]:
    saved = await asyncio.to_thread(studio.voices.store.voices, person)
    models = studio.catalogue.models(saved, person)
    return await asyncio.gather(*(_choice(studio, model, person) for model in models))


async def _choice(studio: Studio, model: ListedModel, person: Person) -> ModelChoice:
    status = await studio.pool.status(model.name, person)
    listed = status.voices if model.preset.outside else ()
    voices = [VoiceOption(value=voice, label=voice) for voice in listed]
    return ModelChoice(
        name=model.name,
        title=model.title,
        rate_hz=model.preset.rate_hz,
        can_speak=status.state in _CAN_SPEAK,
        outside=model.preset.outside,
        voices=[*voices, *map(VoiceOption.of, model.voices)],
        settings=[
            name for name in model.settings if name not in {"seed", *model.kind.voice_fields}
        ],
        takes_seed=model.kind.accepts("seed"),
    )
