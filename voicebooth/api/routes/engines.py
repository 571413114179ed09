"""The routes behind the Engines tab."""

from typing import Annotated

from fastapi import APIRouter, Body

from voicebooth.api.dependencies import Asker, Owner, TheStudio
from voicebooth.runtime.reports import Action, Overview
from voicebooth.studio.usage import Counts

router = APIRouter(prefix="/api/engines", include_in_schema=False)


@router.get("")
async def overview(person: Asker, studio: TheStudio) -> Overview:
    return await studio.pool.overview(person)


@router.get("/usage")
async def usage(_: Owner, studio: TheStudio) -> list[Counts]:
    return await studio.usage.recent()


@router.post("/{name}")
async def control(
    name: str, action: Annotated[Action, Body(embed=True)], owner: Owner, studio: TheStudio
) -> Overview:
    """Answers at once. A load goes on in the background."""
    await studio.pool.control(name, action)
    return await studio.pool.overview(owner)
