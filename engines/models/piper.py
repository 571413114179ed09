"""Piper: the built-in voice, which runs in this process on the CPU."""

import regex
from pydantic import Field, field_validator

from voicebooth.extend import Number, SpeechRequest, slider

_VOICE_NAME = regex.compile(r"[a-z]{2,3}_[A-Z]{2}-\w{1,60}-(x_low|low|medium|high)")


class PiperRequest(SpeechRequest):
    """Piper takes no seed: its noise is drawn inside the model, and cannot be repeated."""

    model = "piper"

    voice: str = Field(default_factory=lambda: PiperRequest.preset().voices[0].name)
    speed: Number = Field(1.0, ge=0.25, le=4, json_schema_extra=slider(0.5, 2, 0.05))

    @classmethod
    def preset_voice(cls, name: str) -> str | None:
        return super().preset_voice(name) or (name if _VOICE_NAME.fullmatch(name) else None)

    @property
    def languages(self) -> tuple[str, ...]:
        return (self.language,)

    @property
    def language(self) -> str:
        return self.voice.partition("_")[0]

    @property
    def pace(self) -> float:
        return self.speed

    @field_validator("voice")
    @classmethod
    def _named_like_a_voice(cls, name: str) -> str:
        if known := cls.preset_voice(name):
            return known
        raise ValueError(f"{name!r} is not the name of a Piper voice, like en_US-john-medium")
