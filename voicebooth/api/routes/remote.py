"""The routes for `--server`. Their client is studio/synthesis/remote.py."""

import asyncio
import base64
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel

from voicebooth.api.access import require_consent
from voicebooth.api.dependencies import Asker, TheStudio
from voicebooth.api.errors import error_body
from voicebooth.api.leaving import while_connected
from voicebooth.api.streaming import EVENT_STREAM, LiveResponse, server_event
from voicebooth.api.uploads import uploaded_file
from voicebooth.core.errors import VoiceboothError
from voicebooth.core.people import Person
from voicebooth.studio.order import Order
from voicebooth.studio.studio import Studio
from voicebooth.studio.synthesis.base import CheckOptions, ModelFacts, Recording
from voicebooth.studio.synthesis.local import LocalSynthesizer

router = APIRouter(prefix="/api/remote", include_in_schema=False)

# Proxies close a stream that is silent for a minute, and a model can take longer to load.
_HEARTBEAT_S = 10


class Speaking(BaseModel):
    order: Order
    checks: CheckOptions


@router.get("/model")
async def model(name: str, person: Asker, studio: TheStudio) -> ModelFacts:
    facts = await LocalSynthesizer(studio, person=person).model(name)
    if not person.is_owner:
        # A batch keeps two takes going for each place.
        facts.places = min(facts.places, max(1, studio.settings.visitor_parallel_takes // 2))
    return facts


@router.post("/stamp")
async def stamp(order: Order, person: Asker, studio: TheStudio) -> str:
    return await LocalSynthesizer(studio, person=person).stamp(order)


@router.post("/check", status_code=204)
async def check(order: Order, person: Asker, studio: TheStudio) -> None:
    studio.check(person, order)


@router.post("/clips")
async def add_recording(
    request: Request,
    person: Asker,
    studio: TheStudio,
    label: Annotated[str, Query(max_length=1000)],
    model: str = "",
    field: str = "",
    transcript: str = "",
    consent: bool = False,
) -> Recording:
    """The clip is stored as any upload is, so that it outlasts a restart."""
    studio.allowance.admit_recording(person)
    require_consent(person, consent)
    synthesizer = LocalSynthesizer(studio, person=person, keep=True)
    limit_mb = studio.settings.upload_mb_for(person)
    async with uploaded_file(request, limit_mb) as file, while_connected(request):
        return await synthesizer.add_file(file, model, field, label, transcript)


@router.post("/speech")
async def speak(speaking: Speaking, person: Asker, studio: TheStudio) -> Response:
    """Why it waits, then the whole sound, then its facts. The take is not kept."""
    return LiveResponse(_events(studio, person, speaking), EVENT_STREAM)


async def _events(studio: Studio, person: Person, speaking: Speaking) -> AsyncGenerator[bytes]:
    # One at a time, so that a slow reader holds no audio in memory. None is the end.
    outbox: asyncio.Queue[bytes | None] = asyncio.Queue(1)

    def on_wait(message: str) -> None:
        if outbox.empty():
            outbox.put_nowait(server_event("waiting", message=message))

    synthesizer = LocalSynthesizer(studio, on_wait, person)
    working = asyncio.create_task(_speak(synthesizer, speaking, outbox.put))
    try:
        while not (working.done() and outbox.empty()):
            try:
                async with asyncio.timeout(_HEARTBEAT_S):
                    event = await outbox.get()
            except TimeoutError:
                event = b":\n\n"
            if event is None:
                break
            yield event
        await working
    finally:
        working.cancel()
        await asyncio.wait([working])


async def _speak(
    synthesizer: LocalSynthesizer,
    speaking: Speaking,
    send: Callable[[bytes | None], Awaitable[None]],
) -> None:
    try:
        async with synthesizer.speak(speaking.order, speaking.checks) as sound:
            for block in sound.blocks():
                await send(server_event("audio", pcm=base64.b64encode(block.pcm16()).decode()))
        await send(server_event("done", facts=sound.facts.model_dump()))
    except VoiceboothError as error:
        told = error.told_to(synthesizer.person)
        await send(server_event("error", **error_body(told), retry_after_s=error.retry_after_s))
    await send(None)
