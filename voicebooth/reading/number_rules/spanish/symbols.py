"""The symbols that a reader says."""

import re

from voicebooth.reading.number_rules import Rules
from voicebooth.reading.number_rules.spanish.tables import CURRENCIES, SIGNS, counted
from voicebooth.reading.number_rules.spanish.words import LETTER

_NAMES = {s: counted(name, one=False) for s, name in CURRENCIES.items() if len(s) == 1} | SIGNS


def _both_genders(stem: str, first: str, second: str) -> str:
    return f"{stem}{first} o {stem}{second}"


def _sign(before: str | None, sign: str, after: str | None) -> str:
    return f"{' ' if before else ''}{_NAMES[sign]}{' ' if after else ''}"


def early_rules() -> Rules:
    """For the symbols that are known by the digits beside them."""
    return (
        (re.compile(r"(# ?\d+[A-Z]?) ?- ?(?=\d)"), lambda house: f"{house}, "),
        (
            re.compile(r"(?<![\w.,])(\d+(?:[.,]\d+)?)[eE]\+?(-?\d{1,3})\b"),
            lambda n, e: f"{n}×10^{e}",
        ),
        (re.compile(r"#(?= ?\d)"), lambda: "número"),
        (re.compile(r"(?<![\d~])~ ?(?=[€$£]?\d)"), lambda: "aproximadamente "),
        (re.compile(r"(?<=\d) ?(?:→|->) ?(?=\d)"), lambda: " a "),
        (re.compile(r"\bc/ ?(?=\d)"), lambda: "cada "),
        (re.compile(r"(?<= )['’](?=\d\d\b(?!['’]))"), lambda: ""),
        (re.compile(r'(?<= de )(\d\d?(?:[.,]\d)?)"(?= [a-z]|,)'), lambda size: f"{size} pulg"),
        (re.compile(r"(?<=\d) ?★(?!★)"), lambda: " estrellas"),
    )


def rules() -> Rules:
    signs = "|".join(map(re.escape, sorted(_NAMES, key=len, reverse=True)))
    return (
        (re.compile(rf"\b({LETTER}{{2,}}?)(os?|es|)/(as?)\b"), _both_genders),
        (re.compile(rf"\b({LETTER}+)@s\b"), lambda stem: f"{stem}os"),
        (re.compile(r"(?<=\b[CF])#"), lambda: "sharp"),
        (re.compile(rf"(?<![\w#])#(?={LETTER})"), lambda: "hashtag"),
        (re.compile(r"\bkm/h\b"), lambda: "kilómetros por hora"),
        (re.compile(r"\+/-"), lambda: "±"),
        (re.compile(r"(?<=\w) ?(?:[→⇒⟶|]|[-=]>) ?(?=\w)"), lambda: ", "),
        # Brackets, quotation marks and rules drawn with signs are not mathematics.
        (re.compile(rf"<(/?{LETTER}[^<>\n]{{0,80}})(?<! )>"), lambda inside: f"({inside})"),
        (re.compile(r"(?m)^>+|<<+|>>+|===+|[-=]>|<-"), lambda: "*"),
        (re.compile(rf"(?:(?<=([^\s(¿¡«“]))|)({signs})(?=([^\s.,;:!?)»”])?)"), _sign),
    )
