"""The ways to say a number, and the pieces of pattern that the rules share."""

from functools import lru_cache

from voicebooth.reading.number_rules import is_code
from voicebooth.reading.number_rules.chinese.tables import COUNTERS

HAN = r"[\u3400-\u9fff]"
START = r"(?<!\d)(?<!\d\.)"
END = r"(?!\.?\d)"
# The groups of three are bounded, so that a search from each comma stays short.
NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,4}(?!\d)|\d+)(?:\.\d+)?"
DASH = "[-–—~]"
# What shows that the number before it is a quantity.
COUNTED = rf" ?(?:[%‰‱多余几]|{COUNTERS})"
UNCOUNTED = rf"{END}(?!{COUNTED}|,\d{{3}}(?!\d))"

_DIGITS = str.maketrans("0123456789", "零一二三四五六七八九")


def digits(text: str) -> str:
    return text.translate(_DIGITS)


def code(text: str) -> str:
    """Digits as they are said on the telephone, where 一 would be taken for 七."""
    return digits(text.replace("1", "幺"))


def amount(text: str) -> str:
    whole, _, fraction = text.replace(",", "").partition(".")
    said = digits(whole) if len(whole) == 1 or is_code(whole) else _whole(whole)
    return f"{said}点{digits(fraction)}" if fraction else said


@lru_cache(maxsize=1024)
def _whole(number: str) -> str:
    # It takes a few tenths of a second to import, and most texts have no such number.
    from cn2an import an2cn

    said = str(an2cn(number)).replace("二千", "两千")
    return f"两{said[1:]}" if said == "二百" or said.startswith(("二万", "二亿")) else said
