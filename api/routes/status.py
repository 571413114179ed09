"""The routes that say how the app and its engines are."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter

from api.dependencies import Asker, TheStudio
from studio.expiry import forget

router = APIRouter()


@router.get("/health")
async def health() -> dict[str, str]:
    """Answers whenever the app does. An engine that is down does not make the app unhealthy."""
    return {"status": "ok"}


@router.get("/api/me", include_in_schema=False)
async def me(person: Asker, studio: TheStudio) -> dict[str, Any]:
    transcriber = studio.transcriber
    return {
        "owner": person.is_owner,
        "public": studio.settings.is_public,
        "transcribes": transcriber.available,
        "how_to_transcribe": transcriber.absence.told_to(person).message,
        "max_upload_mb": studio.settings.upload_mb_for(person),
        "closed": studio.settings.closed,
        "expiry_h": studio.settings.visitor_expiry_h,
        "visitor_text_chars": studio.settings.visitor_text_chars,
    }


@router.delete("/api/me", include_in_schema=False, status_code=204)
async def forget_me(person: Asker, studio: TheStudio) -> None:
    await forget(studio, person)


@router.get("/api/status/{name}", include_in_schema=False)
async def engine_status(name: str, person: Asker, studio: TheStudio) -> dict[str, Any]:
    return asdict(await studio.pool.status(name, person))
