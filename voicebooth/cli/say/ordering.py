"""The text and the settings that the flags of `say` give."""

import sys
from contextlib import nullcontext
from pathlib import Path

from voicebooth.cli.terminal import tell
from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.core.pairs import read_pairs
from voicebooth.models import setting_name
from voicebooth.studio.script.text_files import LARGEST_DOCUMENT_BYTES, Document, read_document


def read_text(text: str | None, paths: list[Path] | None) -> str:
    """The text, or the files' words in order. What they leave out is told on standard error."""
    if not paths:
        if text is None:
            raise InvalidInput("Give the text to say, or --file with a .txt, .md or .docx file.")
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
        data = source.read(LARGEST_DOCUMENT_BYTES + 1)
    try:
        return read_document(data, path.name)
    except (InvalidInput, TooLarge) as error:
        raise type(error)(f"{path}: {error}", param="file") from error


def read_settings(entries: list[str] | None) -> dict[str, str]:
    settings: dict[str, str] = {}
    for typed, value in read_pairs(
        entries or [], "--set", "KEY=VALUE, such as speed=1.2", may_be_blank=True, keep_case=True
    ):
        name = setting_name(typed).replace("-", "_")
        if name in settings:
            raise InvalidInput(f"`{name}` is given twice. Keep one.")
        settings[name] = value
    return settings
