"""The routes that help with a text before it is spoken."""

import asyncio
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from api.dependencies import Asker, TheStudio
from api.uploads import uploaded_file
from core.limits import MEGABYTE
from studio.order import Order
from studio.script.text_files import LARGEST_TEXT_FILE_BYTES, read_text_file

router = APIRouter(prefix="/api/text", include_in_schema=False)


@router.post("/file")
async def from_file(
    request: Request, name: Annotated[str, Query(max_length=1000)], person: Asker, studio: TheStudio
) -> dict[str, str]:
    async with uploaded_file(request, LARGEST_TEXT_FILE_BYTES / MEGABYTE) as file:
        text = await asyncio.to_thread(read_text_file, file.read(), name)
    studio.check_length(text, person)
    return {"text": text}


@router.post("/segments")
def preview(order: Order, person: Asker, studio: TheStudio) -> dict[str, Any]:
    script = studio.check(person, order)
    return {"segments": [*map(asdict, script.segments())], "warnings": script.warnings}
