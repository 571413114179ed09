"""The owner's routes for adding and removing checkpoints."""

from pathlib import Path

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from voicebooth.api.dependencies import TheStudio, require_owner
from voicebooth.core.errors import Forbidden

router = APIRouter(
    prefix="/api/checkpoints", include_in_schema=False, dependencies=[Depends(require_owner)]
)


class NewCheckpoint(BaseModel, extra="forbid", str_max_length=1000):
    name: str
    model: str
    place: str = Field(pattern=r"^\P{Cc}*$")


@router.get("")
async def listed(studio: TheStudio) -> dict[str, str]:
    return studio.checkpoints.listed()


@router.post("")
async def add(new: NewCheckpoint, studio: TheStudio) -> dict[str, str]:
    entry = studio.pool.checkpoint(new.name, f"{new.model}:{new.place}")
    # On loopback, any user of the machine passes for the owner, and could run code as ours.
    if entry.needs_gpu and not studio.settings.is_public:
        folder, ours = Path(entry.weights), studio.settings.data_dir.stat().st_uid
        if not (folder.is_absolute() and folder.stat().st_uid == ours):
            raise Forbidden(
                "With no sign-in, the page adds only a URL or a folder of your own, since a "
                "checkpoint runs code. Add this one with `voicebooth checkpoints add`."
            )
    await studio.checkpoints.add(entry)
    return {"name": entry.name}


@router.delete("/{name}", status_code=204)
async def remove(name: str, studio: TheStudio) -> None:
    await studio.checkpoints.remove(name)
