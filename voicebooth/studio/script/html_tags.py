"""HTML among words, told from words in angle brackets such as `<Iron Key>`."""

import re

_NAME = r"[A-Za-z][A-Za-z0-9:-]{0,40}+"
_VALUED = r"[\w:.@-]++\s*+=\s*+(?:\"[^\"<]*+\"|'[^'<]*+'|[^\s\"'<>]++)"
_FLAGS = "open|controls|hidden|checked|disabled|autoplay|loop|muted|allowfullscreen|markdown|nowrap"
TAG = re.compile(
    rf"<(?P<closing>/)?(?P<name>{_NAME})(?P<attributes>(?:\s++(?:{_VALUED}|{_FLAGS}))*+)"
    r"\s*+(?P<empty>/)?>"
)
# What no reader sees. One that is never closed does not hide the text up to the next one's end.
HIDDEN = re.compile(
    r"(?is)(?P<comment><!--(?:(?!<!--|-->).)*+-->)"
    r"|<(?P<code>script|style|svg)\b(?:(?!</?(?P=code)\b).)*+</(?P=code)>"
    r"|<(?:!doctype|\?xml)\b[^<>]*+>"
)
_CLOSING = re.compile(r"</([\w:-]++)\s*+>")
_NEVER_WORDS = re.compile(r"br|hr|wbr|img|p|li|tr|td|th|ul|ol|div|span|em|h[1-6]")
# A raised number is a power after a number or a unit, and a note's number after a word.
_BASE = re.compile(r"(?<=[\d)])|(?<=\b\w)|(?<=\b[kcm]m)")
_EXPONENT = re.compile(r"[-−]?\d")
BLOCK = re.compile(
    r"p|div|h[1-6]|hr|li|dt|dd|tr|ul|ol|table|caption|blockquote|pre|section|article|aside|header"
    r"|footer|nav|main|address|button|details|summary|figure|figcaption|center|title"
)


def closed_elements(source: str) -> set[str]:
    return {name.lower() for name in _CLOSING.findall(source)}


def is_html(tag: re.Match[str], closed: set[str]) -> bool:
    """`<time>` is a tag where the file also has `</time>`, and is otherwise a word."""
    name, attributes = tag["name"].lower(), tag["attributes"]
    has_settings = "=" in attributes and (tag["name"].islower() or '"' in attributes)
    return bool(name in closed or has_settings or tag["empty"] or _NEVER_WORDS.fullmatch(name))


def gap_for(tag: re.Match[str]) -> str:
    """What stands in a tag's place, so that the words on either side stay apart."""
    name = tag["name"].lower()
    if BLOCK.fullmatch(name):
        return "\n\n"
    if name == "sup" and not tag["closing"] and _EXPONENT.match(tag.string, tag.end()):
        return "^" if _BASE.match(tag.string, tag.start()) else " "
    return {"br": "\n", "td": " ", "th": " ", "img": " "}.get(name, "")
