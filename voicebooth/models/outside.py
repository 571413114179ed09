"""One segment for an outside server, whose voices and settings only it knows."""

import json
from contextlib import suppress
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from voicebooth.core.errors import InvalidInput
from voicebooth.facts import OUTSIDE
from voicebooth.models.request import MAX_SEED, Clip, Number, SpeechRequest, Whole, without_none

_NOT_SETTINGS = {
    "input": "The text is given on its own.",
    "model": "Name the server's model in VOICEBOOTH_ENGINE_MODEL.",
    "stream": "To have the server stream, set `stream_format` to audio.",
}


class OutsideRequest(SpeechRequest):
    """Only what was given is sent, since a strict server refuses a field that it does not know."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    model = OUTSIDE
    clip_fields = ("ref_audio",)

    voice: str | None = Field(None, max_length=200)
    speed: Number | None = Field(None, ge=0.25, le=4)
    instructions: str | None = Field(None, max_length=4096)
    ref_audio: Clip | None = None
    ref_text: str | None = Field(None, max_length=1000)
    seed: Whole | None = Field(None, ge=0, le=MAX_SEED)
    stream_format: Literal["audio"] | None = None

    @classmethod
    def draws_seed(cls) -> bool:
        return False

    @property
    def pace(self) -> float:
        return self.speed or 1.0

    def body(self, served: str) -> dict[str, Any]:
        """The JSON for `POST /v1/audio/speech`. `served` is what the server calls its model."""
        named = self.model_dump(exclude={"text", "reading", "ref_audio", *(self.model_extra or ())})
        clip = {"ref_audio": self.ref_audio and self.ref_audio.data_url}
        ours = {"model": served, "input": self.sent.text, "response_format": "wav"}
        return without_none(ours | named | clip) | self._passed_on()

    def _passed_on(self) -> dict[str, Any]:
        return {name: _typed(value) for name, value in (self.model_extra or {}).items()}

    @model_validator(mode="after")
    def _others_can_be_sent(self) -> Self:
        for name, value in self._passed_on().items():
            if advice := _NOT_SETTINGS.get(name):
                raise InvalidInput(f"`{name}` is not a setting. {advice}", param=name)
            try:
                json.dumps(value, allow_nan=False)
            except (TypeError, ValueError):
                raise InvalidInput(
                    f"`{name}` cannot be sent as JSON. Put its value in quotes.", param=name
                ) from None
        return self


def _typed(value: object) -> object:
    """Flags, tables and forms hold only text, so text that is JSON is sent as what it spells."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return json.loads(value, parse_constant=str)
    return value
