"""Gepard: one built-in voice, and no settings but the seed."""

from typing import Literal

from engines.request import OmniRequest

_ONLY_VOICE = "default"


class GepardRequest(OmniRequest):
    model = "gepard"

    voice: Literal["default"] | None = None

    @classmethod
    def preset_voice(cls, name: str) -> str | None:
        return _ONLY_VOICE if name.lower() == _ONLY_VOICE else None
