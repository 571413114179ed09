"""Voxtral TTS: preset voices, and cloning where the checkpoint has its encoder."""

from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from core.engine_settings import EngineSettings
from core.errors import InvalidInput
from engines.request import Clip, Number, OmniRequest, slider

WHY_NO_CLONING = "Voxtral's open checkpoint comes without the encoder that cloning needs."
_HOW_TO_CLONE = "If your checkpoint has it, start Voicebooth with VOICEBOOTH_VOXTRAL_ENCODER=true."


class VoxtralRequest(OmniRequest):
    model = "voxtral-tts"
    # Its acoustic noise ignores the seed.
    repeatable = False
    context_tokens = 4096
    # A preset voice or a clip of up to 30 s goes before the text.
    template_tokens = 512

    voice: str | None = None
    ref_audio: Clip | None = None
    cfg_alpha: Number = Field(1.2, ge=0, le=10, json_schema_extra=slider(1, 2, 0.05))

    @classmethod
    def clones(cls, settings: EngineSettings) -> bool:
        return settings.voxtral_encoder

    def _own_fields(self) -> dict[str, Any]:
        return {
            "voice": None if self.ref_audio else self.voice or self.preset().voices[0].name,
            "ref_audio": self.ref_audio and self.ref_audio.data_url,
            "extra_params": {"cfg_alpha": self.cfg_alpha},
        }

    @field_validator("voice")
    @classmethod
    def _known_voice(cls, name: str) -> str:
        if known := cls.preset_voice(name.strip()):
            return known
        names = ", ".join(voice.name for voice in cls.preset().voices)
        raise ValueError(f"{name!r} is not one of {names}")

    @model_validator(mode="after")
    def _clip_can_be_used(self, info: ValidationInfo) -> Self:
        if self.ref_audio and not (info.context and self.clones(info.context)):
            raise InvalidInput(WHY_NO_CLONING, param="ref_audio", advice=_HOW_TO_CLONE)
        if self.ref_audio and self.voice:
            raise InvalidInput(
                "With a `voice`, Voxtral would ignore the clip (`ref_audio`). Keep only one.",
                param="voice",
            )
        return self
