"""The text in a file that somebody saved, and the words to speak in a .txt or .md file."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING

from core.errors import InvalidInput, TooLarge
from studio.script.tags import TAG

if TYPE_CHECKING:
    from markdown_it.token import Token

LARGEST_TEXT_FILE_BYTES = 1_000_000

_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd")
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
_FRONT_MATTER = re.compile(r"\A---\n(?=[\w-]+:)(?:.*\n){1,100}?(?:---|\.\.\.)(?:\n|\Z)")
_HTML = re.compile(r"(?s)<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)|<[^<>|]*>")
_NOTE_MARKS = re.compile(r"^\[[ xX]\] |\[\^\w{1,20}\]:?|^\[![A-Z]{3,10}\]")


@dataclass(frozen=True)
class Document:
    """A file's words, and sentences for its owner about what in the file is not among them."""

    text: str
    left_out: list[str]


def read_document(data: bytes, name: str) -> Document:
    return Document(read_text_file(data, name), [])


def decode_text(data: bytes) -> str | None:
    """In whatever encoding it was saved. `None` if it is not text."""
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    return data.decode(found["encoding"], "replace") if found["encoding"] else None


def read_text_file(data: bytes, name: str) -> str:
    """The file's words, in whatever encoding it was saved. `name` says whether it is Markdown."""
    for signature, kind in _DOCUMENTS.items():
        if data.startswith(signature):
            raise _refusal(f"This file is {kind}. Save it as plain text (.txt), or paste its text.")
    if len(data) > LARGEST_TEXT_FILE_BYTES:
        raise TooLarge(
            f"A text file can be {LARGEST_TEXT_FILE_BYTES / 1e6:g} MB at most. Split it up.",
            param="file",
        )
    if (text := decode_text(data)) is None:
        raise _refusal("This file is not text. Choose a .txt or .md file, best saved as UTF-8.")
    text = re.sub(r"\r\n?", "\n", text).strip("\ufeff\x1a")
    if PurePath(name).suffix.lower() in _MARKDOWN_SUFFIXES:
        text = "\n\n".join(filter(None, _markdown_paragraphs(text)))
    if not text.strip():
        raise _refusal("This file has no text in it to speak.")
    return text.strip()


def _markdown_paragraphs(source: str) -> Iterator[str]:
    from markdown_it import MarkdownIt

    # Indented lines are more often prose than code.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
    # Unescaped, `[voice Ann]: Hello` would define a link and `[pause 1s](sigh)` would be one.
    source = TAG.sub(_escaped_tag, _FRONT_MATTER.sub("", source.lstrip("\n")))
    cells: list[str] | None = None
    for token in parser.parse(source.replace("[^", "\\[^")):
        if token.type == "tr_open":
            cells = []
        elif token.type == "tr_close":
            yield ", ".join(filter(None, cells or []))
            cells = None
        elif token.type == "inline" and cells is not None:
            cells.append(_words(token))
        elif token.type == "inline":
            yield _words(token)
        elif token.type == "html_block":
            yield " ".join(html.unescape(_HTML.sub(" ", token.content)).split())


def _escaped_tag(tag: re.Match[str]) -> str:
    is_link = re.match(r"\([^()\s]*[/.#]", tag.string[tag.end() : tag.end() + 200])
    return tag[0] if is_link else "\\" + tag[0]


def _words(inline: "Token") -> str:
    parts, in_address = [], False
    for token in inline.children or []:
        if token.markup == "autolink":
            in_address = token.type == "link_open"
        elif token.type in ("text", "code_inline") and not in_address:
            parts.append(token.content)
        elif token.type in ("softbreak", "hardbreak") or token.content.startswith("<br"):
            parts.append("\n")
    return _NOTE_MARKS.sub("", "".join(parts)).strip()


def _refusal(message: str) -> InvalidInput:
    return InvalidInput(message, param="file")
