"""What is read piece by piece: web and e-mail addresses, telephone numbers, codes and versions."""

import re

from voicebooth.reading.number_rules import Rules
from voicebooth.reading.number_rules.spanish.nouns import is_noun
from voicebooth.reading.number_rules.spanish.tables import ADDRESS_MARKS, CURRENCIES, UNITS
from voicebooth.reading.number_rules.spanish.words import LETTER, digits, number

_ENDINGS = (
    "com|org|net|edu|gov|gob|info|io|ai|app|dev|tv|eu|es|mx|ar|co|cl|pe|uy|ve|ec|cat|"
    "pdf|txt|docx?|xlsx?|csv|json|html|jpe?g|png|zip|exe|py|js|mp3|mp4|wav"
)
_PATH = r"[\w/?=&#%+~.:@-]*[\w/]"
_CALL = r"(?:tel[eé]fonos?|m[oó]vil|celular|fax|whatsapp|ll[aá]m\w{1,6} al?|marc\w{1,4} el)"
_CODE = r"(?:pin|clave|contraseña|código(?: postal)?|DNI|NIF|IBAN|ISBN|cuenta|tarjeta)"


def _address(written: str) -> str:
    pieces = re.findall(rf"\d+|{LETTER}+|.", written)
    return " ".join(
        _piece(piece) if piece.isdigit() else ADDRESS_MARKS.get(piece.lower(), piece)
        for piece in pieces
    )


def _piece(figures: str) -> str:
    return digits(figures) if len(figures) > 4 else number(figures)


def _dotted(written: str) -> str:
    return " punto ".join(map(_piece, written.split(".")))


def _telephone(written: str) -> str:
    return "más " * ("+" in written) + ", ".join(map(digits, re.findall(r"\d+", written)))


def _unless_an_amount(written: str, after: str | None) -> str | None:
    """Three groups of three are a telephone number or millions, and a range has two groups."""
    if len(re.sub(r"\D", "", written)) < 8 or re.fullmatch(r"\d{4}(?:[ -](?:19|20)\d\d)+", written):
        return None
    if re.fullmatch(r"\d{1,3}(?: \d{3})+|\d+", written) and written[0] != "0":
        counts = after and (after in CURRENCIES or after in UNITS or is_noun(after, plural=True))
        if counts or written.endswith("000") or not re.match(r"\d{3} \d{3} \d{3}$|\d+$", written):
            return None
    return _telephone(written)


WEB_RULES: Rules = (
    (rf"\b((?i:https?://|www\.){_PATH})", _address),
    (r"(?<![\w.+-])([\w.+-]+@[\w-]+(?:\.[\w-]+)+)", _address),
    (rf"(?<![\w.-])(\w[\w.-]*\.(?:{_ENDINGS})\b(?:/{_PATH})?)", _address),
    (r"(?<!\w)(@\w+)", _address),
    (r"(?<!\S)(~?/[a-z]+(?:/[\w.-]*\w)+)", _address),
)


_ENDS = r"(?![\d%]|[.,:/]\d)"
_AFTER = rf"(?= ?({LETTER}+|[€$£])?)"
CODE_RULES: Rules = (
    (
        r"\b(?:[vV]\.?|((?i:versi[oó]n) )v?)(\d+(?:\.\d+)+)",
        lambda word, version: (word or "versión ") + _dotted(version),
    ),
    (r"(?<![\d.])(?=\d{1,3}(?:\.\d{3}){3}(?!\.?\d))((?:192\.168|172)[\d.]{8,12})\b", _dotted),
    (r"(?<![\d.,])(?![1-9]\d{0,2}(?:\.\d{3})+(?!\.?\d))(\d+(?:\.\d+){2,})", _dotted),
    (
        rf"\b((?i:{_CALL}):? (?:es (?:el )?)?)(\d(?:[ -]?\d){{5,14}}){_ENDS}",
        lambda words, figures: words + _telephone(figures),
    ),
    (
        rf"\b((?i:{_CODE}):? (?:es (?:el )?)?)(\d{{4,}}){_ENDS}{_AFTER}",
        lambda words, figures, noun: (
            None
            if noun in CURRENCIES or is_noun(noun or "", plural=True)
            else words + digits(figures)
        ),
    ),
    (
        rf"(?<![\w+])((?:\+\d{{1,3}}[ -]?(?:\(\d{{1,4}}\) ?)?|\(\+?\d{{2,4}}\) ?)"
        rf"\d(?:[ -]?\d){{6,11}}){_ENDS}",
        lambda written: None if written.endswith(" 000") else _telephone(written),
    ),
    (
        r"(?<![\d.,€$£])(?<![\d€$£] )(?<!\d-)"
        r"(\d{3}(?: \d{2,4}){2,3}|9\d \d{3} \d\d \d\d|\d{2,4}(?: \d{4}){2,5}"
        rf"|(?=[\d-]{{0,12}}\d{{3}})\d{{1,5}}(?:-\d{{1,7}}){{2,5}}|\d{{9,13}}){_ENDS}{_AFTER}",
        _unless_an_amount,
    ),
    (r"(?<![\d-])(\d{3}-(?!\d\d00)\d{4})(?![\d-])(?! [a-z]+s\b)", _telephone),
    (r"(?<!\d)(\d{7,8})(?=-?[A-Z]\b)", digits),
    (r"(?<=[A-Z])(\d{5,})(?![.,]?\d)", digits),
)
