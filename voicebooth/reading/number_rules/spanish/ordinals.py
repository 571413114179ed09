"""Ordinals, and Roman numerals where their neighbours show that they are numbers."""

import re

from voicebooth.reading.number_rules import Rules, roman_value
from voicebooth.reading.number_rules.spanish.nouns import gender, is_noun
from voicebooth.reading.number_rules.spanish.words import LETTER, WHOLE, Form, cardinal, ordinal

_ROMAN = r"(?=[MDCLXVI])M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})(?<=[MDCLXVI])"
_SMALL = r"(?=[XVI])X{0,3}(?:I[XV]|V?I{0,3})(?<=[XVI])"
_COUNTED = (
    "siglos?|capítulos?|tomos?|volumen|volúmenes|partes?|libros?|actos?|escenas?|títulos?|anexos?|"
    "artículos?|sección|fases?|tipo|grado|nivel|clase|etapa|estadio|episodio|canto|apéndice|año"
)
_KINGS = (
    "Alejandro|Alfonso|Amadeo|Benedicto|Bonifacio|Carlos|Clemente|Eduardo|Enrique|Federico|Felipe|"
    "Fernando|Francisco|Gregorio|Guillermo|Inocencio|Jaime|Jorge|José|Juan|León|Luis|Mohamed|"
    "Napoleón|Nicolás|Pablo|Pedro|Pío|Ramsés|Ricardo|Sancho|Sixto|Urbano|Moctezuma|Hasán|Alberto"
)
_QUEENS = "Ana|Catalina|Cleopatra|Isabel|Juana|Margarita|María|Victoria"
_RANKED = ("piso", "grado", "lugar", "puesto", "año", "curso", "aniversario", "congreso")
_ENDINGS = r"\.?(?:[ºª]|ᵉʳ|er\b)|(?:e?r|d|t|m|v|n)[oa]\b"


def _ordinal(figures: str, ending: str, noun: str | None) -> str | None:
    if len(figures) > 7 or not 0 < int(figures) < 1_000_000:
        return f"{figures} "
    form = Form.ALONE
    if ending.endswith(("ª", "a")):
        form = Form.FEMININE
    elif ending.endswith(("ᵉʳ", "er")):
        form = Form.MASCULINE
    elif noun and is_noun(noun, plural=False) and not noun.lower().startswith(("izq", "der")):
        form = gender(noun)
    return ordinal(int(figures), form)


def _degrees_or_ordinal(
    before: str | None, figures: str, mark: str, noun: str | None
) -> str | None:
    """People type ° and º for each other."""
    before = before or ""
    is_ranked = (noun or "").startswith(_RANKED)
    if mark == "°":
        is_ranked = is_ranked or before.lower() in ("el ", "la ", "artículo ")
        return before + (_ordinal(figures, mark, noun) or "") if is_ranked else None
    is_angle = before in ("los ", "unos ", "hace ", "a ", "-", "−") or figures in (
        "0",
        "180",
        "360",
    )
    is_angle = is_angle or (before == "de " and int(figures) > 12)
    return f"{before}{figures}°" if is_angle and not is_ranked else None


def _counted(word: str, numerals: str) -> str | None:
    if numerals in ("C", "D", "L", "M") or (
        numerals == "X" and word.lower() in ("tipo ", "clase ")
    ):
        return None
    said = re.sub(r"\b[IVXLCDM]+\b", lambda roman: cardinal(roman_value(roman[0])), numerals)
    return word + re.sub("[-–]", " a ", said)


def _ruler(name: str, roman: str) -> str:
    value = roman_value(roman)
    form = Form.FEMININE if name.capitalize() in _QUEENS.split("|") else Form.ALONE
    return f"{name} {ordinal(value, form) if value <= 10 else cardinal(value)}"


def _in_context(before: str | None, roman: str, after: str | None) -> str | None:
    before, after = before or "", after or ""
    has_article = before.lower() in ("el ", "del ", "al ", "la ", "su ")
    is_shouted = any(word.isupper() and len(word) > 2 for word in (before, after))
    if is_shouted or roman == "XXX" or before.startswith("cromosoma"):
        return None
    if len(roman) == 1 and not (has_article and after.istitle()):
        return None
    if is_noun(after, plural=False) and (has_article or (after.istitle() and not before.istitle())):
        form = Form.FEMININE if before.lower() == "la " else gender(after)
        return before + ordinal(roman_value(roman), form)
    is_number = before and re.fullmatch("[IVX]+", roman)
    return before + cardinal(roman_value(roman)) if is_number else None


_NOUN_AFTER = rf"(?=(?: ({LETTER}+))?)"
ORDINAL_RULES: Rules = (
    # After a house's number this is a floor and a door, and not a temperature.
    (r"(?:(?<=\d, )|(?<=piso ))(\d)º ?(?=[CF]\b)", lambda floor: f"{floor}.º "),
    (
        rf"(\b{LETTER}+ |[-−])?(?<![\d.,_])(\d{{1,3}})([°º])(?! ?[CFK]\b){_NOUN_AFTER}",
        _degrees_or_ordinal,
    ),
    (r"(?<=\d[.,]\d)º|(?<=\d)º(?= ?\d+['′])", lambda: "°"),
    (rf"(?<!\d)(?<!\d[.,])({WHOLE})(?!º ?[CF]\b)({_ENDINGS}){_NOUN_AFTER}", _ordinal),
)


_MORE = rf"(?:(?:, | y | al? | o |[-–]){_SMALL}\b){{0,8}}"
ROMAN_RULES: Rules = (
    (rf"\b[sS]\. ?(?={_SMALL}\b(?<![. ]I))(?<!\w\. s\. )", lambda: "siglo "),
    (
        rf"(?<!este )\b([Ss]iglos? )((?i:{_SMALL}))\b|\b(año )(?=m[cm])((?i:{_ROMAN}))\b",
        lambda century, small, year, large: (century or year) + (small or large).upper(),
    ),
    (rf"\b((?i:{_COUNTED}) )({_ROMAN}\b{_MORE})", _counted),
    (rf"\b((?i:{_KINGS}|{_QUEENS})) ({_SMALL}|vii+|ii+|iv|ix|x[iv]+)\b", _ruler),
    (
        rf"(\b{LETTER}+ )?(?<![\w-])((?=[IVX]|L[IVX]){_ROMAN})\b(?<!XL)(?![-'’])"
        rf"(?=(?: ({LETTER}+))?)",
        _in_context,
    ),
)
