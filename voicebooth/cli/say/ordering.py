"""From the flags of `say` to an order for the studio."""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import ValidationError

from voicebooth.cli.terminal import tell
from voicebooth.core.errors import InvalidInput, TooLarge, explain_invalid
from voicebooth.core.limits import MEGABYTE
from voicebooth.core.pairs import read_pairs
from voicebooth.core.people import OWNER
from voicebooth.models import REQUEST_TYPES, setting_name
from voicebooth.studio.lines.line import Line
from voicebooth.studio.order import Order, pop_transcript
from voicebooth.studio.script.text_files import LARGEST_TEXT_FILE_BYTES, Document, read_document
from voicebooth.studio.studio import Studio
from voicebooth.studio.synthesis.local import recording_of
from voicebooth.studio.synthesis.orders import line_from
from voicebooth.studio.voices.clip_store import Clip


@dataclass(frozen=True)
class Wish:
    model: str
    text: str
    voice: str | None
    reference: Path | None
    transcript: str
    seed: int | None
    settings: list[str]

    @property
    def given(self) -> dict[str, Any]:
        """Its settings, with what its flags say of the voice."""
        flags = {"voice": self.voice, "ref_audio": self.reference, "ref_text": self.transcript}
        return _settings(self.settings, {name: value for name, value in flags.items() if value})

    def as_line(self) -> Line:
        return line_from(self.text, self.model, self.seed, self.given)


def read_text(text: str | None, file: Path | Sequence[Path] | None) -> str:
    """The text, or the files' words in order. What they leave out is told on standard error."""
    paths = [file] if isinstance(file, Path) else file or []
    if not paths:
        if text is None:
            raise InvalidInput("Give the text to say, or --file with a .txt or .md file.")
        return text
    if text is not None:
        raise InvalidInput("Give a text or --file, not both.")
    documents = [_document(path) for path in paths]
    for path, document in zip(paths, documents, strict=True):
        for sentence in document.left_out:
            tell(f"{path}: {sentence}")
    return "\n\n".join(document.text for document in documents)


def _document(path: Path) -> Document:
    with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as source:
        # One byte more than is allowed is enough for it to be refused.
        data = source.read(LARGEST_TEXT_FILE_BYTES + 1)
    try:
        return read_document(data, path.name)
    except (InvalidInput, TooLarge) as error:
        raise type(error)(f"{path}: {error}", param="file") from error


async def order_for(studio: Studio, wish: Wish) -> Order:
    kind = REQUEST_TYPES[studio.pool.preset(wish.model).id]
    settings = wish.given
    for field in kind.clip_fields:
        source = str(settings.get(field, ""))
        if not (source and kind.accepts(field)):
            continue
        if not isinstance(settings[field], Path) and studio.voices.store.find(OWNER, source):
            continue
        path, transcript = Path(source), pop_transcript(settings, kind, field)
        with _recording(studio, path) as file:
            clip = await studio.add_reference(
                OWNER, file, kind, field, label=path.name, transcript=transcript
            )
        _report(clip, transcript)
        settings[field] = clip.id
    try:
        return Order(model=wish.model, text=wish.text, settings=settings, seed=wish.seed)
    except ValidationError as error:
        raise explain_invalid(error, "The command") from error


async def add_clip(
    studio: Studio, path: Path, transcript: str, longest_s: float | None, transcribe: bool
) -> Clip:
    """Prepare a recording, and say what was done to it."""
    with _recording(studio, path) as file:
        clip = await studio.add_recording(
            OWNER,
            file,
            label=path.name,
            longest_s=longest_s,
            transcript=transcript,
            transcribe=transcribe,
        )
    _report(clip, transcript)
    return clip


def _recording(studio: Studio, path: Path) -> BinaryIO:
    most_mb = studio.settings.max_upload_mb
    if path.stat().st_size > most_mb * MEGABYTE:
        raise TooLarge(f"{path} is over the limit of {most_mb:g} MB for a recording.")
    return path.open("rb")


def _report(clip: Clip, given: str) -> None:
    for note in recording_of(clip, given).notes:
        tell(note)


def _settings(entries: list[str], from_flags: dict[str, Any]) -> dict[str, Any]:
    settings = dict(from_flags)
    for typed, value in read_pairs(
        entries, "--set", "KEY=VALUE, such as speed=1.2", may_be_blank=True, keep_case=True
    ):
        name = setting_name(typed).replace("-", "_")
        if name in settings:
            raise InvalidInput(f"`{name}` is given twice. Keep one.")
        settings[name] = value
    return settings
