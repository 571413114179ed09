"""The words of a Markdown file."""

import re
from collections.abc import Iterator
from typing import Any

from markdown_it.token import Token

from voicebooth.studio.script.html_tags import closed_elements
from voicebooth.studio.script.marks import without_pairs
from voicebooth.studio.script.omissions import Omissions, Omitted
from voicebooth.studio.script.text_files.front_matter import after_front_matter
from voicebooth.studio.script.text_files.markdown_parser import ProseParser

_OMITTED = {
    "script": Omitted.CODE,
    "image": Omitted.IMAGE,
    "link_open": Omitted.ADDRESS,
    "wiki_alias": Omitted.ADDRESS,
    "comment": Omitted.COMMENT,
    "html": Omitted.HTML,
    "footnote_mark": Omitted.FOOTNOTE_MARK,
}
_SPOKEN = ("text", "code_inline", "wiki_alias", "html")
# A task's box, the marks around a callout's kind, and a heading's anchor.
_EXTENSION_MARKS = re.compile(
    r"\A\[[ xX]\] |\A\[!(\w{3,10})\][+-]?|^:{3,}+ ?|(?<= )\{#[\w-]{1,80}\}$", re.MULTILINE
)


def markdown_text(source: str, omissions: Omissions) -> str:
    if (body := after_front_matter(source)) is not None:
        source = body
        omissions.add(Omitted.FRONT_MATTER)
    # To the parser, a line that holds only a no-break space is not blank.
    source = re.sub(r"(?m)^[^\S\n]++$", "", source.replace("\xa0", " "))
    found: dict[str, Any] = {"closed_elements": closed_elements(source)}
    tokens = ProseParser().parse(source, found)
    omissions.add(Omitted.ADDRESS, _unused_definitions(tokens, found))
    text = "\n\n".join(_paragraphs(tokens, omissions))
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines))


def _unused_definitions(tokens: list[Token], found: dict[str, Any]) -> int:
    children = (child for token in tokens for child in token.children or [])
    used = {child.attrs.get("href", child.attrs.get("src")) for child in children}
    definitions = [*found.get("references", {}).values(), *found.get("duplicate_refs", [])]
    return sum(definition["href"] not in used for definition in definitions)


def _paragraphs(tokens: list[Token], omissions: Omissions) -> Iterator[str]:
    row: list[str] | None = None
    counts: list[int] = []
    number = ""
    for token in tokens:
        if token.type == "fence":
            omissions.add(Omitted.CODE)
        elif token.type == "ordered_list_open":
            counts.append(0)
        elif token.type == "ordered_list_close":
            counts.pop()
        elif token.type == "list_item_open" and token.info:
            counts[-1] += 1
            # A list may be written 1. 1. 1., but any other number may be a year or a score.
            number += f"{counts[-1] if token.info == '1' else token.info}{token.markup} "
        elif token.type == "tr_open":
            row = []
        elif token.type == "tr_close":
            yield number + ", ".join(filter(None, row or []))
            row, number = None, ""
        elif token.type == "inline" and row is not None:
            row.append(_words(token, omissions))
        elif token.type in ("inline", "list_item_close"):
            yield number + _words(token, omissions)
            number = ""


def _words(inline: Token, omissions: Omissions) -> str:
    parts, in_address = [], False
    for token in inline.children or []:
        if token.markup == "autolink":
            # An e-mail address is part of its sentence.
            is_mail = str(token.attrs.get("href")).startswith("mailto:")
            in_address = token.type == "link_open" and not is_mail
            omissions.add(Omitted.ADDRESS, in_address)
        elif token.type in _OMITTED:
            omissions.add(_OMITTED[token.type])
        if token.type in _SPOKEN and not in_address:
            parts.append(token.content)
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        elif token.type == "image":
            parts.append(" ")
    return _EXTENSION_MARKS.sub(r"\1", without_pairs("".join(parts))).strip()
