"""The symbols that a reader says."""

from voicebooth.reading.number_rules import Rules, any_of
from voicebooth.reading.number_rules.spanish.tables import CURRENCIES, SIGNS, counted
from voicebooth.reading.number_rules.spanish.words import LETTER

_NAMES = {s: counted(name, one=False) for s, name in CURRENCIES.items() if len(s) == 1} | SIGNS


def _both_genders(stem: str, first: str, second: str) -> str:
    return f"{stem}{first} o {stem}{second}"


def _sign(before: str | None, sign: str, after: str | None) -> str:
    return f"{' ' if before else ''}{_NAMES[sign]}{' ' if after else ''}"


# For the symbols that are known by the digits beside them.
EARLY_RULES: Rules = (
    (r"(# ?\d+[A-Z]?) ?- ?(?=\d)", lambda house: f"{house}, "),
    (r"(?<![\w.,])(\d+(?:[.,]\d+)?)[eE]\+?(-?\d{1,3})\b", lambda n, e: f"{n}×10^{e}"),
    (r"#(?= ?\d)", lambda: "número"),
    (r"(?<![\d~])~ ?(?=[€$£]?\d)", lambda: "aproximadamente "),
    (r"(?<=\d) ?(?:→|->) ?(?=\d)", lambda: " a "),
    (r"\bc/ ?(?=\d)", lambda: "cada "),
    (r"(?<= )['’](?=\d\d\b(?!['’]))", lambda: ""),
    (r'(?<= de )(\d\d?(?:[.,]\d)?)"(?= [a-z]|,)', lambda size: f"{size} pulg"),
    (r"(?<=\d) ?★(?!★)", lambda: " estrellas"),
)


RULES: Rules = (
    (rf"\b({LETTER}{{2,}}?)(os?|es|)/(as?)\b", _both_genders),
    (rf"\b({LETTER}+)@s\b", lambda stem: f"{stem}os"),
    (r"(?<=\b[CF])#", lambda: "sharp"),
    (rf"(?<![\w#])#(?={LETTER})", lambda: "hashtag"),
    (r"\bkm/h\b", lambda: "kilómetros por hora"),
    (r"\+/-", lambda: "±"),
    (r"(?<=\w) ?(?:[→⇒⟶|]|[-=]>) ?(?=\w)", lambda: ", "),
    # Brackets, quotation marks and rules drawn with signs are not mathematics.
    (rf"<(/?{LETTER}[^<>\n]{{0,80}})(?<! )>", lambda inside: f"({inside})"),
    (r"(?m)^>+|<<+|>>+|===+|[-=]>|<-", lambda: "*"),
    (rf"(?:(?<=([^\s(¿¡«“]))|)({any_of(_NAMES)})(?=([^\s.,;:!?)»”])?)", _sign),
)
