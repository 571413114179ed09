"""What somebody asks the studio to say."""

from typing import Any

from pydantic import BaseModel, Field, StrictInt

from voicebooth.models.request import MAX_SEED, SpeechRequest


class Order(BaseModel, frozen=True, extra="forbid"):
    """`model` is a model's id or a checkpoint's name. `settings` go by the server's names.

    In `settings`, `ref_audio` and `emo_audio` hold the id of a stored clip or the name of a saved
    voice, and `voice` the name of a saved voice or of one of the model's own.

    `unmarked` is for clips that are to be scored or rated, which never get the watermark.
    """

    model: str
    text: str
    settings: dict[str, Any] = {}
    seed: StrictInt | None = Field(None, ge=0, le=MAX_SEED)
    unmarked: bool = False


def pop_transcript(settings: dict[str, Any], kind: type[SpeechRequest], field: str) -> str:
    """Take out the words of the recording in `field`. They go with its clip, which may be cut."""
    belongs = field == "ref_audio" and kind.accepts("ref_text")
    return str(settings.pop("ref_text", "")) if belongs else ""
