"""From a request for speech to its response, and what has to be deleted once that has ended."""

import asyncio
from contextlib import AsyncExitStack, suppress
from functools import partial

from fastapi import Response

from voicebooth.api.speech.body import SpeechBody
from voicebooth.api.speech.leniency import Concessions, Leniency
from voicebooth.api.speech.ordering import Ordering
from voicebooth.api.speech.response import SpeechResponse
from voicebooth.api.speech.silence import silent_response
from voicebooth.core.errors import InvalidInput, NotFound
from voicebooth.core.people import Person
from voicebooth.models import request_type
from voicebooth.studio.script.advice import UnreadableWriting, without_writing
from voicebooth.studio.script.reading import NothingToSay
from voicebooth.studio.studio import Studio


async def answer(studio: Studio, ordering: Ordering, person: Person, body: SpeechBody) -> Response:
    if not body.input.strip():
        raise InvalidInput("There is nothing to speak: `input` is empty.", param="input")
    model = ordering.aliases.model(body.model, person)
    speak = partial(_speak, studio, ordering, person)
    if not ordering.aliases.is_openais(body.model):
        return await speak(body, None)
    try:
        return await speak(body, Concessions())
    except UnreadableWriting as error:
        refusal = error
    for name, voice in ordering.aliases.substitutes(model, body.voice):
        made = Concessions(warnings=[f"{refusal.reason} Another model or voice spoke it."])
        with suppress(InvalidInput):
            return await speak(body.model_copy(update={"model": name, "voice": voice}), made)
    return await speak(body, Concessions(), refusal)


async def _speak(
    studio: Studio,
    ordering: Ordering,
    person: Person,
    body: SpeechBody,
    made: Concessions | None,
    unreadable: UnreadableWriting | None = None,
) -> Response:
    """With `made`, the model does what it can. The words that are `unreadable` are left out."""
    # Nobody could ask for a keyless visitor's take again.
    keep = not person.is_keyless and (
        studio.settings.api_store if body.store is None else body.store
    )
    preset = studio.pool.preset(ordering.aliases.model(body.model, person))
    leniency = Leniency(studio, person, request_type(preset.id), made) if made else None
    made = made or Concessions()
    async with AsyncExitStack() as cleanup:
        order = await ordering.order(person, body, leniency, None if keep else cleanup)
        if unreadable:
            made.warnings.append(f"{unreadable.reason} Those words were left out.")
            text = without_writing(order.text, unreadable.writings)
            order = order.model_copy(update={"text": text})
        try:
            job = (
                leniency.start(order, keep=keep)
                if leniency
                else studio.start(person, order, keep=keep)
            )
        except NothingToSay:
            # Settings that are wrong are refused whatever the text.
            studio.check(person, order.model_copy(update={"text": "a"}))
            return await silent_response(body, order.model, preset.rate_hz, made, unreadable)
        if not keep:
            cleanup.enter_context(studio.allowance.holding(job))
            cleanup.push_async_callback(_delete, studio, person, job.take.id)
        return SpeechResponse(studio, job, body, made, cleanup.pop_all())


async def _delete(studio: Studio, person: Person, take_id: str) -> None:
    # A take that never made a sound has gone, and so has that of a visitor who deleted it all.
    with suppress(NotFound):
        await asyncio.shield(studio.delete(person, take_id))
