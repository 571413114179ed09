"""The library's routes: finding, starring, deleting and exporting takes."""

import shutil
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Body, Query, Response
from fastapi.responses import FileResponse
from starlette.types import Receive, Scope, Send

from voicebooth.api.dependencies import Asker, Holder, TheLinks, TheStudio
from voicebooth.api.leaving import WHILE_CONNECTED
from voicebooth.core.errors import writing_to_disk
from voicebooth.core.people import Person
from voicebooth.core.tasks import in_thread
from voicebooth.studio.audio.encode import FORMATS
from voicebooth.studio.storage.scratch import Scratch
from voicebooth.studio.studio import Studio
from voicebooth.studio.takes.export import (
    export_captions,
    export_job,
    file_stem,
    require_undamaged,
    speaker_title,
)
from voicebooth.studio.takes.stems import write_zip
from voicebooth.studio.takes.take import Take, TakeSummary

router = APIRouter(prefix="/api", include_in_schema=False)

_CAPTION_TYPES = {"srt": "application/x-subrip", "vtt": "text/vtt"}
# These cost next to nothing, so a short reply of the speech API waits for no turn.
_PLAIN_FORMATS, _SHORT_S = ("wav", "flac"), 60

Format = Literal["wav", "flac", "mp3", "opus", "srt", "vtt", "zip"]


@dataclass(frozen=True)
class LibraryRow(TakeSummary):
    title: str


@router.get("/takes")
def find(
    person: Asker,
    studio: TheStudio,
    search: Annotated[str, Query(max_length=200)] = "",
    starred: bool = False,
    before: float = float("inf"),
    limit: Annotated[int, Query(ge=1, le=200)] = 30,
) -> list[LibraryRow]:
    found = studio.takes.find(person, search=search, starred=starred, before=before, limit=limit)
    return [LibraryRow(**asdict(take), title=speaker_title(take)) for take in found]


@router.put("/takes/{take_id}/starred", status_code=204)
def star(
    take_id: str, starred: Annotated[bool, Body(embed=True)], person: Asker, studio: TheStudio
) -> None:
    studio.takes.star(person, take_id, starred)


@router.put("/takes/{take_id}/name", status_code=204)
def rename(
    take_id: str, name: Annotated[str, Body(embed=True)], person: Asker, studio: TheStudio
) -> None:
    studio.takes.rename(person, take_id, name)


@router.delete("/takes/{take_id}", status_code=204)
async def delete(take_id: str, person: Asker, studio: TheStudio) -> None:
    await studio.delete(person, take_id)


@router.post("/takes/{take_id}/export")
async def export(
    take_id: str,
    format: Annotated[Format, Body(embed=True)],
    person: Asker,
    holder: Holder,
    studio: TheStudio,
    links: TheLinks,
) -> dict[str, str]:
    require_undamaged(await studio.take_to_hear(holder, take_id))

    async def respond() -> Response:
        return await take_as_file(studio, person, studio.take(holder, take_id), format)

    return {"url": links.issue(respond)}


@router.get("/links/{token}", dependencies=WHILE_CONNECTED)
async def open_link(token: str, links: TheLinks) -> Response:
    return await links.open(token)


async def take_as_file(studio: Studio, person: Person, take: Take, file_format: str) -> Response:
    name = f"{file_stem(take)}.{file_format}"
    if file_format in _CAPTION_TYPES:
        text = export_captions(take, file_format)
        disposition = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}"}
        return Response(text, media_type=_CAPTION_TYPES[file_format], headers=disposition)
    if file_format == "zip":
        stems = partial(write_zip, take, studio.takes.files_of(take))
        write_stems = partial(studio.workers.run, person, stems)
        return await file_once(studio.scratch, write_stems, "application/zip", name)
    is_cheap = file_format in _PLAIN_FORMATS and take.duration_s <= _SHORT_S

    async def write(path: Path) -> None:
        job = export_job(take, studio.takes, path, file_format)
        await (in_thread(job) if is_cheap else studio.workers.run(person, job))

    return await file_once(studio.scratch, write, FORMATS[file_format].media_type, name)


async def file_once(
    scratch: Scratch,
    write: Callable[[Path], Awaitable[None]],
    media_type: str,
    name: str | None = None,
) -> Response:
    """A response that is written to a temporary file first, and so is never held in memory."""
    with writing_to_disk():
        folder = scratch.temporary_folder()
        try:
            await write(folder / "file")
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
    return _SentOnce(folder / "file", filename=name, media_type=media_type)


class _SentOnce(FileResponse):
    """Its folder goes when the response ends, however it ends."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            shutil.rmtree(Path(self.path).parent, ignore_errors=True)
