"""The Compare tab's routes. Its takes are made through the player's, like any other."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, Request, Response
from pydantic import BaseModel
from pydantic_core import to_json

from voicebooth.api.dependencies import Asker, TheStudio
from voicebooth.api.leaving import WHILE_CONNECTED
from voicebooth.api.routes.library import file_once
from voicebooth.api.routes.systems import ModelChoice, model_choices
from voicebooth.api.views import TakeFacts
from voicebooth.core.errors import InvalidInput, NotFound, VoiceboothError
from voicebooth.core.people import SHOWCASE, Person
from voicebooth.listening import comparison
from voicebooth.listening.comparison import FEWEST_SYSTEMS, MOST_SYSTEMS, Entry
from voicebooth.listening.limits import MAX_NAME_CHARS, MAX_SENTENCE_CHARS
from voicebooth.studio import showcase
from voicebooth.studio.studio import Studio
from voicebooth.studio.workers import WithImports

router = APIRouter(prefix="/api/compare", include_in_schema=False)

_JSON = "application/json"
_IMPORTS = ("pyloudnorm",)


class Choices(BaseModel):
    models: list[ModelChoice]
    # The sentences that the showcase has in several models' voices.
    spoken: list[str]
    fewest_systems: int = FEWEST_SYSTEMS
    most_systems: int = MOST_SYSTEMS
    # A listening test's limits, so that any comparison can become one.
    max_text_chars: int = MAX_SENTENCE_CHARS
    max_name_chars: int = MAX_NAME_CHARS


@router.get("/choices")
async def choices(person: Asker, studio: TheStudio) -> Choices:
    spoken = await asyncio.to_thread(_spoken, studio)
    return Choices(models=await model_choices(studio, person), spoken=[*spoken])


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
            await run(WithImports(_IMPORTS, partial(comparison.write_compared, entries, path)))

    return await file_once(studio.scratch, write, _JSON)


@router.get("/spoken")
async def spoken_clips(sentence: str, request: Request, _: Asker, studio: TheStudio) -> Response:
    """The same for the showcase's takes of a sentence. Everyone gets what was worked out once."""
    if not (takes := (await asyncio.to_thread(_spoken, studio)).get(sentence)):
        raise NotFound("The models have not said this sentence yet.", param="sentence")
    lock, answers = request.app.state.spoken
    async with lock:
        if answers.get(sentence, [None])[0] != takes:
            entries = await asyncio.to_thread(_entries, takes, SHOWCASE, studio)
            work = WithImports(_IMPORTS, partial(comparison.compared, entries))
            answers[sentence] = takes, to_json(await studio.workers.run(SHOWCASE, work))
    return Response(answers[sentence][1], media_type=_JSON)


def _spoken(studio: Studio) -> dict[str, list[str]]:
    takes: dict[str, list[str]] = {}
    for name in studio.pool.names():
        for piece, take_id in showcase.stored(studio, name):
            if piece.use == "comparison" and take_id:
                takes.setdefault(piece.name, []).append(take_id)
    return {text: ids[:MOST_SYSTEMS] for text, ids in takes.items() if len(ids) >= FEWEST_SYSTEMS}


def _entries(takes: list[str], person: Person, studio: Studio) -> list[Entry | str]:
    def entry(take_id: str) -> Entry | str:
        try:
            take = studio.take(person, take_id, verify=True)
        except VoiceboothError as error:
            return error.message
        return Entry(take, studio.takes.files_of(take), TakeFacts.of(take).model_dump(mode="json"))

    return [*map(entry, takes)]
