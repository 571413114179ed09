"""The routes that bring a pronunciation list in from a table, and out to one."""

import asyncio
from functools import partial

from fastapi import APIRouter, Request, Response

from voicebooth.api.dependencies import Asker, TheLinks, TheStudio
from voicebooth.api.leaving import while_connected
from voicebooth.api.uploads import uploaded_file
from voicebooth.studio.pronunciation_tables import LARGEST_TABLE_MB, entries_in, table_of

router = APIRouter(prefix="/api/pronunciations", include_in_schema=False)


@router.post("/import")
async def from_table(request: Request, person: Asker, studio: TheStudio) -> dict[str, str]:
    async with (
        uploaded_file(request, LARGEST_TABLE_MB) as file,
        while_connected(request),
        studio.workers.turn(person) as run,
    ):
        most = studio.settings.pronunciations_for(person)
        entries = await run(partial(entries_in, file.read(), most))
    return {"outcome": await asyncio.to_thread(studio.pronunciations.merge, person, entries)}


@router.post("/export")
async def to_table(person: Asker, studio: TheStudio, links: TheLinks) -> dict[str, str]:
    async def respond() -> Response:
        entries = await asyncio.to_thread(studio.pronunciations.find, person)
        named = {"Content-Disposition": 'attachment; filename="pronunciations.csv"'}
        return Response(table_of(entries), headers=named, media_type="text/csv")

    return {"url": links.issue(respond)}
