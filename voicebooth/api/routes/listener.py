"""The routes for listeners. The link is all they need, and nothing here names a system."""

import asyncio
from pathlib import Path
from typing import Annotated, Any, TypeVar

import regex
from fastapi import APIRouter, Depends, Request, Response
from fastapi import Path as InPath
from fastapi.responses import JSONResponse, RedirectResponse
from pydantic import BaseModel, StrictInt, ValidationError, field_validator

from voicebooth.api.dependencies import TheStudio
from voicebooth.core.errors import InvalidInput, NotFound, TooLarge, explain_invalid
from voicebooth.facts import emotions
from voicebooth.listening.limits import MAX_NAME_CHARS
from voicebooth.listening.panel import listeners
from voicebooth.listening.panel.links import id_in
from voicebooth.listening.review import minutes_to_take
from voicebooth.listening.store import Store, StoredTest

router = APIRouter(prefix="/listen", include_in_schema=False)

_PAGE = Path(listeners.__file__).with_name("page")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_MOST_BODY_BYTES = 2000
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'self'; media-src blob:; img-src data:",
}

Body = TypeVar("Body", bound=BaseModel)


class Joining(BaseModel):
    name: str

    @field_validator("name")
    @classmethod
    def _tidy(cls, name: str) -> str:
        name = " ".join(regex.sub(r"\p{Cc}|\p{Bidi_Control}", " ", name).split())
        if not 0 < len(name) <= MAX_NAME_CHARS:
            raise ValueError(f"give a name of 1 to {MAX_NAME_CHARS} characters")
        return name


class Answer(BaseModel):
    scores: list[StrictInt]


async def _store(studio: TheStudio) -> Store:
    return Store(studio.database)


TheStore = Annotated[Store, Depends(_store)]


def _linked(link: str, store: TheStore) -> StoredTest:
    return store.by_link(link)


Linked = Annotated[StoredTest, Depends(_linked)]
Position = Annotated[int, InPath(ge=0, lt=2**31)]


@router.get("/page/{name}")
def page_file(name: str) -> Response:
    for path in _PAGE.iterdir():
        if path.name == name:
            return Response(path.read_bytes(), headers=_HEADERS, media_type=_TYPES[path.suffix])
    raise NotFound("There is no such file.")


@router.get("/{link}")
def add_slash(test: Linked, request: Request) -> Response:
    """Relative, so that it holds under a path prefix."""
    return RedirectResponse(f"{test.link}/?{request.url.query}".removesuffix("?"))


@router.get("/{link}/")
def page() -> Response:
    """The same for every link. It asks for the rest, and says so if the link is wrong."""
    return page_file("listen.html")


@router.get("/{link}/about")
def about(test: Linked, store: TheStore, request: Request) -> Response:
    """It is asked with the query of the listener's link."""
    method = test.plan.method
    return _json(
        {
            "method": method,
            "question": test.plan.asked,
            "own_question": test.plan.asked == test.plan.question,
            "language": test.plan.language,
            "low": method.facts.low,
            "high": method.facts.high,
            "labels": method.facts.labels,
            "emotions": test.plan.choices[1:],
            "chinese_emotions": emotions().chinese | {"neutral": "中性"},
            "minutes": minutes_to_take(test, store.clips(test)),
            "max_name_chars": MAX_NAME_CHARS,
            "closed": test.status == "closed",
            **_who_is_asking(store, test, request.url.query),
        }
    )


@router.post("/{link}/listeners")
async def join(request: Request, test: Linked, store: TheStore) -> Response:
    if listener_id := id_in(request.url.query, test.plan):
        token = await asyncio.to_thread(listeners.join, store, test, listener_id, from_link=True)
        return _json({"token": token})
    joining = await _small_body(request, Joining)
    return _json({"token": await asyncio.to_thread(listeners.join, store, test, joining.name)})


@router.get("/{link}/listeners/{token}")
def progress(token: str, test: Linked, store: TheStore) -> Response:
    return _json(listeners.progress(store, test, token).model_dump())


@router.post("/{link}/listeners/{token}/trials/{position}")
async def rate(
    request: Request, token: str, position: Position, test: Linked, store: TheStore
) -> Response:
    """Answers only once the rating is on the disk."""
    answer = await _small_body(request, Answer)
    await asyncio.to_thread(listeners.rate, store, test, token, position, answer.scores)
    return await asyncio.to_thread(progress, token, test, store)


@router.get("/{link}/listeners/{token}/trials/{position}/{clip}")
def clip(token: str, position: Position, clip: str, test: Linked, store: TheStore) -> Response:
    """Not a FileResponse, whose ETag and Last-Modified would tell one file from another."""
    sound = listeners.clip_sound(store, test, token, position, clip)
    return Response(sound, headers=_HEADERS, media_type="audio/wav")


def _who_is_asking(store: Store, test: StoredTest, query: str) -> dict[str, str | None]:
    """A faulty link is no failure yet: a preview needs no id, and the page needs its language."""
    try:
        listener_id = id_in(query, test.plan)
    except InvalidInput as error:
        return {"link_fault": error.message}
    token = listeners.token_of(store, test, listener_id) if listener_id else None
    return {"listener_id": listener_id, "token": token}


def _json(content: dict[str, Any]) -> Response:
    return JSONResponse(content, headers=_HEADERS)


async def _small_body(request: Request, shape: type[Body]) -> Body:
    body = b""
    async for block in request.stream():
        body += block
        if len(body) > _MOST_BODY_BYTES:
            raise TooLarge(f"A listener's request may hold {_MOST_BODY_BYTES} bytes.")
    try:
        return shape.model_validate_json(body)
    except ValidationError as error:
        raise explain_invalid(error, "Your answer") from error
