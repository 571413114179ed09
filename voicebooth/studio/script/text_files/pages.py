"""The words that a reader sees in a web page or a Word document."""

import re
from collections import Counter

from voicebooth.studio.script.html_tags import BLOCK
from voicebooth.studio.script.omissions import Omissions, Omitted
from voicebooth.studio.script.text_files.saved import office_file

_LARGEST_WORD_XML_MB = 20
_UNSEEN = ("title", "script", "style", "template", "noscript", "svg", "select", "rt", "rp", "del")
_NOT_SHOWN = re.compile(r"display: ?none")
_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")


def is_page(text: str) -> bool:
    return bool(re.match(r"(?is)\s*+(?:<[?!](?!doctype)[^<]*+)*+<(?:!doctype )?html\b", text))


def word_text(data: bytes, omissions: Omissions) -> str:
    """As it reads with its tracked changes accepted. Footnotes come at the end."""
    import mammoth

    with office_file(data, "This Word document", _LARGEST_WORD_XML_MB) as file:
        unread = mammoth.images.img_element(lambda _: {})
        page = mammoth.convert_to_html(file, convert_image=unread, include_embedded_style_map=False)
    return page_text(re.sub(r'<a href="#\w+note-ref-\d+">↑</a>', "", page.value), omissions)


def page_text(source: str, omissions: Omissions) -> str:
    from lxml.etree import HTMLParser

    parser = HTMLParser(target=_Words(omissions), huge_tree=True)
    parser.feed(source or " ")
    text = re.sub(r"\t[\t ]*+", "\t", parser.close())
    lines = (", ".join(map(str.strip, line.strip().split("\t"))) for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", re.sub("  +", " ", "\n".join(lines)))


class _Words:
    """The parser calls these, and ends every element that it starts."""

    def __init__(self, omissions: Omissions) -> None:
        self._pieces: list[str] = []
        self._omissions = omissions
        self._open: Counter[str] = Counter()
        self._unseen_depth = 0

    def start(self, tag: str, settings: dict[str, str]) -> None:
        is_hidden = "hidden" in settings or bool(_NOT_SHOWN.search(settings.get("style", "")))
        is_note = tag == "a" and self._open["sup"] > 0
        if not self._unseen_depth:
            self._omissions.add(Omitted.FOOTNOTE_MARK, is_note)
            self._omissions.add(Omitted.HIDDEN, is_hidden)
            self._omissions.add(Omitted.IMAGE, tag == "img")
        if self._unseen_depth or tag in _UNSEEN or is_hidden or is_note:
            self._unseen_depth += 1
        else:
            self._part(tag)
            self._open[tag] += 1

    def end(self, tag: str) -> None:
        if self._unseen_depth:
            self._unseen_depth -= 1
        else:
            self._open[tag] -= 1
            self._part("" if tag == "br" else tag)

    def data(self, words: str) -> None:
        if self._open["sup"] and re.fullmatch(r"[-−]?\d+", words):
            words = words.translate(_RAISED)
        if not self._unseen_depth:
            self._pieces.append(re.sub(r"\s+", " ", words))

    def close(self) -> str:
        return "".join(self._pieces)

    def _part(self, tag: str) -> None:
        if BLOCK.fullmatch(tag):
            self._pieces.append(" " if self._open["tr"] and tag != "tr" else "\n\n")
        elif gap := {"br": "\n", "td": "\t", "th": "\t", "img": " "}.get(tag):
            self._pieces.append(gap)
