"""Reads Spanish number words back into values, with no help from the product."""

import re
import unicodedata
from fractions import Fraction


def _counting(words, start, step=1):
    return {word: start + step * at for at, word in enumerate(words.split())}


_CARDINALS = {
    **_counting("cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece", 0),
    **_counting("catorce quince dieciseis diecisiete dieciocho diecinueve", 14),
    **_counting("veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa", 20, 10),
    **_counting("ciento doscientos trescientos cuatrocientos quinientos seiscientos", 100, 100),
    **_counting("setecientos ochocientos novecientos", 700, 100),
    "un": 1,
    "una": 1,
    "cien": 100,
    "veinti": 20,
    "mil": 1000,
    "millon": 10**6,
    "billon": 10**12,
    "trillon": 10**18,
}
_ORDINALS = {
    **_counting("primer segund tercer cuart quint sext septim octav noven decim", 1),
    **_counting("vigesim trigesim cuadragesim quincuagesim sexagesim septuagesim", 20, 10),
    **_counting("octogesim nonagesim centesim", 80, 10),
    **_counting("ducentesim tricentesim cuadringentesim quingentesim sexcentesim", 200, 100),
    **_counting("septingentesim octingentesim noningentesim", 700, 100),
    "undecim": 11,
    "duodecim": 12,
    "decimoctav": 18,
    "vigesimoctav": 28,
    "terci": 3,
}
_MONTHS = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
_CARDINAL = "|".join(sorted(_CARDINALS, key=len, reverse=True))
_ORDINAL = "|".join(sorted(_ORDINALS, key=len, reverse=True))
_CLOCK = r"\d:\d\d|\d ?h|^\d\d?\.\d\d\b"


def same_value(written, spoken, theirs):
    """Whether `spoken` has the values of one of `theirs`, or those of the digits in `written`.

    Only numbers, signs and months are compared, not units. A Roman numeral that was left in letters
    is unread, not wrong.
    """
    is_clock = bool(re.search(_CLOCK, written))
    wanted = [values(form, is_clock) for form in theirs] + [_written_values(written)]
    return _comparable(values(spoken, is_clock), is_clock) in [
        _comparable(form, is_clock) for form in wanted
    ]


def _comparable(found, is_clock):
    if any(value in _MONTHS.split() for value in found):
        return sorted(found, key=str)
    return found[:1] + [value for value in found[1:] if value != 0 or not is_clock]


def _written_values(written):
    if re.search(r"\d[-/.]\d+[-/]\d|\d\.\d\d?\.\d|[^\x00-\x7f€£¥]", written):
        return [written]
    text = re.sub(r"(?<=\d)[. ](?=\d{3}\b)", "", written).replace(",", ".")
    found = []
    pattern = (
        rf"((?<!\w)-)?(\d+(?:[./]\d+)?)(?: (mil|\w+llon)(?:es)?\b)?|({_MONTHS.replace(' ', '|')})"
    )
    for sign, figures, scale, month in re.findall(pattern, text):
        found += [month] if month else ["menos"] * bool(sign) + [Fraction(figures) * _scale(scale)]
    return found


def _scale(word):
    return _CARDINALS[word] if word else 1


def values(spoken, is_clock=False):
    plain = unicodedata.normalize("NFD", spoken.lower()).encode("ascii", "ignore").decode()
    plain = re.sub(r"por ciento|por segundo|\bsegundos\b", "", plain)
    if is_clock:
        plain = plain.replace("y media", "y treinta").replace("y cuarto", "y quince")
    plain = re.sub(r"(?:\bun )?\bmedi[oa]\b", "uno sobre dos", plain)
    plain = re.sub(r"(?<=ll)ones\b", "on", plain.replace("ientas", "ientos"))
    words = re.findall(r"[a-z]+|,", re.sub(r"\bveinti(?=\w+\b)(?!\w+avo)", "veinti ", plain))
    found = []
    while words:
        word = words[0]
        if word in _CARDINALS:
            value = _amount(words)
            if words and re.fullmatch("(centavo|centimo|penique)s?", words[0]):
                value = Fraction(value, 100) + (found.pop() if found else 0)
            found.append(value)
        elif _ordinal(word):
            found.append(_ordinals(words))
        elif words.pop(0) == "menos" or word in _MONTHS.split():
            found.append(word)
        elif word == "con" and found and words and words[0] in _CARDINALS:
            found[-1] += Fraction(_whole(words), 100)
    return found


def _amount(words):
    value = _whole(words)
    if len(words) > 1 and words[0] in ("coma", "punto") and words[1] in _CARDINALS:
        del words[0]
        places = ""
        while words and _CARDINALS.get(words[0], 1000) < 1000:
            places += str(_below_thousand(words))
        value = Fraction(f"{value}.{places or 0}")
        while words and words[0] in _CARDINALS:
            value *= _CARDINALS[words.pop(0)]
    elif len(words) > 1 and words[0] in ("sobre", "barra", "entre") and words[1] in _CARDINALS:
        del words[0]
        value = Fraction(value, _whole(words) or 1)
    elif words and _ordinal(words[0]):
        value = Fraction(value, _ordinals(words))
    return value


def _whole(words):
    parts = []
    while words and words[0] in _CARDINALS:
        if (scale := _CARDINALS[words[0]]) >= 1000:
            del words[0]
            count = sum(part for part in parts if part < scale) or 1
            parts = [part for part in parts if part >= scale] + [count * scale]
        elif parts and parts[-1] < 1000:
            break
        else:
            parts.append(_below_thousand(words))
    return sum(parts)


def _below_thousand(words):
    def takes(at, low, high):
        return len(words) > at and low <= _CARDINALS.get(words[at], -1) <= high

    total = 0
    if takes(0, 100, 900):
        is_closed = words[0] == "cien"
        total = _CARDINALS[words.pop(0)]
        if is_closed or not takes(0, 1, 99):
            return total
    word = words.pop(0)
    if _CARDINALS[word] >= 30 and words[:1] == ["y"] and takes(1, 1, 9):
        del words[0]
    elif word != "veinti" or not takes(0, 1, 9):
        return total + _CARDINALS[word]
    return total + _CARDINALS[word] + _CARDINALS[words.pop(0)]


def _ordinals(words):
    total = 0
    while words and _ordinal(words[0]):
        total += _ordinal(words.pop(0))
    return total


def _ordinal(word):
    """The value of a word such as "decimotercera", "dosmilésimo" or "treintaiunavos"."""
    if re.fullmatch(rf"(?:(?:{_ORDINAL})[oa]?)+s?", word):
        return sum(_ORDINALS[stem] for stem in re.findall(_ORDINAL, word))
    stem = re.fullmatch(r"(\w+?)(?:(?<=mil)esim|(?<=millon)esim|av)[oa]s?", word)
    stem = stem and re.sub(r"(?<=nt)$", "a", stem[1])
    if not stem or not re.fullmatch(rf"(?:{_CARDINAL}|i)+", stem):
        return None
    return _whole(["y" if part == "i" else part for part in re.findall(f"{_CARDINAL}|i", stem)])
