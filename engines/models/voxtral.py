"""Voxtral TTS: preset voices, and cloning where the checkpoint has its encoder."""

from typing import Any, ClassVar, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from voicebooth.extend import (
    SPELT_LANGUAGES,
    Clip,
    EngineSettings,
    InvalidInput,
    Number,
    OmniRequest,
    Pronunciations,
    Reading,
    is_written_in,
    read,
    slider,
)

_HOW_TO_CLONE = "If your checkpoint has it, start Voicebooth with VOICEBOOTH_VOXTRAL_ENCODER=true."


class VoxtralRequest(OmniRequest):
    model = "voxtral-tts"
    # Its acoustic noise ignores the seed.
    repeatable = False
    context_tokens = 4096
    # A preset voice or a clip of up to 30 s goes before the text.
    template_tokens = 512
    why_no_cloning: ClassVar = (
        "Voxtral's open checkpoint comes without the encoder that cloning needs."
    )

    voice: str | None = None
    ref_audio: Clip | None = None
    cfg_alpha: Number = Field(1.2, ge=0, le=10, json_schema_extra=slider(1, 2, 0.05))

    @classmethod
    def clones(cls, settings: EngineSettings) -> bool:
        return settings.voxtral_encoder

    @property
    def language(self) -> str | None:
        voices = self.preset().voices
        return next((known.language for known in voices if known.name == self._voice), None)

    @property
    def spells(self) -> bool:
        return self.reading == "spell" or (super().spells and self.language in SPELT_LANGUAGES)

    def read(self, detected: str | None, listed: Pronunciations) -> Reading:
        """Any voice reads all nine languages, and digits are better than another one's words."""
        spelt = super().read(detected, listed)
        if not self.spells or (self.reading == "spell" and self.language):
            return spelt
        plain = read(self.text, self.preset(), None, listed, spell=False)
        if plain.text == spelt.text or is_written_in(
            self.text, str(spelt.language), self.languages
        ):
            return spelt
        return plain

    @property
    def _voice(self) -> str | None:
        return None if self.ref_audio else self.voice or self.preset().voices[0].name

    def own_fields(self) -> dict[str, Any]:
        return {
            "voice": self._voice,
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
            raise InvalidInput(self.why_no_cloning, param="ref_audio", advice=_HOW_TO_CLONE)
        if self.ref_audio and self.voice:
            raise InvalidInput(
                "With a `voice`, Voxtral would ignore the clip (`ref_audio`). Keep only one.",
                param="voice",
            )
        return self
