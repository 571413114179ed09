"""For each language, which kind of number each one in a text is. Libraries supply the words."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import regex

# In a pattern given as a string, \d, \w and \b know only ASCII.
Pattern: TypeAlias = "str | re.Pattern[str] | regex.Pattern[str]"
# A pattern, and what to say given its groups, or None to leave that match as it is. What a rule
# leaves in digits falls to later ones.
Rules = tuple[tuple[Pattern, Callable[..., str | None]], ...]

NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"
_LONGEST_AMOUNT_DIGITS = 13


def is_code(digits: str) -> bool:
    """Whether a whole number is read digit by digit."""
    return len(digits) > _LONGEST_AMOUNT_DIGITS or (len(digits) > 1 and digits[0] == "0")


def apply(rules: Rules, text: str, space: str = " ") -> str:
    """`space` parts a number's words from letters that touch it."""
    for pattern, say in rules:
        compiled = _compiled(pattern) if isinstance(pattern, str) else pattern
        text = compiled.sub(partial(_set_apart, say, space), text)
    return text


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def _set_apart(
    say: Callable[..., str | None], space: str, match: re.Match[str] | regex.Match[str]
) -> str:
    words = say(*match.groups())
    if words is None:
        return match[0]
    text, (start, end) = match.string, match.span()
    before = space * (text[start - 1 : start].isalnum() and words[:1].isalnum())
    after = space * (text[end : end + 1].isalnum() and not words.endswith((" ", "-")))
    return before + words + after
