"""The routes that help with a text before it is spoken."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from api.dependencies import Asker, TheStudio
from api.uploads import uploaded_file
from core.limits import MEGABYTE
from studio.order import Order
from studio.script import Segment
from studio.script.text_files import LARGEST_TEXT_FILE_BYTES, read_text_file

router = APIRouter(prefix="/api/text", include_in_schema=False)


class FileText(BaseModel):
    text: str


class Preview(BaseModel):
    segments: list[Segment]
    warnings: list[str]


@router.post("/file")
async def from_file(
    request: Request, name: Annotated[str, Query(max_length=1000)], person: Asker, studio: TheStudio
) -> FileText:
    async with uploaded_file(request, LARGEST_TEXT_FILE_BYTES / MEGABYTE) as file:
        text = await asyncio.to_thread(read_text_file, file.read(), name)
    studio.check_length(text, person)
    return FileText(text=text)


@router.post("/segments")
def preview(order: Order, person: Asker, studio: TheStudio) -> Preview:
    script = studio.check(person, order)
    return Preview(segments=[*script.segments()], warnings=script.warnings)
