"""The routes that help with a text before it is spoken."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request

from voicebooth.api.dependencies import Asker, TheStudio
from voicebooth.api.leaving import while_connected
from voicebooth.api.uploads import uploaded_file
from voicebooth.core.limits import MEGABYTE
from voicebooth.studio.order import Order
from voicebooth.studio.preview import Preview
from voicebooth.studio.script.text_files import LARGEST_DOCUMENT_BYTES, Document, read_document

router = APIRouter(prefix="/api/text", include_in_schema=False)


@router.post("/file")
async def from_file(
    request: Request, name: Annotated[str, Query(max_length=1000)], person: Asker, studio: TheStudio
) -> Document:
    async with (
        uploaded_file(request, LARGEST_DOCUMENT_BYTES / MEGABYTE) as file,
        while_connected(request),
        studio.workers.turn(person) as run,
    ):
        most_chars = studio.settings.text_chars_for(person)
        document = await run(partial(read_document, file.read(), name, most_chars))
    studio.check_length(document.text, person)
    return document


@router.post("/segments")
def preview(order: Order, person: Asker, studio: TheStudio) -> Preview:
    return studio.preview(person, order)
