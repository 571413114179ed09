"""The routes behind the Engines tab."""

from fastapi import APIRouter
from pydantic import BaseModel

from voicebooth.api.dependencies import Asker, Owner, TheStudio
from voicebooth.runtime.reports import Action, Overview

router = APIRouter(prefix="/api/engines", include_in_schema=False)


class Control(BaseModel):
    action: Action


@router.get("")
async def overview(person: Asker, studio: TheStudio) -> Overview:
    return await studio.pool.overview(person)


@router.post("/{name}")
async def control(name: str, asked: Control, owner: Owner, studio: TheStudio) -> Overview:
    """Answers at once. A load goes on in the background."""
    await studio.pool.control(name, asked.action)
    return await studio.pool.overview(owner)
