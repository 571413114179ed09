"""For each language, which kind of number each one in a text is. Libraries supply the words."""

import re
from collections.abc import Callable

# A pattern, and what to say given its groups. What a rule leaves in digits falls to later ones.
Rules = tuple[tuple[str, Callable[..., str]], ...]

NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"
_LONGEST_AMOUNT_DIGITS = 13


def is_code(digits: str) -> bool:
    """Whether a whole number is read digit by digit."""
    return len(digits) > _LONGEST_AMOUNT_DIGITS or (len(digits) > 1 and digits[0] == "0")


def apply(rules: Rules, text: str, space: str = " ") -> str:
    """`space` parts a number's words from letters that touch it."""
    for pattern, say in rules:
        text = _replace(pattern, say, text, space)
    return text


def _replace(pattern: str, say: Callable[..., str], text: str, space: str) -> str:
    def set_apart(match: re.Match[str]) -> str:
        words = say(*match.groups())
        before = space * text[match.start() - 1 : match.start()].isalnum()
        after = space * (text[match.end() : match.end() + 1].isalnum() and words[-1] != " ")
        return before + words + after

    return re.sub(pattern, set_apart, text, flags=re.ASCII)
