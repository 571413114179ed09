"""The routes under `/v1`."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from voicebooth.api.dependencies import Asker, TheStudio, from_state
from voicebooth.api.errors import ErrorResponse
from voicebooth.api.speech.aliases import DEFAULT_VOICE
from voicebooth.api.speech.answering import answer
from voicebooth.api.speech.body import NAMED_SETTINGS, SIZED_FORMATS, SpeechBody
from voicebooth.api.speech.ordering import Ordering
from voicebooth.api.streaming import EVENT_STREAM
from voicebooth.core.errors import VoiceboothError
from voicebooth.studio.audio.encode import FORMATS
from voicebooth.studio.studio import Studio

_FAILURE = {"model": ErrorResponse, "description": "What went wrong, and what to do."}
_AUDIO: dict[str, Any] = {
    "description": "The speech. `X-Voicebooth-Model` names the model that spoke.",
    "content": {kind: {} for kind in (*(f.media_type for f in FORMATS.values()), EVENT_STREAM)},
}

router = APIRouter(prefix="/v1", responses={"4XX": _FAILURE, "5XX": _FAILURE})


class Model(BaseModel):
    id: str
    object: str = "model"
    created: int = 0
    owned_by: str = "voicebooth"
    root: str = Field(description="The model that speaks under this name.")
    available: bool = Field(description="Whether an engine is attached or can be launched.")
    licence: str
    fields: list[str] = Field(description="Those of the request's settings that it takes.")
    extra_params: list[str] = Field(description="What it takes in `extra_params`.")


class Models(BaseModel):
    object: str = "list"
    data: list[Model]


class Voice(BaseModel):
    name: str
    models: list[str] = Field(description="The models that can speak with it.")
    shared: bool = Field(description="Whether it is one that the owner shares with visitors.")


class Voices(BaseModel):
    voices: list[str] = Field(description="Their names, as vLLM-Omni lists them.")
    data: list[Voice]


TheOrdering = Annotated[Ordering, from_state("ordering")]


@router.post("/audio/speech", response_class=Response, responses={200: _AUDIO})
async def create_speech(
    request: Request, person: Asker, studio: TheStudio, ordering: TheOrdering
) -> Response:
    """Speak a text with any model. Closing the connection stops the take."""
    # Parsed here and not by FastAPI, which would insist on a `Content-Type`.
    body = SpeechBody.parse(await request.body())
    # This is how OpenAI's `with_streaming_response` makes itself known.
    reads_stream = request.headers.get("x-stainless-raw-response") == "stream"
    if reads_stream and body.delivery == "file" and body.response_format not in SIZED_FORMATS:
        body.stream_format = "audio"
    try:
        return await answer(studio, ordering, person, body)
    except VoiceboothError as error:
        if error.param == "text":
            error.param = "input"
        raise


@router.get("/models")
async def list_models(person: Asker, studio: TheStudio, ordering: TheOrdering) -> Models:
    """Every model and checkpoint, then the aliases."""
    names = {name: name for name in studio.pool.names(person)} | ordering.aliases.models_for(person)
    return Models(data=[_model(studio, alias, name) for alias, name in names.items()])


@router.get("/models/{model}")
async def retrieve_model(
    model: str, person: Asker, studio: TheStudio, ordering: TheOrdering
) -> Model:
    """One model, by its name or an alias."""
    return _model(studio, model, ordering.aliases.model(model, person))


@router.get("/audio/voices")
def list_voices(
    person: Asker,
    studio: TheStudio,
    ordering: TheOrdering,
    model: Annotated[str | None, Query(description="Only the voices of this model.")] = None,
) -> Voices:
    """Your saved voices, the shared and example ones, and each model's own."""
    catalogue, saved = studio.catalogue, studio.voices.store.voices(person)
    listed = (
        [catalogue.model(ordering.aliases.model(model, person), saved)]
        if model
        else catalogue.models(saved, person)
    )
    speakers: dict[str, list[str]] = {}
    for speaker in listed:
        for name in [voice.name for voice in speaker.voices] or [DEFAULT_VOICE]:
            speakers.setdefault(name, []).append(speaker.name)
    # A visitor's own voice hides a shared one of the same name.
    own = {clip.name for clip in saved if not clip.shared}
    shared = {clip.name for clip in saved} - own
    data = [Voice(name=name, models=by, shared=name in shared) for name, by in speakers.items()]
    return Voices(voices=list(speakers), data=data)


def _model(studio: Studio, alias: str, name: str) -> Model:
    model = studio.catalogue.model(name)
    named = (*NAMED_SETTINGS, "seed")
    return Model(
        id=alias,
        root=name,
        available=model.has_engine,
        licence=model.preset.licence.name,
        fields=[field for field in model.settings if field in named],
        extra_params=[field for field in model.settings if field not in named],
    )
