"""SSML and pasted HTML, as our own tags and words."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from html.parser import HTMLParser

import regex

from voicebooth.core.errors import InvalidInput
from voicebooth.core.text import PRONUNCIATION_MARKUP, WORD_WITH_PHONEMES
from voicebooth.reading.events import event_pattern
from voicebooth.reading.foreign import number_words
from voicebooth.studio.script import html_tags
from voicebooth.studio.script.html_tags import BLOCK, HIDDEN, closed_elements
from voicebooth.studio.script.pasted import unescaped
from voicebooth.studio.script.tags import TAG

# A tag that only speech is marked up with.
SSML_TAG = re.compile(
    r"(?i)</?(?:speak|break|prosody|emphasis|say-as|phoneme|(?:amazon|mstts|google):[\w-]{1,30})"
    r"(?:\s++[\w:-]++\s*+=[^<>]{0,500}+|\s*+/?)>|</(?:sub|voice|lang)>"
    r"|<(?:sub\s++alias|voice\s++\w++|lang\s++xml:lang|mark\s++name)\s*+=[^<>]{0,500}+>"
)
_INLINE = r"[abiu]|em|span|code|sup|small|t[dh]|tbody|thead|body|html"
# Some outside servers take `<strong>` as their own mark, so alone it shows no HTML.
_SIGN_OF_HTML = re.compile(rf"(?i)</(?:s|{BLOCK.pattern}|{_INLINE})>")
_ONLY_LAYOUT = re.compile(rf"(?i){_INLINE}|strong|br|wbr|img")
_SETTING = r"""\s++[\w:-]++\s*+=\s*+(?:"[^"<>]*+"|'[^'<>]*+'|“[^”<>]*+”|[^\s<>"'][^\s<>]*+)"""
_ANGLE = re.compile(
    r"<(?:!\[CDATA\[(?P<data>[^<]*?)\]\]>"
    rf"|/?(?P<name>[A-Za-z][\w:-]*+)(?P<settings>(?:{_SETTING})*+\s*+/?)>)?"
)
_STRENGTH_MS = {"none": 0, "x-weak": 100, "weak": 250, "strong": 750, "x-strong": 1200}
_MEDIUM_MS = 500
_SPELT = ("characters", "spell-out", "verbatim", "letters", "digits", "number_digit", "telephone")
_COUNTED = {"cardinal": "cardinal", "number": "cardinal", "ordinal": "ordinal"}
_DEEPEST = 50
_MOST_NAMED = 8


def is_ssml(text: str) -> bool:
    return "<" in text and bool(SSML_TAG.search(text) or _SIGN_OF_HTML.search(text))


def from_ssml(
    text: str, language_of: Callable[[str], str], has_voice: Callable[[str], bool]
) -> tuple[str, list[str]]:
    """The text, with its entities still escaped, and a warning of what is not followed."""
    closed, has_table = closed_elements(text), bool(re.search(r"(?m)^ *\|", text))

    def only_tags(angle: re.Match[str]) -> str:
        """The parser would take `<Iron Key>` and `<sigh>` for tags."""
        name = (angle["name"] or "").lower()
        tag = html_tags.TAG.match(angle.string, angle.start())
        is_html = html_tags.is_html(tag, closed) if tag else name in closed
        if tag and is_html and _ONLY_LAYOUT.fullmatch(name):
            # A row of a Markdown table must stay on one line.
            return " " if has_table and name == "br" else html_tags.gap_for(tag)
        is_tag = name and (is_html or angle["settings"].strip() or SSML_TAG.match(angle[0]))
        if is_tag and not event_pattern().fullmatch(angle[0]):
            return angle[0].replace("“", '"').replace("”", '"') if "=“" in angle[0] else angle[0]
        return angle["data"] or "&lt;" + angle[0][1:]

    parser = _Parser(lambda: language_of(_ANGLE.sub(" ", text)), has_voice)
    parser.feed(_ANGLE.sub(only_tags, HIDDEN.sub("", text).replace("&", "&amp;")))
    parser.close()
    named = [*parser.unfollowed][:_MOST_NAMED] + ["others"] * (len(parser.unfollowed) > _MOST_NAMED)
    warning = f"This SSML is not followed, and only its words are spoken: {', '.join(named)}."
    return "".join(parser.pieces), [warning] * bool(named)


@dataclass(frozen=True)
class _Open:
    name: str
    settings: dict[str, str]
    start: int
    outer_voice: str


