"""The Compare tab's routes. Its takes are made through the player's, like any other."""

import asyncio
import base64
from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel

from api.dependencies import Asker, TheStudio
from api.views import TakeFacts, VoiceOption
from core.errors import InvalidInput, VoiceboothError
from core.people import Person
from listening import comparison
from listening.comparison import FEWEST_SYSTEMS, MOST_SYSTEMS, Matched
from listening.limits import MAX_NAME_CHARS, MAX_SENTENCE_CHARS
from studio.catalogue import ListedModel
from studio.studio import Studio
from studio.takes.take import Take

router = APIRouter(prefix="/api/compare", include_in_schema=False)

_CAN_SPEAK = ("ready", "idle", "starting")
_MARKED_HZ = (1000, 4000, 8000)


class ModelChoice(BaseModel):
    name: str
    title: str
    rate_hz: int
    can_speak: bool
    clones: bool
    outside: bool
    voices: list[VoiceOption]


class Choices(BaseModel):
    models: list[ModelChoice]
    fewest_systems: int = FEWEST_SYSTEMS
    most_systems: int = MOST_SYSTEMS
    # A listening test's limits, so that any comparison can become one.
    max_text_chars: int = MAX_SENTENCE_CHARS
    max_name_chars: int = MAX_NAME_CHARS


class Mark(BaseModel):
    hz: int
    height: float


class Spectrogram(BaseModel):
    bands: int
    levels: str
    marks: list[Mark]


class ComparedClip(BaseModel):
    """`pcm` and the spectrogram's `levels` are in base64."""

    take: TakeFacts
    cautions: list[str]
    made_at_lufs: float | None
    rate_hz: int
    pcm: str
    spectrogram: Spectrogram


class LeftOut(BaseModel):
    error: str


@router.get("/choices")
async def choices(person: Asker, studio: TheStudio) -> Choices:
    models = (_model(studio, model, person) for model in studio.catalogue.models(person=person))
    return Choices(models=await asyncio.gather(*models))


@router.post("/clips")
def clips(
    takes: Annotated[list[str], Body(embed=True)], person: Asker, studio: TheStudio
) -> list[ComparedClip | LeftOut]:
    """One entry for each take: its clip, or the `error` that keeps it out. Runs in a thread."""
    if not 0 < len(takes) <= MOST_SYSTEMS:
        raise InvalidInput(f"Give from 1 to {MOST_SYSTEMS} takes, not {len(takes)}.", param="takes")
    found, excerpts = [], []
    entries: dict[str, ComparedClip | LeftOut] = {}
    for take_id in dict.fromkeys(takes):
        try:
            take = studio.take(person, take_id)
            excerpts.append(comparison.excerpt(take, studio.takes))
            found.append(take)
        except VoiceboothError as error:
            entries[take_id] = LeftOut(error=error.message)
    for take, matched in zip(found, comparison.side_by_side(excerpts), strict=True):
        entries[take.id] = _clip_view(take, matched)
    return [entries[take_id] for take_id in takes]


async def _model(studio: Studio, model: ListedModel, person: Person) -> ModelChoice:
    status = await studio.pool.status(model.name, person)
    listed = status.voices if model.preset.outside else ()
    voices = [VoiceOption(value=voice, label=voice) for voice in listed]
    return ModelChoice(
        name=model.name,
        title=model.title,
        rate_hz=model.preset.rate_hz,
        can_speak=status.state in _CAN_SPEAK,
        clones=model.clones,
        outside=model.preset.outside,
        voices=[*voices, *map(VoiceOption.of, model.voices)],
    )


def _clip_view(take: Take, matched: Matched) -> ComparedClip:
    rate_hz = matched.audio.rate_hz
    return ComparedClip(
        take=TakeFacts.of(take),
        cautions=comparison.cautions(take),
        made_at_lufs=matched.made_at_lufs,
        rate_hz=rate_hz,
        pcm=base64.b64encode(matched.audio.pcm16()).decode(),
        spectrogram=Spectrogram(
            bands=comparison.BANDS,
            levels=base64.b64encode(matched.spectrogram.tobytes()).decode(),
            marks=[
                Mark(hz=hz, height=comparison.height_of(hz, rate_hz))
                for hz in _MARKED_HZ
                if hz < rate_hz / 2
            ],
        ),
    )
