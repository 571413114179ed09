"""The text in a file that somebody saved, and the words to speak in it."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.core.limits import MEGABYTE
from voicebooth.studio.script.omissions import Omissions
from voicebooth.studio.script.text_files.pages import is_page, page_text, word_text
from voicebooth.studio.script.text_files.saved import OLD_OFFICE, ZIP, decode_text, is_office_file
from voicebooth.studio.script.text_files.subtitles import subtitle_format, subtitle_text

LARGEST_TEXT_FILE_BYTES = MEGABYTE
# Most of a Word document or a saved page is not its words.
LARGEST_DOCUMENT_BYTES = 20 * MEGABYTE

_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdx")
# The parser tries every rule at each of these, and at an open bracket looks 20 brackets ahead.
_MARKS = "\n[]<>*_`~|&\\!#:=-{}@$%^"
_MARKS_PER_CHAR, _MARKS_ALWAYS_READ = 2, 20_000
_SUBTITLE_SUFFIXES = (".srt", ".vtt", ".ass", ".ssa", ".sbv")
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".json", ".jsonl")
_DOCUMENTS = {
    b"%PDF-": "a PDF",
    ZIP: "a document, an e-book or an archive that cannot be read",
    OLD_OFFICE: "an older Word document, or one with a password",
    b"{\\rtf": "a rich text document",
}
_SPREADSHEET = re.compile(rb"(?s)PK\x03\x04.*?(?:xl/workbook\.|opendocument\.spreadsheet)")


@dataclass(frozen=True)
class Document:
    """A file's words, and sentences for its owner about what in the file is not among them."""

    text: str
    left_out: list[str]


def read_document(data: bytes, name: str, most_chars: int | None = None) -> Document:
    """The file's words, in whatever encoding it was saved. `name` says whether it is Markdown.

    With `most_chars`, the limit of a take, Markdown that is far beyond it is refused unparsed.
    """
    # Notepad saves notes.md as notes.md.txt.
    suffix = PurePath(name.lower().removesuffix(".txt")).suffix
    omissions, is_word = Omissions(), is_office_file(data, b"word/document")
    most = (
        LARGEST_DOCUMENT_BYTES if is_word or suffix in _PAGE_SUFFIXES else LARGEST_TEXT_FILE_BYTES
    )
    if not is_word:
        _refuse_other_kinds(data, suffix)
    if len(data) > most:
        raise TooLarge(
            f"Such a file can be {most / MEGABYTE:g} MB at most. Split it up.", param="file"
        )
    text = word_text(data, omissions) if is_word else _decoded(data)
    if is_page(text) or suffix in _PAGE_SUFFIXES:
        text = page_text(text, omissions)
    elif suffix in _MARKDOWN_SUFFIXES:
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


def _refuse_other_kinds(data: bytes, suffix: str) -> None:
    if suffix in _TABLE_SUFFIXES or _SPREADSHEET.match(data):
        raise _refusal(
            "This file is a table, and would be read aloud as one text. To get a file for each "
            "row, give it to `voicebooth batch`. For one take, copy the column "
            "that you want into a .txt file, with a blank line between its rows."
        )
    for signature, kind in _DOCUMENTS.items():
        if data.startswith(signature):
            raise _refusal(f"This file is {kind}. Save it as .txt or .docx, or paste its text.")


def _decoded(data: bytes) -> str:
    text = decode_text(data, "This file")
    # Files that were joined keep a byte order mark where each one began.
    return re.sub(r"\r\n?", "\n", text).replace("\ufeff", "").strip("\x1a")


def _refusal(message: str) -> InvalidInput:
    return InvalidInput(message, param="file")
