"""Having a stored take follow a changed text."""

import asyncio
from contextlib import suppress

from voicebooth.core.errors import Conflict, NotFound
from voicebooth.core.people import Person
from voicebooth.studio.script.reading import NothingToSay
from voicebooth.studio.studio import Studio
from voicebooth.studio.takes import layouts
from voicebooth.studio.takes.cast import Cast
from voicebooth.studio.takes.edits import LineEdit, heard_segment, text_as_heard, with_line
from voicebooth.studio.takes.job import Job
from voicebooth.studio.takes.take import Take
from voicebooth.studio.takes.updating import Update, plan_update


def preview_update(studio: Studio, person: Person, take_id: str, text: str) -> Update:
    """Blocks."""
    return _planned(studio, person, studio.at_rest(person, take_id), text)[0]


async def update(
    studio: Studio,
    person: Person,
    take_id: str,
    text: str | None,
    line: LineEdit | None = None,
    *,
    unattended_s: float | None = None,
) -> Job:
    """Make only what `text` changes. A `line` is first written into it, or into the take's own."""

    def checked() -> tuple[Take, Update, Cast]:
        take = studio.at_rest(person, take_id, verify=True)
        own = text_as_heard(take) if text is None else text
        plan, cast = _planned(
            studio, person, take, _with(line, studio, person, take, own) if line else own
        )
        for place in plan.to_make:
            cast.request(plan.layout.lines[place][0], take.seed)
        return take, plan, cast

    take, plan, cast = await asyncio.to_thread(checked)
    studio.database.require_saved()
    with studio.usage.counting_refusals(person, take.engine):
        studio.allowance.admit_take(person)
        if plan.to_make:
            studio.pool.check_room(take.engine, person)
    if not plan.changes_nothing:
        await asyncio.to_thread(
            layouts.update, studio.takes, take, plan.was, plan.layout, cast.clip_ids
        )
    # Its audio has just been verified. Damage is not stored, so any has to be found again.
    take = await asyncio.to_thread(studio.take, person, take_id, verify=bool(take.damage))
    return studio.resume(person, take, unattended_s=unattended_s)


async def undo_update(studio: Studio, person: Person, take_id: str) -> Take:
    await asyncio.to_thread(layouts.undo, studio.takes, studio.at_rest(person, take_id))
    return await studio.take_to_hear(person, take_id)


def _planned(studio: Studio, person: Person, take: Take, text: str) -> tuple[Update, Cast]:
    cast, script = studio.reread(person, take, text)
    return plan_update(take, text, cast, script), cast


def _with(line: LineEdit, studio: Studio, person: Person, take: Take, text: str) -> str:
    """In `text`, unless that has nothing in common with the take, whose own is then used."""
    if line.position >= len(take.parts):
        raise NotFound("This take has no such segment.")
    if not line.text.strip():
        raise NothingToSay("A line needs words. To remove it, delete it in the text.", param="text")
    with suppress(NothingToSay):
        planned = _planned(studio, person, take, text)[0]
        if line.position in planned.sources:
            segments = [segment for segment, _ in planned.layout.lines]
            place = planned.sources.index(line.position)
            return with_line(text, segments, place, line.applied(segments[place]))
        if any(source is not None for source in planned.sources):
            raise Conflict("This line has been changed in the text. Press Update first.")
    text, place = text_as_heard(take), line.position
    segments = [heard_segment(part, take) for part in take.parts]
    return with_line(text, segments, place, line.applied(segments[place]))
