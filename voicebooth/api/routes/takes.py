"""The player's routes: making a take, following it, and working on its segments."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Response

from voicebooth.api.dependencies import Asker, Holder, TheStudio
from voicebooth.api.leaving import WHILE_CONNECTED
from voicebooth.api.routes.player_stream import (
    live_events,
    progress_events,
    showcase_events,
    stored_events,
)
from voicebooth.api.streaming import EVENT_STREAM, UNBUFFERED, LiveResponse
from voicebooth.api.views import ClipView, PartView, TakeView, UpdateView
from voicebooth.core.audio import SAMPLE_BYTES
from voicebooth.core.people import SHOWCASE
from voicebooth.studio import directing
from voicebooth.studio.order import Order
from voicebooth.studio.takes.edits import LineEdit
from voicebooth.studio.takes.timeline import Timeline

router = APIRouter(prefix="/api/takes", include_in_schema=False)

_MOST_SAMPLES = 1_000_000

Sample = Annotated[int, Query(ge=0)]


@router.post("")
async def speak(order: Order, person: Asker, studio: TheStudio) -> Response:
    job = studio.start(person, order, unattended_s=studio.settings.unattended_s)
    return LiveResponse(live_events(job, 0), EVENT_STREAM)


@router.post("/{take_id}/again")
async def again(take_id: str, person: Asker, studio: TheStudio) -> Response:
    job = studio.again(person, take_id, unattended_s=studio.settings.unattended_s)
    return LiveResponse(live_events(job, 0), EVENT_STREAM)


@router.get("/{take_id}")
async def show(take_id: str, person: Holder, studio: TheStudio) -> TakeView:
    return TakeView.of(await studio.take_to_hear(person, take_id))


@router.get("/{take_id}/stream")
async def follow(take_id: str, person: Holder, studio: TheStudio, start: Sample = 0) -> Response:
    if job := studio.job(person, take_id):
        return LiveResponse(live_events(job, start), EVENT_STREAM)
    if person == SHOWCASE:
        events = showcase_events(take_id, studio.takes, start)
        return Response(events, headers=UNBUFFERED, media_type=EVENT_STREAM)
    take = await studio.take_to_hear(person, take_id)
    return LiveResponse(stored_events(take, studio.takes, start), EVENT_STREAM)


@router.get("/{take_id}/samples")
def samples(
    take_id: str,
    person: Holder,
    studio: TheStudio,
    start: Sample,
    count: Annotated[int, Query(gt=0, le=_MOST_SAMPLES)],
) -> Response:
    pcm = bytearray()
    for audio in Timeline(studio.take(person, take_id), studio.takes).audio(start):
        pcm += audio.pcm16()
        if len(pcm) >= count * SAMPLE_BYTES:
            break
    return Response(bytes(pcm[: count * SAMPLE_BYTES]), media_type="application/octet-stream")


@router.post("/{take_id}/stop", status_code=204)
async def stop(take_id: str, person: Asker, studio: TheStudio) -> None:
    await studio.stop(person, take_id)


@router.post("/{take_id}/resume", status_code=204)
async def resume(take_id: str, person: Asker, studio: TheStudio) -> None:
    take = await studio.take_to_hear(person, take_id)
    studio.resume(person, take, unattended_s=studio.settings.unattended_s)


@router.post("/{take_id}/update/preview")
def preview_update(
    take_id: str, text: Annotated[str, Body(embed=True)], person: Asker, studio: TheStudio
) -> UpdateView:
    return UpdateView.of(directing.preview_update(studio, person, take_id, text))


@router.post("/{take_id}/update")
async def update(
    take_id: str,
    person: Asker,
    studio: TheStudio,
    text: Annotated[str | None, Body()] = None,
    line: LineEdit | None = None,
) -> TakeView:
    """The take as it now stands. Its new segments are made while its stream is followed."""
    patience_s = studio.settings.unattended_s
    job = await directing.update(studio, person, take_id, text, line, unattended_s=patience_s)
    return TakeView.of(job.take)


@router.post("/{take_id}/undo")
async def undo(take_id: str, person: Asker, studio: TheStudio) -> TakeView:
    return TakeView.of(await directing.undo_update(studio, person, take_id))


@router.post("/{take_id}/segments/{position}/remake")
async def remake(
    take_id: str,
    position: int,
    person: Asker,
    studio: TheStudio,
) -> Response:
    """Streams only the waits and the end: the new version is heard once it is whole."""
    patience_s = studio.settings.unattended_s
    job = studio.remake(person, take_id, position, unattended_s=patience_s)
    return LiveResponse(progress_events(job), EVENT_STREAM)


@router.put("/{take_id}/segments/{position}/chosen")
async def choose(
    take_id: str,
    position: int,
    version: Annotated[int, Body(embed=True)],
    person: Asker,
    studio: TheStudio,
) -> TakeView:
    return TakeView.of(await studio.choose(person, take_id, position, version))


@router.post("/{take_id}/segments/{position}/proofread", dependencies=WHILE_CONNECTED)
async def proofread(take_id: str, position: int, person: Asker, studio: TheStudio) -> PartView:
    part = await studio.proofread(person, take_id, position)
    return PartView.of(part, studio.take(person, take_id))


@router.post("/{take_id}/clip")
async def as_clip(take_id: str, person: Asker, studio: TheStudio) -> ClipView:
    return ClipView.of(await studio.clip_from_take(person, take_id), person)
