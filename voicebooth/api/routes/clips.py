"""The routes for reference clips and saved voices."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from voicebooth.api.access import require_consent
from voicebooth.api.dependencies import Asker, TheStudio
from voicebooth.api.leaving import WHILE_CONNECTED, while_connected
from voicebooth.api.uploads import uploaded_file
from voicebooth.api.views import ClipView
from voicebooth.core.people import Person
from voicebooth.studio.studio import Studio
from voicebooth.studio.voices import longest_reference_s

router = APIRouter(prefix="/api", include_in_schema=False)


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Stretch(_Body):
    start_s: float = Field(ge=0)
    end_s: float | None = Field(None, gt=0)
    model: str | None = None


class NewVoice(_Body):
    clip: str
    name: str
    transcript: str | None = None
    replace: bool = False


class VoiceChange(_Body):
    transcript: str | None = None
    shared: bool | None = None
    name: str | None = None


@router.post("/clips")
async def upload(
    request: Request,
    person: Asker,
    studio: TheStudio,
    label: Annotated[str, Query(max_length=1000)] = "Recording",
    model: str | None = None,
    consent: bool = False,
) -> ClipView:
    studio.allowance.admit_recording(person)
    require_consent(person, consent)
    longest_s = _used_by(studio, person, model)
    limit_mb = studio.settings.upload_mb_for(person)
    async with uploaded_file(request, limit_mb) as file, while_connected(request):
        clip = await studio.add_recording(person, file, label=label, longest_s=longest_s)
    return ClipView.of(clip, person)


@router.get("/clips")
def unsaved(person: Asker, studio: TheStudio) -> list[ClipView]:
    return [ClipView.of(clip, person) for clip in studio.voices.store.unsaved(person)]


@router.get("/clips/{clip_id}")
def show(clip_id: str, person: Asker, studio: TheStudio) -> ClipView:
    return ClipView.of(studio.voices.store.get(person, clip_id), person)


@router.get("/clips/{clip_id}/audio")
def listen(clip_id: str, person: Asker, studio: TheStudio, model: str | None = None) -> Response:
    """Exactly what `model` is sent."""
    store = studio.voices.store
    audio = store.audio(store.get(person, clip_id), _used_by(studio, person, model))
    return Response(audio.wav(), media_type="audio/wav", headers={"Cache-Control": "no-store"})


@router.post("/clips/{clip_id}/stretch", dependencies=WHILE_CONNECTED)
async def recut(clip_id: str, stretch: Stretch, person: Asker, studio: TheStudio) -> ClipView:
    longest_s = _used_by(studio, person, stretch.model)
    clip = await studio.voices.recut(person, clip_id, stretch.start_s, stretch.end_s, longest_s)
    return ClipView.of(clip, person)


@router.post("/clips/{clip_id}/transcript", dependencies=WHILE_CONNECTED)
async def transcribe(clip_id: str, person: Asker, studio: TheStudio) -> ClipView:
    return ClipView.of(await studio.voices.transcribe(person, clip_id), person)


@router.get("/voices")
def voices(person: Asker, studio: TheStudio) -> list[ClipView]:
    return [ClipView.of(clip, person) for clip in studio.voices.store.voices(person)]


@router.post("/voices")
async def save(voice: NewVoice, person: Asker, studio: TheStudio) -> ClipView:
    saved = await studio.voices.save(
        person, voice.clip, voice.name, voice.transcript, over=voice.replace
    )
    return ClipView.of(saved, person)


@router.patch("/voices/{clip_id}")
def edit(clip_id: str, change: VoiceChange, person: Asker, studio: TheStudio) -> ClipView:
    return ClipView.of(studio.voices.edit(person, clip_id, **dict(change)), person)


@router.get("/voices/{clip_id}/uses")
def uses(clip_id: str, person: Asker, studio: TheStudio) -> dict[str, int]:
    clip = studio.voices.store.get(person, clip_id)
    return {"takes": studio.takes.count_using(person, clip.id)}


@router.delete("/voices/{clip_id}", status_code=204)
async def remove(clip_id: str, person: Asker, studio: TheStudio) -> None:
    await asyncio.to_thread(studio.voices.remove, person, clip_id)
    studio.allowance.settle(person)


def _used_by(studio: Studio, person: Person, model: str | None) -> float:
    limits = studio.pool.preset(model, person).reference if model else None
    return limits.longest_s if limits else longest_reference_s()
