"""Digits as the words that another text has for them, in whichever language that is."""

from collections import Counter
from contextlib import suppress
from functools import lru_cache

import regex

from voicebooth.reading.spelling import SPELT_LANGUAGES

_NUMERAL = regex.compile(
    r"(?P<digits>\d{1,3}(?:,\d\d)*(?:[ .,]\d{3}){1,3}|\d{1,12})(?!\d)"
    r"(?:(?:er|è?re|ème|[eoa°])\b)?|[%€]|(?<=\d)[.,](?=\d)|(?<=\d ?)h(?!\p{L})"
)
_POINT = "virgule komma virgola vírgula दशमलव"
_SIGNS = {",": _POINT, ".": _POINT, "€": "euro euros", "h": "heure heures"}
_SIGNS["%"] = "pourcent prozent percento porcento procent प्रतिशत"
# The genders, cases and other spellings that num2words leaves out.
_VARIANTS = {
    r"^ein(?=hundert|tausend)": ("",),
    r"eins$": ("ein", "eine", "einen", "einem", "einer"),
    r"te$": ("ten", "ter", "tes"),
    r"uno?$": ("un", "une", "una"),
    r"premier$": ("première",),
    r"um$": ("uma",),
    r"dois$": ("duas",),
}
# num2words has no Hindi, where each number under 100 is a word of its own.
_HINDI = """
    शून्य एक दो तीन चार पांच छह सात आठ नौ
    दस ग्यारह बारह तेरह चौदह पंद्रह सोलह सत्रह अठारह उन्नीस
    बीस इक्कीस बाईस तेईस चौबीस पच्चीस छब्बीस सत्ताईस अट्ठाईस उनतीस
    तीस इकतीस बत्तीस तैंतीस चौंतीस पैंतीस छत्तीस सैंतीस अडतीस उनतालीस
    चालीस इकतालीस बयालीस तैंतालीस चौवालीस पैंतालीस छियालीस सैंतालीस अडतालीस उनचास
    पचास इक्यावन बावन तिरपन चौवन पचपन छप्पन सत्तावन अट्ठावन उनसठ
    साठ इकसठ बासठ तिरसठ चौंसठ पैंसठ छियासठ सडसठ अडसठ उनहत्तर
    सत्तर इकहत्तर बहत्तर तिहत्तर चौहत्तर पचहत्तर छिहत्तर सतहत्तर अठहत्तर उन्यासी
    अस्सी इक्यासी बयासी तिरासी चौरासी पचासी छियासी सत्तासी अट्ठासी नवासी
    नब्बे इक्यानवे बानवे तिरानवे चौरानवे पचानवे छियानवे सत्तानवे अट्ठानवे निन्यानवे
"""
_HINDI_UNITS = {10**7: "करोड", 10**5: "लाख", 1000: "हजार", 100: "सौ"}
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_MOST_WORDS = 12
# Those have rules of our own, and num2words never returns from some numbers in Amharic.
_LEFT_OUT = {*SPELT_LANGUAGES, "am"}


def spelt_like(text: str, other: str) -> str:
    """Only with words that `other` has more often than `text`. Other digits stay."""
    if not _NUMERAL.search(text):
        return text
    spare = {"".join(run): " ".join(run) for run in _runs(other) - _runs(text)}

    def spelt(numeral: regex.Match[str]) -> str:
        digits = regex.sub(r"\D", "", numeral["digits"] or "")
        forms = _forms(int(digits)) if digits else _SIGNS[numeral[0]].split()
        found = sorted(spare.keys() & forms)
        return f" {spare[max(found, key=len)]} " if found else numeral[0]

    return _NUMERAL.sub(spelt, text)


def _runs(text: str) -> Counter[tuple[str, ...]]:
    words = tuple(_WORD.findall(text.casefold()))
    sizes = range(1, _MOST_WORDS + 1)
    return Counter(words[at : at + size] for size in sizes for at in range(len(words) - size + 1))


@lru_cache(maxsize=256)
def _forms(number: int) -> set[str]:
    """Each is written without its spaces and hyphens."""
    from num2words import CONVERTER_CLASSES, num2words

    said = [_hindi(number), _hindi(number, {100: _HINDI_UNITS[100]})]
    for language in CONVERTER_CLASSES.keys() - _LEFT_OUT:
        for kind in ("cardinal", "year", "ordinal"):
            # Each language fails in its own way on what it lacks.
            with suppress(Exception):
                said.append(str(num2words(number, lang=language, to=kind)))
    forms = {"".join(_WORD.findall(words.casefold())) for words in said}
    for pattern, variants in _VARIANTS.items():
        forms |= {regex.sub(pattern, variant, form) for form in forms for variant in variants}
    return forms


def _hindi(number: int, units: dict[int, str] = _HINDI_UNITS) -> str:
    for size, name in units.items():
        if number >= size:
            count, rest = divmod(number, size)
            return _hindi(count) + name + (_hindi(rest) if rest else "")
    return _HINDI.split()[number]
