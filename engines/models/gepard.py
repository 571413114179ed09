"""Gepard: one built-in voice, and no settings but the seed."""

from typing import Annotated, Literal

from engines.request import AnyCase, OmniRequest

_ONLY_VOICE = "default"


class GepardRequest(OmniRequest):
    model = "gepard"
    context_tokens = 4096
    # The server repeats a short text inside the prompt.
    template_tokens = 512

    voice: Annotated[Literal["default"], AnyCase] | None = None

    @classmethod
    def preset_voice(cls, name: str) -> str | None:
        return _ONLY_VOICE if name.lower() == _ONLY_VOICE else None
