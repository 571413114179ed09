"""Characters that stand for numbers, and symbols that nobody says, in any language."""

import re
import unicodedata

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_NOT_PROSE = frozenset("%‰‱&@#*/\\_§¶†‡•‣※′″‴⁄＊／＼＿＃＆＠％٪\u20e3\ufe0f")


def plain_digits(text: str) -> str:
    """Every numeral in ASCII: ٣ as 3, ½ as 1/2, ² as ^2, and ⑫ as 12."""
    text = re.sub(f"⁻?[{_RAISED}]+", lambda run: "^" + _plain(run[0]), text)
    text = re.sub("[₀-₉]+", lambda run: _plain(run[0]), text)
    return re.sub(r"[^\x00-\x7f]", _numeral, text)


def without_symbols(text: str) -> str:
    """A space in place of each symbol, and no space doubled by that."""
    kept = re.sub(r"[^\w\s.,]|_", lambda found: "\0" if _is_symbol(found[0]) else found[0], text)
    kept = re.sub(r"(?<=\0)\u200d", "", kept)
    return re.sub(r"(^|[(¿¡«“])? ?\0[\0 ]*([.,;:!?)»”。、،؟]|$)?", _close_gap, kept)


def _close_gap(gap: re.Match[str]) -> str:
    before, after = gap.groups()
    return " " if before is None and after is None else (before or "") + (after or "")


def _is_symbol(character: str) -> bool:
    return character in _NOT_PROSE or unicodedata.category(character)[0] == "S"


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("⁄", "/")


def _numeral(found: re.Match[str]) -> str:
    character, text, at = found[0], found.string, found.start()
    category = unicodedata.category(character)
    if character == "⁄":
        return "/"
    if category[0] != "N" or character == "〇":
        return character
    if category == "Nd":
        return str(unicodedata.decimal(character))
    value = _plain(character)
    if "/" not in value:
        value = f"{unicodedata.numeric(character):.12g}"
    # A space keeps 1½ from becoming 11/2.
    return " " * text[at - 1 : at].isnumeric() + value + " " * text[at + 1 : at + 2].isdecimal()
