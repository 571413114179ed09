"""Signs, ranges, fractions, and every number that is left."""

import re

from voicebooth.reading.number_rules import Rules
from voicebooth.reading.number_rules.spanish.nouns import LABELS, gender, is_noun
from voicebooth.reading.number_rules.spanish.words import (
    LETTER,
    NUMBER,
    SCALE,
    WHOLE,
    Form,
    cardinal,
    joined,
    number,
    ordinal,
)

_BEFORE_A_YEAR = ("en", "de", "del", "el", "desde", "hasta", "para", "y", "a", "entre")
_GENDERLESS = "gran|grande|solo|importante|posible|simple|breve|enorme|excelente|fuerte|mejor"
_NAMED_WITH_A_SLASH = ("ley", "decreto", "orgánica", "sentencia", "expediente", "orden", "número")


def _range(before: str | None, low: str, sign: str | None, high: str) -> str:
    joint = "y" if (before or "").lower() == "entre " else "a"
    return f"{before or ''}{low}{sign or ''} {joint} {high}"


def _part(top: int, bottom: int) -> str | None:
    """The name of a denominator, where it has a common one."""
    if bottom <= 10 or bottom in (100, 1000):
        name = {2: "medio", 3: "tercio"}.get(bottom) or ordinal(bottom)
    elif bottom < 100:
        name = joined(bottom).removesuffix("a") + "avo"
    else:
        return None
    return name + "s" * (top != 1)


def _fraction(
    before: str | None, whole: str | None, top: str, bottom: str, after: str | None
) -> str:
    before, after = before or "", after or ""
    start = before + (f"{whole} " if whole else "")
    end = f" {after}" if after else ""
    if (
        before.lower().strip() in _NAMED_WITH_A_SLASH
        or re.fullmatch(r"(?:19|20)\d\d", top)
        or (re.fullmatch(r"(?:19|20)\d\d", bottom))
    ):
        return f"{start}{top} barra {bottom}{end}"
    if (top, bottom) == ("24", "7"):
        return f"{start}veinticuatro siete{end}"
    part = None
    is_counted = is_noun(after, plural=False)
    if len(top) < 3 and len(bottom) < 5 and 0 < int(top) < int(bottom):
        is_common = int(bottom) < 10 or top == "1" or whole or is_counted or after == "de"
        part = _part(int(top), int(bottom)) if is_common else None
    if not part:
        return f"{start}{number(top)} sobre {number(bottom)}{end}"
    said = f"{cardinal(int(top), Form.MASCULINE)} {part}"
    if not is_counted:
        mixed = f"{number(whole)} y " if whole else ""
        return before + mixed + ("medio" if whole and part == "medio" else said) + end
    if after in ("parte", "partes"):
        return f"{start}{top} {re.sub('o(?=s?$)', 'a', part.replace('tercio', 'tercero'))} {after}"
    if part == "medio":
        said = "media" if gender(after) is Form.FEMININE else "medio"
    if whole == "1":
        return f"{before}1 {re.sub(r'(?<=[aeo])s$', '', after)} y {said}"
    if whole:
        return f"{before}{whole} {after} y {said}"
    return f"{before}{said}{' de' * (part != 'medio')} {after}"


def _agreeing(
    before: str | None, written: str, other: str | None, scale: str | None, noun: str | None
) -> str:
    """`other` is a second number that shares the noun, as in "1 o 2 veces"."""
    before = before or ""
    form = _form(before.lower().strip(), written, other, scale, noun or "")
    said = number(written, form)
    if form is not Form.ALONE and not (other or scale) and said.endswith(("llón", "llones")):
        said += " de"
    return before + ("" if (written, scale) == ("1", "mil") and not other else said)


def _form(before: str, written: str, other: str | None, scale: str | None, noun: str) -> Form:
    if scale:
        is_feminine = scale == "mil" and is_noun(noun, plural=True) and written.endswith("00")
        return gender(noun) if is_feminine else Form.MASCULINE
    if before in LABELS or (before in _BEFORE_A_YEAR and re.fullmatch(r"(?:1\d|20)\d1", written)):
        return Form.ALONE
    is_one = written == "1" and not other
    if is_one and (before in ("el", "del", "al", "un") or noun[:1].isupper()):
        return Form.ALONE
    if is_noun(noun, plural=not is_one):
        form = gender(noun)
        return Form.ALONE if other and form is Form.MASCULINE else form
    return Form.FEMININE if (before, written) in (("la", "1"), ("las", "21")) else Form.ALONE


def _power(exponent: str) -> str:
    said = f" elevado a {re.sub('[-−]', 'menos ', exponent)}"
    return {"2": " al cuadrado", "3": " al cubo"}.get(exponent, said)


# For the marks between numbers, which must be read before any unit is.
SIGN_RULES: Rules = (
    (r"(?<=[\d)]) ?[-–] ?(?=[\d(][\d ()+*/×÷.,^-]{0,40}=)", lambda: " menos "),
    (r"(?<![\w)%°€$£^-])(?<![\d%] )[-−–](?=[€$£]?\d)", lambda: "menos "),
    (r"(?<=[\d)]) ?[*x·] ?(?=[\d(])", lambda: " por "),
    (r"(?<![\d-])(\d+(?:-\d+){2,})", lambda chain: chain.replace("-", ", ")),
    (
        rf"(\b[Ee]ntre )?(?<![\w.,€$£-])(?<!\$ )"
        rf"({NUMBER})( ?[%€°])?(?:[-–]| [-–] |~)({NUMBER})",
        _range,
    ),
    (r"(?<=[\d)]) / (?=[\d(][\d ()+*/×÷.,^-]{0,40}=)", lambda: " entre "),
    (r"(?<![\d/])(\d+(?:/\d+){2,})", lambda chain: chain.replace("/", " barra ")),
    (r"(?<![\w.,)])([.,]\d+)", lambda places: f"0{places}"),
)


_WORD = rf"(\b{LETTER}+ )?"
_OTHER = rf"( (?:y|o|u|a|de cada) {WHOLE}| de l[ao]s(?: {WHOLE})?)?"
_NOUN_AFTER = rf"(?: (?:{_GENDERLESS})s?(?= ))?(?: ({LETTER}+))?"
NUMBER_RULES: Rules = (
    (r"(?<=[\w)])\^([-−]?\d+|[a-z]\b)", _power),
    (
        rf"{_WORD}(?<![\d_])(?<!\d[.,])(?:(\d\d?) (?:y )?)?({WHOLE})/({WHOLE})(?![.,]?\d)"
        rf"(?: ({LETTER}+))?",
        _fraction,
    ),
    (r"(?<=\d) ?/ ?(?=\d)", lambda: " barra "),
    (r"(?<=\d) +(?=\d)", lambda: ", "),
    (rf"(?<={LETTER})({NUMBER})", number),
    (rf"{_WORD}({NUMBER})(?={_OTHER}(?: ({SCALE}))?{_NOUN_AFTER})", _agreeing),
)
