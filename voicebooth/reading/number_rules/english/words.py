"""The words for a number or a run of letters, and the parts of patterns that the rules share."""

import re
from functools import lru_cache

from voicebooth.reading.number_rules import NUMBER, is_code

# A number starts here, and not in the middle of another or of a name such as MP3.
START = r"(?<![^\W_])(?<!\d[.,])"
END = r"(?![^\W_]|[.,]\d)"
AMOUNT = rf"(?:{NUMBER}|(?<!\.)\.\d+)"
DASH = "[-–—]"
SCALE = "(?i:thousand|million|billion|trillion|lakh|crore)"
# After a full stop, these begin a sentence far more often than they go on with a name.
OPENER = (
    r"(?:The|An?|It|Its|He|She|They|We|You|I|This|That|These|Those|There|Then|But|And|So|Or|If|In"
    r"|On|At|By|For|To|As|When|While|What|Why|How|Who|Where|His|Her|Their|Our|My|Your|Now|Yet|Not"
    r"|No|Yes|Please|After|Before|Some|Many|Most|All|Each|Both|However|Is|Are|Was|Did|Do|Don|Let"
    r"|Here|Later|Next|Nobody|Everyone|With|From|Today|Thanks?)\b(?!\.|-)"
)
# The stop of an abbreviation, where it does not end the sentence too.
INNER_STOP = rf"\.(?![\"'”’)\]]{{0,3}}(?:\s{{0,9}}$|\s{{0,9}}\n|\s{{1,9}}[\"“‘(]?{OPENER})|\.)"
# A word such as "users", which the number before it counts.
COUNTED = (
    r" (?:people|men|women|children|feet|staff|"
    r"(?!(?:was|has|does|its|his|yes|perhaps|towards|always|marks|says|means|shows|seems)\b)"
    r"[a-z]{2,20}[^\Wsui]s)\b"
)
# A word that an amount describes, as in "a five dollar bill".
DESCRIBED = r" (?!(?:an?|and|or|of|to|in|on|at|for|per|each|is|was|by|from)\b)[A-Za-z]"
_LONGEST_NAMED_DIGITS = 33


@lru_cache(maxsize=4096)
def _named(value: int, kind: str) -> str:
    from num2words import num2words

    return str(num2words(value, to=kind)).replace(",", "")


def cardinal(value: int | str) -> str:
    return _named(int(value), "cardinal")


def ordinal(value: int | str) -> str:
    return _named(int(value), "ordinal")


def digits(text: str) -> str:
    return " ".join(map(cardinal, re.findall(r"\d", text)))


def number(text: str) -> str:
    grouped, _, decimals = text.partition(".")
    whole = grouped.replace(",", "")
    is_amount = "," in grouped and whole[0] != "0" and len(whole) <= _LONGEST_NAMED_DIGITS
    said = cardinal(whole) if is_amount or (whole and not is_code(whole)) else digits(whole)
    return f"{said} point {digits(decimals)}".lstrip() if decimals else said


def two_digits(text: str) -> str:
    """The minutes of a time, or the end of a year."""
    return f"oh {cardinal(text)}" if text[0] == "0" else cardinal(text)


def year(text: str) -> str:
    return two_digits(text) if len(text) == 2 else _named(int(text), "year")


def label(text: str) -> str:
    """A number that names a house, a room or a product: 221 is "two twenty-one"."""
    if len(text) > 4 or text[0] == "0":
        return digits(text)
    if len(text) == 3 and text[1:] != "00":
        return f"{cardinal(text[0])} {two_digits(text[1:])}"
    return year(text) if len(text) == 4 else cardinal(text)


def plural(said: str) -> str:
    return re.sub(r"(?<=x)s$", "es", re.sub(r"ys$", "ies", said + "s"))


def letters(text: str) -> str:
    """Piper takes a lone A for the article unless a hyphen follows it, or it ends an acronym."""
    capitals = re.sub(r"[^A-Z]", "", text.upper())
    return capitals if capitals.endswith("A") else " ".join(capitals).replace("A ", "A-")
