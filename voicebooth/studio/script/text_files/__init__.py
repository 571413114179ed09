"""The text in a file that somebody saved, and the words to speak in it."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.core.limits import MEGABYTE
from voicebooth.studio.script.text_files.omissions import Omissions
from voicebooth.studio.script.text_files.subtitles import subtitle_format, subtitle_text

LARGEST_TEXT_FILE_BYTES = MEGABYTE

_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdx")
# The parser tries every rule at each of these, and at an open bracket looks 20 brackets ahead.
_MARKS = "\n[]<>*_`~|&\\!#:=-{}@$%^"
_MARKS_PER_CHAR, _MARKS_ALWAYS_READ = 2, 20_000
_SUBTITLE_SUFFIXES = (".srt", ".vtt", ".ass", ".ssa")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
# Unicode, and what Windows saves in the models' languages. Given every code page to choose from,
# a short text with one accent could be in any of them.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"),
    *("cp1252", "cp1251", "cp1256", "gb18030", "big5", "cp932"),
]
_DOCUMENTS = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a Word document, an e-book or an archive",
    b"\xd0\xcf\x11\xe0": "a Word document",
    b"{\\rtf": "a rich text document",
}
_SPREADSHEET = re.compile(rb"(?s)PK\x03\x04.*?(?:xl/workbook\.|opendocument\.spreadsheet)")


@dataclass(frozen=True)
class Document:
    """A file's words, and sentences for its owner about what in the file is not among them."""

    text: str
    left_out: list[str]


def decode_text(data: bytes) -> str | None:
    """In whatever encoding it was saved. `None` if it is not text."""
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    return data.decode(found["encoding"], "replace") if found["encoding"] else None


def read_document(data: bytes, name: str, most_chars: int | None = None) -> Document:
    """The file's words, in whatever encoding it was saved. `name` says whether it is Markdown.

    With `most_chars`, the limit of a take, Markdown that is far beyond it is refused unparsed.
    """
    # Notepad saves notes.md as notes.md.txt.
    suffix = PurePath(name.lower().removesuffix(".txt")).suffix
    text, omissions = _decoded(data, suffix), Omissions()
    if suffix in _MARKDOWN_SUFFIXES:
        if most_chars:
            _check_marks(text, max(_MARKS_ALWAYS_READ, _MARKS_PER_CHAR * most_chars))
        from voicebooth.studio.script.text_files.markdown import markdown_text

        text = markdown_text(text, omissions)
    elif found := subtitle_format(text):
        text = subtitle_text(text, found, omissions)
    elif suffix in _SUBTITLE_SUFFIXES and text.strip():
        raise _refusal(
            "This subtitle file has no cue with times such as 00:00:01,000 --> 00:00:03,000. "
            "If it is plain text, paste it, or give it a name such as words.txt."
        )
    if not text.strip():
        raise _refusal(" ".join(["This file has no text in it to speak.", *omissions.sentences()]))
    return Document(text.strip(), omissions.sentences())


def _check_marks(source: str, most: int) -> None:
    if (count := sum(map(source.count, _MARKS))) > most:
        raise TooLarge(
            f"This Markdown file has {count:,} lines and marks such as [ and *, and {most:,} can "
            "be read for one take. Split it up.",
            param="file",
        )


def _decoded(data: bytes, suffix: str) -> str:
    if suffix in _TABLE_SUFFIXES or _SPREADSHEET.match(data):
        raise _refusal(
            "This file is a table, and would be read aloud as one text. To get a file for each "
            "row, save it as CSV and give it to `voicebooth batch`. For one take, copy the column "
            "that you want into a .txt file, with a blank line between its rows."
        )
    for signature, kind in _DOCUMENTS.items():
        if data.startswith(signature):
            raise _refusal(f"This file is {kind}. Save it as plain text (.txt), or paste its text.")
    if len(data) > LARGEST_TEXT_FILE_BYTES:
        raise TooLarge(
            f"A text file can be {LARGEST_TEXT_FILE_BYTES / MEGABYTE:g} MB at most. Split it up.",
            param="file",
        )
    if (text := decode_text(data)) is None:
        raise _refusal("This file is not text. Choose a .txt or .md file, best saved as UTF-8.")
    # Files that were joined keep a byte order mark where each one began.
    return re.sub(r"\r\n?", "\n", text).replace("\ufeff", "").strip("\x1a")


def _refusal(message: str) -> InvalidInput:
    return InvalidInput(message, param="file")
