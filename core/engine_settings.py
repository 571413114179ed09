"""The settings that say where engines are and how they are run."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field
from pydantic_settings import NoDecode


def _split(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


# A repeated flag is, as a variable, one comma-separated string.
Listed = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class EngineSettings(BaseModel):
    engine: Listed = Field([], description="Engines that run elsewhere, each as MODEL=URL.")
    engine_stall_s: float = Field(
        60, gt=0, description="Seconds of silence after which an engine counts as stalled."
    )
    voxtral_encoder: bool = Field(
        False, description="The Voxtral checkpoint has its encoder, so it can clone."
    )
