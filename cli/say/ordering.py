"""From the flags of `say` to an order for the studio."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from cli.terminal import tell
from core.errors import InvalidInput, TooLarge, explain_invalid
from core.limits import MEGABYTE
from core.people import OWNER
from engines.models import REQUEST_TYPES
from studio.order import Order
from studio.script.text_files import LARGEST_TEXT_FILE_BYTES, read_text_file
from studio.studio import Studio
from studio.voices.clip_store import Clip


@dataclass(frozen=True)
class Wish:
    model: str
    text: str
    voice: str | None
    reference: Path | None
    transcript: str
    seed: int | None
    settings: list[str]


def read_text(text: str | None, file: Path | None) -> str:
    if file is None:
        if text is None:
            raise InvalidInput("Give the text to say, or --file with a .txt or .md file.")
        return text
    if text is not None:
        raise InvalidInput("Give a text or --file, not both.")
    with sys.stdin.buffer if str(file) == "-" else file.open("rb") as source:
        # One byte more than is allowed is enough for it to be refused.
        return read_text_file(source.read(LARGEST_TEXT_FILE_BYTES + 1), file.name)


async def order_for(studio: Studio, wish: Wish) -> Order:
    kind = REQUEST_TYPES[studio.pool.preset(wish.model).id]
    given = {"voice": wish.voice, "ref_audio": wish.reference, "ref_text": wish.transcript}
    settings = _settings(wish.settings, {name: value for name, value in given.items() if value})
    limits = kind.preset().reference
    for field in kind.clip_fields:
        source = str(settings.get(field, ""))
        if not (source and limits and kind.accepts(field)):
            continue
        if not isinstance(settings[field], Path) and studio.voices.store.find(OWNER, source):
            continue
        needs_words = field == "ref_audio" and kind.accepts("ref_text")
        # The transcript goes with the clip, which drops it if the recording has to be cut.
        transcript = settings.pop("ref_text", "") if needs_words else ""
        clip = await add_clip(studio, Path(source), transcript, limits.longest_s, needs_words)
        settings[field] = clip.id
    try:
        return Order(model=wish.model, text=wish.text, settings=settings, seed=wish.seed)
    except ValidationError as error:
        raise explain_invalid(error, "The command") from error


async def add_clip(
    studio: Studio, path: Path, transcript: str, longest_s: float | None, transcribe: bool
) -> Clip:
    """Prepare a recording, and say what was done to it."""
    limits = studio.settings
    if path.stat().st_size > limits.max_upload_mb * MEGABYTE:
        raise TooLarge(f"{path} is over the limit of {limits.max_upload_mb:g} MB for a recording.")
    with path.open("rb") as file:
        clip = await studio.voices.add_recording(
            OWNER,
            file,
            label=path.name,
            max_recording_s=limits.max_recording_s,
            longest_s=longest_s,
            transcript=transcript,
        )
    if clip.cut:
        tell(f"Using {clip.start_s:.1f} to {clip.start_s + clip.duration_s:.1f} s of {path.name}.")
    for note in clip.notes:
        tell(note)
    if transcribe and not clip.transcript and studio.transcriber.available:
        clip = await studio.voices.transcribe(OWNER, clip.id)
        tell(f"Whisper heard: {clip.transcript}")
    return clip


def _settings(entries: list[str], from_flags: dict[str, Any]) -> dict[str, Any]:
    settings = dict(from_flags)
    for entry in entries:
        name, equals, value = entry.partition("=")
        name = name.strip().lower().replace("-", "_")
        if not (name and equals):
            raise InvalidInput(f"--set takes KEY=VALUE, such as speed=1.2, not {entry!r}.")
        if name in settings:
            raise InvalidInput(f"`{name}` is given twice. Keep one.")
        settings[name] = value
    return settings
