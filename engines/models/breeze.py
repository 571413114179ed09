"""Breeze-TTS-2: design a voice, clone one, or direct a cloned one."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

from voicebooth.extend import (
    Audio,
    Clip,
    InvalidInput,
    Number,
    OmniRequest,
    Whole,
    emotions,
    is_blank,
    is_mostly_chinese,
    slider,
)

_SAMPLING = {"temperature", "top_k", "top_p", "repetition_penalty"}


def _tone(emotion: str, in_chinese: bool) -> str:
    """Breeze takes any word for an emotion. Those that we know are translated."""
    chinese = emotions().chinese
    if in_chinese:
        return f"语气{chinese.get(emotion.lower(), emotion)}。"
    english = next((name for name, word in chinese.items() if word == emotion), emotion)
    return f"The tone is {english}."


class BreezeRequest(OmniRequest):
    model = "breeze-tts-2"
    context_tokens = 2048
    needs_transcript = True
    design_fields = ("instructions", "guidance_scale")
    # The makers' guidance scales, with and without a description to follow.
    guided_scale: ClassVar = 4.0
    plain_scale: ClassVar = 1.0

    instructions: str | None = Field(None, max_length=600)
    ref_audio: Clip | None = None
    ref_text: str | None = Field(None, max_length=1000)
    guidance_scale: Number | None = Field(None, gt=0, le=100, json_schema_extra=slider(1, 8, 0.1))
    temperature: Number = Field(0.9, ge=0, le=2, json_schema_extra=slider(0, 2, 0.05))
    top_k: Whole = Field(50, ge=-1, le=10_000, json_schema_extra=slider(0, 200, 1))
    top_p: Number = Field(1.0, gt=0, le=1, json_schema_extra=slider(0.05, 1, 0.05))
    repetition_penalty: Number = Field(1.1, gt=0, le=100, json_schema_extra=slider(1, 2, 0.05))

    @classmethod
    def with_emotion(cls, fields: Mapping[str, Any], emotion: str) -> dict[str, Any]:
        described = "" if is_blank(given := fields.get("instructions")) else str(given)
        # The makers advise a description in the text's language. One that is given is continued.
        tone = _tone(emotion, is_mostly_chinese(described or fields.get("text", ""), False))
        if described:
            return {**fields, "instructions": f"{described} {tone}"}
        # A guidance chosen with no description to follow says nothing about this one.
        return {**fields, "instructions": tone, "guidance_scale": None}

    @property
    def guidance(self) -> float:
        return self.guidance_scale or (self.guided_scale if self.instructions else self.plain_scale)

    @property
    def weight(self) -> int:
        return 1 if self.guidance == self.plain_scale else 2

    @property
    def invents_voice(self) -> bool:
        return self.ref_audio is None

    def cloned_from(self, clip: Audio, transcript: str) -> Self:
        # The description stays, as direction: it may say how to speak as well as who speaks.
        return self.parse({**dict(self), "ref_audio": clip, "ref_text": transcript})

    @property
    def prompt_tokens(self) -> int:
        words = f"{self.instructions or ''}{self.ref_text or ''}"
        clip_tokens = self._tokens_in(self.ref_audio.duration_s) if self.ref_audio else 0
        return super().prompt_tokens + len(words.encode()) + clip_tokens

    def _no_room(self) -> InvalidInput:
        if not (self.instructions or self.ref_audio):
            return super()._no_room()
        return InvalidInput(
            "The description, clip and transcript leave Breeze no room to speak. "
            "Shorten the description or use a shorter clip.",
            param="instructions" if self.instructions else "ref_audio",
        )

    def own_fields(self) -> dict[str, Any]:
        return {
            "instructions": self.instructions,
            "ref_audio": self.ref_audio and self.ref_audio.data_url,
            "ref_text": self.ref_text,
            "extra_params": {"guidance_scale": self.guidance, **self.model_dump(include=_SAMPLING)},
        }

    @model_validator(mode="after")
    def _clip_has_its_transcript(self) -> Self:
        if self.ref_audio and not self.ref_text:
            raise InvalidInput(
                "Breeze needs the clip's transcript (`ref_text`). Type exactly what is said in it.",
                param="ref_text",
            )
        if self.ref_text and not self.ref_audio:
            raise InvalidInput(
                "There is a transcript (`ref_text`) but no clip. Add the clip, or leave it out.",
                param="ref_audio",
            )
        return self
