"""The routes that say how the app and its engines are."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter

from api.dependencies import Asker, TheStudio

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
        "how_to_transcribe": transcriber.how_to_get,
        "max_upload_mb": studio.settings.max_upload_mb,
    }


@router.get("/api/status/{name}", include_in_schema=False)
async def engine_status(name: str, person: Asker, studio: TheStudio) -> dict[str, Any]:
    return asdict(await studio.pool.status(name, person))
