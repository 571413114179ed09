"""Gepard: no settings but the seed. It is given no speaker, so each request may have another."""

from typing import Annotated, Literal

from voicebooth.extend import AnyCase, OmniRequest

_NO_SPEAKER = "default"


class GepardRequest(OmniRequest):
    model = "gepard"
    context_tokens = 4096
    # The server repeats a short text inside the prompt.
    template_tokens = 512

    voice: Annotated[Literal["default"], AnyCase] | None = None

    @classmethod
    def preset_voice(cls, name: str) -> str | None:
        return _NO_SPEAKER if name.lower() == _NO_SPEAKER else None
