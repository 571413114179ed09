"""The routes that say how the app and its engines are."""

from fastapi import APIRouter
from pydantic import BaseModel

from api.dependencies import Asker, TheStudio
from engines.base import EngineStatus
from studio.expiry import forget

router = APIRouter()


class Me(BaseModel):
    owner: bool
    public: bool
    transcribes: bool
    how_to_transcribe: str
    max_upload_mb: float
    closed: bool
    expiry_h: float
    visitor_text_chars: int


@router.get("/health")
async def health() -> dict[str, str]:
    """Answers whenever the app does. An engine that is down does not make the app unhealthy."""
    return {"status": "ok"}


@router.get("/api/me", include_in_schema=False)
async def me(person: Asker, studio: TheStudio) -> Me:
    transcriber, settings = studio.transcriber, studio.settings
    return Me(
        owner=person.is_owner,
        public=settings.is_public,
        transcribes=transcriber.available,
        how_to_transcribe=transcriber.absence.told_to(person).message,
        max_upload_mb=settings.upload_mb_for(person),
        closed=settings.closed,
        expiry_h=settings.visitor_expiry_h,
        visitor_text_chars=settings.visitor_text_chars,
    )


@router.delete("/api/me", include_in_schema=False, status_code=204)
async def forget_me(person: Asker, studio: TheStudio) -> None:
    await forget(studio, person)


@router.get("/api/status/{name}", include_in_schema=False)
async def engine_status(name: str, person: Asker, studio: TheStudio) -> EngineStatus:
    return await studio.pool.status(name, person)
