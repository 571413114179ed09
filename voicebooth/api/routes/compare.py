"""The Compare tab's routes. Its takes are made through the player's, like any other."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel

from voicebooth.api.dependencies import Asker, TheStudio
from voicebooth.api.leaving import WHILE_CONNECTED
from voicebooth.api.routes.library import file_once
from voicebooth.api.routes.systems import ModelChoice, model_choices
from voicebooth.api.views import TakeFacts
from voicebooth.core.errors import InvalidInput, VoiceboothError
from voicebooth.core.people import Person
from voicebooth.listening import comparison
from voicebooth.listening.comparison import FEWEST_SYSTEMS, MOST_SYSTEMS, Entry
from voicebooth.listening.limits import MAX_NAME_CHARS, MAX_SENTENCE_CHARS
from voicebooth.studio.studio import Studio
from voicebooth.studio.workers import WithImports

router = APIRouter(prefix="/api/compare", include_in_schema=False)


class Choices(BaseModel):
    models: list[ModelChoice]
    fewest_systems: int = FEWEST_SYSTEMS
    most_systems: int = MOST_SYSTEMS
    # A listening test's limits, so that any comparison can become one.
    max_text_chars: int = MAX_SENTENCE_CHARS
    max_name_chars: int = MAX_NAME_CHARS


@router.get("/choices")
async def choices(person: Asker, studio: TheStudio) -> Choices:
    return Choices(models=await model_choices(studio, person))


@router.post("/clips", dependencies=WHILE_CONNECTED)
async def clips(
    takes: Annotated[list[str], Body(embed=True)], person: Asker, studio: TheStudio
) -> Response:
    """One entry for each take: its clip, or the `error` that keeps it out.

    A clip's `pcm` and its spectrogram's `levels` are in base64.
    """
    if not 0 < len(takes) <= MOST_SYSTEMS:
        raise InvalidInput(f"Give from 1 to {MOST_SYSTEMS} takes, not {len(takes)}.", param="takes")

    async def write(path: Path) -> None:
        async with studio.workers.turn(person) as run:
            entries = await asyncio.to_thread(_entries, takes, person, studio)
            await run(
                WithImports(("pyloudnorm",), partial(comparison.write_compared, entries, path))
            )

    return await file_once(studio.scratch, write, "application/json")


def _entries(takes: list[str], person: Person, studio: Studio) -> list[Entry | str]:
    def entry(take_id: str) -> Entry | str:
        try:
            take = studio.take(person, take_id, verify=True)
        except VoiceboothError as error:
            return error.message
        return Entry(take, studio.takes.files_of(take), TakeFacts.of(take).model_dump(mode="json"))

    return [*map(entry, takes)]
