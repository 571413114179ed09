"""For each language, which kind of number each one in a text is. Libraries supply the words."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import pairwise

# A pattern, and what to say given its groups, or None to leave that match as it is. What a rule
# leaves in digits falls to later ones.
Rules = tuple[tuple[str, Callable[..., str | None]], ...]

NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"
_LONGEST_AMOUNT_DIGITS = 13
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}

# A pattern is compiled when a text first needs it. There are more than `re` itself would keep.
_compiled = cache(re.compile)


def is_code(digits: str) -> bool:
    """Whether a whole number is read digit by digit."""
    return len(digits) > _LONGEST_AMOUNT_DIGITS or (len(digits) > 1 and digits[0] == "0")


def roman_value(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral.upper()]
    return sum(-this if this < after else this for this, after in pairwise([*values, 0]))


def any_of(names: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})"


def table(text: str) -> dict[str, str]:
    """From entries such as "km Km = kilometer", parted by semicolons and line ends."""
    entries = filter(str.strip, re.split(r"[;\n]", text))
    pairs = (entry.rsplit(" = ", 1) for entry in entries)
    return {form: said for forms, said in pairs for form in forms.split()}


def apply(rules: Rules, text: str, space: str = " ", flags: int = 0) -> str:
    """`space` parts a number's words from letters that touch it."""
    for pattern, say in rules:
        text = _compiled(pattern, flags).sub(partial(_set_apart, say, space), text)
    return text


def _set_apart(say: Callable[..., str | None], space: str, match: re.Match[str]) -> str:
    words = say(*match.groups())
    if words is None:
        return match[0]
    text, (start, end) = match.string, match.span()
    before = space * (text[start - 1 : start].isalnum() and words[:1].isalnum())
    after = space * (text[end : end + 1].isalnum() and not words.endswith((" ", "-")))
    return before + words + after
