"""The words for one number, in the form that its noun asks for."""

import re
from enum import Enum
from functools import lru_cache

from voicebooth.reading.number_rules import is_code

# By the time these are used, `grouping` has written every mark of thousands as an underscore.
WHOLE = r"(?:[1-9]\d{0,2}(?:_\d{3}){1,7}(?!\d)|\d+)"
NUMBER = rf"(?<!\d){WHOLE}(?:[.,]\d+)?"
LETTER = r"[^\W\d_]"
SCALE = r"(?:mil millones|mil|(?:m|b|tr)ill(?:ón|ones))\b"

# num2words misspells several of these ("quadragésimo", "décimoprimero").
_ORDINALS = (
    "- primero segundo tercero cuarto quinto sexto séptimo octavo noveno",
    "- décimo vigésimo trigésimo cuadragésimo quincuagésimo sexagésimo septuagésimo octogésimo "
    "nonagésimo",
    "- centésimo ducentésimo tricentésimo cuadringentésimo quingentésimo sexcentésimo "
    "septingentésimo octingentésimo noningentésimo",
)


class Form(Enum):
    ALONE = "uno"
    MASCULINE = "un"
    FEMININE = "una"


def cardinal(value: int, form: Form = Form.ALONE) -> str:
    words = _named(value)
    if form is Form.MASCULINE:
        return _shortened(words)
    if form is Form.ALONE:
        return words
    # Millions are masculine nouns themselves, so only what follows them agrees.
    cut = max((scale.end() for scale in re.finditer("ll[oó]n", words)), default=0)
    return words[:cut] + re.sub(r"uno$", "una", words[cut:].replace("ientos", "ientas"))


def digits(text: str) -> str:
    return " ".join(_named(int(digit)) for digit in text if digit.isdigit())


def number(written: str, form: Form = Form.ALONE) -> str:
    """The words for a match of `NUMBER`."""
    whole, *decimals = re.split(r"([.,])", written)
    if decimals:
        mark, places = decimals
        said = digits(places) if len(places) > 3 else number(places)
        return f"{number(whole)} {'coma' if mark == ',' else 'punto'} {said}"
    return digits(whole) if "_" not in whole and is_code(whole) else cardinal(int(whole), form)


def ordinal(value: int, form: Form = Form.ALONE) -> str:
    """For a value from 1 to 999,999."""
    thousands, rest = divmod(value, 1000)
    words = [joined(thousands) * (thousands > 1) + "milésimo"] if thousands else []
    for place in (2, 1, 0):
        if digit := rest // 10**place % 10:
            words.append(_ORDINALS[place].split()[digit])
    said = " ".join(words).replace("décimo primero", "undécimo")
    said = said.replace("décimo segundo", "duodécimo").replace("décimo octavo", "decimoctavo")
    said = re.sub(r"\bdécimo ", "decimo", said)
    if form is Form.FEMININE:
        return re.sub(r"o\b", "a", said)
    return re.sub(r"(?<=er)o$", "", said) if form is Form.MASCULINE else said


def joined(value: int) -> str:
    """A cardinal as the stem of a longer word: the "treintaiun" of "treintaiunavo"."""
    stem = cardinal(value, Form.MASCULINE).replace(" y ", "i").replace(" ", "")
    return stem.translate(str.maketrans("éóú", "eou"))


@lru_cache(maxsize=4096)
def _named(value: int) -> str:
    # The library loads all its languages, and most sentences have no number.
    from num2words import num2words

    # It writes "veintiuno mil" and "treinta y uno millones".
    return re.sub(r"\w*uno(?= )", lambda one: _shortened(one[0]), num2words(value, lang="es"))


def _shortened(words: str) -> str:
    return re.sub(r"uno$", "un", re.sub(r"veintiuno$", "veintiún", words))
