"""The routes that keep a person's pronunciation list."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field, ValidationError

from voicebooth.api.dependencies import Asker, TheStudio
from voicebooth.api.speech import routes as speech
from voicebooth.core.errors import explain_invalid
from voicebooth.studio.pronunciations import LONGEST_ENTRY

router = APIRouter(prefix="/v1/audio/pronunciations", responses=speech.router.responses)


class Pronunciation(BaseModel, extra="forbid"):
    word: str = Field(
        description=f"A word or phrase as it is written, of up to {LONGEST_ENTRY} characters.",
        examples=["Niamh"],
    )
    say: str = Field(
        description="Ordinary words, pinyin, `[[ phonemes ]]` or `<word|PHONES>`, of up to "
        f"{LONGEST_ENTRY} characters.",
        examples=["Neev"],
    )


class Pronunciations(BaseModel):
    object: str = "list"
    data: list[Pronunciation]


async def _entry(request: Request) -> Pronunciation:
    """Parsed here and not by FastAPI, which would insist on a `Content-Type`."""
    try:
        return Pronunciation.model_validate_json(await request.body())
    except ValidationError as error:
        raise explain_invalid(error, "The entry") from None


_SCHEMA = {"$ref": f"#/components/schemas/{Pronunciation.__name__}"}
_BODY = {"required": True, "content": {"application/json": {"schema": _SCHEMA}}}


@router.get("")
def list_pronunciations(
    person: Asker,
    studio: TheStudio,
    search: Annotated[str, Query(description="Only the entries that hold this.")] = "",
) -> Pronunciations:
    """Your own list, in alphabetical order. It applies to every take that you make."""
    entries = studio.pronunciations.find(person, search)
    return Pronunciations(data=[Pronunciation(word=e.word, say=e.say) for e in entries])


@router.post("", openapi_extra={"requestBody": _BODY})
def add_pronunciation(
    person: Asker, studio: TheStudio, body: Annotated[Pronunciation, Depends(_entry)]
) -> Pronunciation:
    """Add an entry, or replace the one that this word has. A visitor needs a key of their own."""
    entry, _ = studio.pronunciations.add(person, body.word, body.say)
    return Pronunciation(word=entry.word, say=entry.say)


# The word is not in the path, where clients and proxies would rewrite its slashes and dots.
@router.delete("")
def remove_pronunciation(
    word: Annotated[str, Query(description="As it is listed, in the same letter case.")],
    person: Asker,
    studio: TheStudio,
) -> Pronunciation:
    """Remove an entry, and get back what it held."""
    entry = studio.pronunciations.remove(person, word)
    return Pronunciation(word=entry.word, say=entry.say)