class _Parser(HTMLParser):
    def __init__(self, language: Callable[[], str], has_voice: Callable[[str], bool]) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.unfollowed: dict[str, None] = {}
        self._language, self._has_voice = cache(language), cache(has_voice)
        self._open: list[_Open] = []
        self._voice = "default"

    def handle_data(self, data: str) -> None:
        for tag in TAG.finditer(data):
            self._voice = tag[2] if tag[1].lower() == "voice" else self._voice
        # In a whole document, lines are broken only to be read by a person.
        is_whole = self._open and self._open[0].name == "speak"
        self.pieces.append(re.sub(r"\s+", " ", data) if is_whole else data)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        # JSON puts a backslash before each quote.
        settings = {name: (value or "").strip(" \"'“”‘’\\") for name, value in attrs}
        if tag in ("speak", "voice", "sub", "say-as", "phoneme"):
            if len(self._open) == _DEEPEST:
                raise InvalidInput(f"This SSML has over {_DEEPEST} tags open.", param="text")
            self._open.append(_Open(tag, settings, len(self.pieces), self._voice))
        elif tag == "break":
            strength_ms = _STRENGTH_MS.get(settings.get("strength", "").lower(), _MEDIUM_MS)
            time = settings.get("time", "").rstrip('/"”\\') or f"{strength_ms}ms"
            self.pieces.append(" " if time == "0ms" else f" [pause {time}] ")
        elif not self._part(tag):
            self.unfollowed[f"<{tag[:30]}>"] = None
        if tag == "voice":
            name = settings.get("name", "")
            if re.fullmatch(r"[^\[\]]{1,100}", name) and self._has_voice(name):
                self._switch(name)
            else:
                self.unfollowed[f"the voice “{name[:40]}”" if name else "<voice>"] = None

    def handle_endtag(self, tag: str) -> None:
        self._part(tag)
        while any(element.name == tag for element in self._open):
            element = self._open.pop()
            if element.name == "voice":
                self._switch(element.outer_voice)
            elif element.name != "speak":
                self._reword(element)
            if element.name == tag:
                return

    def _part(self, tag: str) -> bool:
        """Whether the tag is one that keeps paragraphs or sentences apart."""
        if tag == "s":
            last = next((piece for piece in reversed(self.pieces[-20:]) if piece.strip()), "")
            if regex.search(r"(?r)[\p{L}\p{N}]\s*$", last):
                while not self.pieces[-1].strip():
                    self.pieces.pop()
                self.pieces[-1] = last.rstrip() + ("。" if regex.search(r"\p{Han}", last) else ".")
        gap = "\n\n" if BLOCK.fullmatch(tag) else " " * (tag == "s")
        if gap:
            self.pieces.append(gap)
        return bool(gap)

    def _switch(self, voice: str) -> None:
        if voice != self._voice:
            self._voice = voice
            self.pieces.append(f" [voice {voice}] ")

    def _reword(self, element: _Open) -> None:
        written, settings = "".join(self.pieces[element.start :]), element.settings
        words, kind = written.strip(), settings.get("interpret-as", "").lower()
        if element.name == "sub":
            said = settings.get("alias") or words
        elif TAG.search(words):
            said = None
        elif element.name == "phoneme":
            said = _pronounced(words, settings.get("ph", ""), settings.get("alphabet", "").lower())
        else:
            said = self._said_as(unescaped(words), kind, settings.get("format", "").lower())
        if said is None:
            self.unfollowed[f"<{element.name}> {kind[:30]}".strip()] = None
        else:
            self.pieces[element.start :] = [written.replace(words, said, 1)]

    def _said_as(self, words: str, kind: str, order: str) -> str | None:
        if kind in _SPELT and (kind == "telephone" or not re.search(r"^-\d|\d\.\d", words)):
            # With commas, so that "A" is no article and "5 M" no amount.
            marks = r"[^\s,]" if kind in _SPELT[:4] else r"[\w+]"
            return ", ".join(regex.findall(rf"(?![-.()])(?={marks})\X", words.upper()))
        if kind == "date" and sorted(order) == ["d", "m", "y"]:
            parts = dict(zip(order, re.split(r"[-/. ]+", words), strict=False))
            with suppress(ValueError, KeyError, OverflowError):
                if len(parts["y"]) == 4:
                    return date(*(int(parts[part]) for part in "ymd")).isoformat()
        if kind in _COUNTED and re.fullmatch(r"\d{1,3}(?:,\d{3}){1,3}|\d{1,12}", words):
            return number_words(int(words.replace(",", "")), self._language(), _COUNTED[kind])
        return None


def _pronounced(word: str, phones: str, alphabet: str) -> str | None:
    if "arpabet" in alphabet:
        marked, form = f"<{word}|{phones}>", PRONUNCIATION_MARKUP
    else:
        marked, form = f"[{word}](/{phones}/)", WORD_WITH_PHONEMES
    return marked if form.fullmatch(marked) else None
