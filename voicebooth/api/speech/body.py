"""The JSON of `POST /v1/audio/speech`."""

from codecs import BOM_UTF8
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    ValidationError,
    field_validator,
)

from voicebooth.core.errors import InvalidInput, TooLarge, explain_invalid
from voicebooth.models import request_types
from voicebooth.models.request import MAX_SEED, AnyCase, Number, SpeechRequest

AudioFormat = Literal["mp3", "opus", "aac", "flac", "wav", "pcm"]
# Their headers hold the length, and many readers cannot do without it.
SIZED_FORMATS = ("wav", "flac")

# The model's settings that have a field of their own. The rest go in `extra_params`.
NAMED_SETTINGS = ("voice", "instructions", "speed", "ref_audio", "ref_text", "max_new_tokens")
# The body has room for a recording, and no other setting may be read at that length.
_LONGEST_SETTING = 10_000


class SpeechBody(BaseModel):
    """A field that the chosen model would ignore is refused by name.

    `/v1/models` lists the fields that each model takes. Under OpenAI's model names, such a field
    is left out instead, and `X-Voicebooth-Left-Out` names it.
    """

    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        json_schema_extra={"examples": [{"model": "piper", "input": "Hello there."}]},
    )

    input: str = Field(description="The text, of any length up to the limit. It may hold tags.")
    model: str | None = Field(None, description="A name from `/v1/models`, or a hub id.")
    voice: str | None = Field(
        None,
        validation_alias=AliasChoices("voice", "speaker"),
        description="A name from `/v1/audio/voices`, one of OpenAI's, or `default`.",
    )
    response_format: Annotated[AudioFormat, AnyCase] = Field(
        "mp3", description="`pcm` is 16-bit mono at 24 kHz."
    )
    stream_format: Literal["audio", "sse"] | None = Field(
        None, description="Left out, pcm comes as it is made and the others whole."
    )
    stream: StrictBool = Field(False, description="The same as `stream_format: sse`.")
    speed: Number | None = Field(None, description="Only 1, for a model that has no speed.")
    instructions: str | None = Field(None, description="Who speaks, or how, in words.")
    ref_audio: str | None = Field(None, description="A voice to clone, as a base64 `data:` URL.")
    ref_text: str | None = Field(None, description="Exactly what `ref_audio` says.")
    consent: StrictBool = Field(
        False, description="A visitor who sends a recording confirms that they may use the voice."
    )
    seed: StrictInt | None = Field(None, ge=0, le=MAX_SEED, description="Drawn if left out.")
    max_new_tokens: StrictInt | None = Field(None, description="A cap for each segment.")
    extra_params: dict[str, Any] | None = Field(
        None, description="The model's other settings, as `/v1/models` lists them."
    )
    store: StrictBool | None = Field(
        None, description="Whether the take is kept in the Library. Left out, the server decides."
    )

    @classmethod
    def parse(cls, body: bytes) -> Self:
        try:
            return cls.model_validate_json(body.removeprefix(BOM_UTF8))
        except ValidationError as error:
            raise _explained(error) from error

    @classmethod
    def from_settings(cls, given: dict[str, Any]) -> Self:
        """From a `text` and settings that all stand side by side."""
        own = {name: given[name] for name in given.keys() & cls.model_fields.keys()}
        extra = {name: given[name] for name in given.keys() - own.keys() - {"text"}}
        try:
            return cls.model_validate(own | {"input": given.get("text", ""), "extra_params": extra})
        except ValidationError as error:
            raise _explained(error) from error

    @property
    def delivery(self) -> Literal["audio", "sse", "file"]:
        if self.stream_format or self.stream:
            return self.stream_format or "sse"
        # Only a whole file's headers can tell of its faults.
        return "audio" if self.response_format == "pcm" else "file"

    def settings(self) -> dict[str, Any]:
        """The model's settings under one roof, without those that were left blank."""
        extra = self.extra_params or {}
        for name in extra.keys() & {*NAMED_SETTINGS, "seed", "input", "text"}:
            raise InvalidInput(
                f"`{name}` does not go in `extra_params`. Give it as a field of its own.",
                param=name,
            )
        named = {name: getattr(self, name) for name in NAMED_SETTINGS}
        for name, value in (named | extra).items():
            is_long = isinstance(value, str) and len(value) > _LONGEST_SETTING
            if is_long and name not in SpeechRequest.clip_fields:
                raise TooLarge(f"`{name[:80]}` is far too long. Shorten it.", param=name[:80])
        return {name: value for name, value in (named | extra).items() if value not in (None, "")}

    @field_validator("voice", mode="before")
    @classmethod
    def _from_object(cls, voice: object) -> object:
        """OpenAI's clients name a custom voice as `{"id": ...}`."""
        return voice["id"] if isinstance(voice, dict) and voice.keys() == {"id"} else voice


def _explained(error: ValidationError) -> InvalidInput:
    complaints = error.errors(include_url=False, include_input=False)
    unknown = [str(found["loc"][0]) for found in complaints if found["type"] == "extra_forbidden"]
    if not unknown:
        return explain_invalid(error, "The request")
    name = unknown[0][:80]
    advice = "Leave it out."
    if name == "text":
        advice = "The text goes in `input`."
    elif any(kind.accepts(name) for kind in request_types().values()):
        advice = "It goes in `extra_params`."
    return InvalidInput(f"The request has no field `{name}`. {advice}", param=name)
