"""Money and units. Each becomes a noun after its number, which is left in digits to agree later."""

import re

from voicebooth.reading.number_rules import Rules, any_of
from voicebooth.reading.number_rules.spanish.tables import CENTS, CURRENCIES, UNITS, counted
from voicebooth.reading.number_rules.spanish.words import LETTER, NUMBER, SCALE, cardinal

_SHORT_SCALES = {"k": "mil", "K": "mil", "M": "millones", "MM": "millones", "mill.": "millones"}
_SCALE = rf"{SCALE}|mill\.|(?:MM|[kKM])(?!{LETTER})"
_POWERS = {"2": "cuadrad", "3": "cúbic"}
_LENGTHS = ("m", "km", "Km", "cm", "mm", "dm", "hm", "ft")
_PERIODS = "día|semana|mes|año|hora|minuto|noche|persona|unidad|kilo|litro|barril|acción|mol"
_CODES_THAT_ARE_WORDS = ("cop", "pen", "cup", "bob", "ves", "cad", "ars")
_CURRENCY_WORDS = r"(?:pesos|dólares|euros|libras)\b"


def _unit(symbol: str, power: str | None, *, one: bool) -> str:
    name = UNITS.get(symbol, symbol)
    if power:
        name += (
            f" {_POWERS[power]}o+"
            if symbol in _LENGTHS
            else f" al {('cuadrado', 'cubo')[power == '3']}"
        )
    return counted(name, one=one)


def _measure(amount: str, scale: str | None, symbol: str, power: str | None) -> str | None:
    name = _unit(symbol, power, one=not scale and (amount == "1" or _is_proper_fraction(amount)))
    joint = " de" if scale and scale != " mil" and symbol not in "%‰" else ""
    return f"{amount}{scale or ''}{joint} {name}"


def _is_proper_fraction(amount: str) -> bool:
    parts = re.fullmatch(r"(\d+)/(\d+)", amount)
    return bool(parts and int(parts[1]) < int(parts[2]))


def _money(amount: str, scale: str | None, sign: str, word: str | None = None) -> str:
    sign = sign if sign in CURRENCIES else next(k for k in CURRENCIES if k.lower() == sign)
    name = CURRENCIES[sign]
    if scale:
        scale = _SHORT_SCALES.get(scale, scale)
        scale = "millón" if (amount, scale) == ("1", "millones") else scale
        return f"{amount} {scale}{' de' * (scale != 'mil')} {word or counted(name, one=False)}"
    whole, *cents = re.split("[.,]", amount)
    if cents and len(cents[0]) > 2:
        return f"{amount} {word or counted(name, one=False)}"
    change = int(cents[0].ljust(2, "0")) if cents else 0
    coins = f"{change} {counted(CENTS.get(sign, 'centavo+'), one=change == 1)}"
    if change and whole == "0":
        return coins
    said = f"{whole} {word or counted(name, one=whole == '1')}"
    return f"{said} con {coins if change < 10 else cardinal(change)}" if change else said


def _sign_first(
    sign: str, amount: str, upper: str | None, scale: str | None, code: str | None, word: str | None
) -> str | None:
    if sign.isalpha() and re.fullmatch(r"(?:19|20)\d\d|\d\d", amount) and sign == "COP":
        return None
    start = f"{amount} a " if upper else ""
    return start + _money(upper or amount, scale, code or sign, word)


_LOWER_CODES = {sign.lower() for sign in CURRENCIES} - set(_CODES_THAT_ARE_WORDS)
_SIGNS = any_of({*CURRENCIES, *_LOWER_CODES} - {"s/", "s/.", "b/.", "$u"})
_CODES = any_of(sign for sign in CURRENCIES if sign.isalpha())
# "Ha" is far more often the verb, which a participle follows.
_UNIT = rf"(?!ha (?:\w+(?:[ai]do|ído|to|cho)|de \w+[aei]r)\b)({any_of(UNITS)})"
_POWER = r"(?:(?:\^|(?<=[ms]))([23])(?![\d.,]\d))?"
_ENDS = rf"(?:(?<=[%‰°])|(?!{LETTER}))(?:(?<=[a-z])\.(?=,| [a-záéíóú]))?"
_AMOUNT = rf"(?<!\d)(?:\d\d? )?\d{{1,3}}/\d{{1,3}}(?= )|{NUMBER}"
_PER = (
    rf"(?<!\d)(\d+(?: {LETTER}{{1,20}}){{0,5}})"
    rf" ?/ ?({any_of(UNITS)}|{_PERIODS}){_POWER}(?!{LETTER}|/\d)"
)
RULES: Rules = (
    (
        rf"(?<!\d)(?<!{LETTER})(?:(?<!\d )|(?=[€$£]\d))({_SIGNS})(?:(?<=s)\.)? ?({NUMBER})"
        rf"(?:[-–][€$£]?({NUMBER}))?(?: ?({_SCALE}))?"
        rf"(?: ({_CODES})\b|(?: de)? ({_CURRENCY_WORDS}))?",
        _sign_first,
    ),
    (rf"({NUMBER})(?: ?({SCALE}|mill\.|MM|[kKM]))?(?: de)? ?({_SIGNS})(?!{LETTER})", _money),
    (
        rf"({NUMBER}) ?(?:M|mill\.)(?= de | [a-záéíóú]+s\b)",
        lambda amount: f"{amount} {'millón' if amount == '1' else 'millones'}",
    ),
    (r"\b((?:los|años) (?:19|20)?\d0)['’]?s\b", lambda decade: decade),
    (r"(?<=\d)k\b", lambda: "mil"),
    (rf"(?<=\d) ?[°º] ?([CFK]|[cfk](?!\w))(?!{LETTER})", lambda scale: f" °{scale.upper()}"),
    (
        r"(?<=°) ?(\d\d?) ?['′’](?: ?(\d\d?(?:[.,]\d+)?) ?(?:[\"″”]|''))?",
        lambda minutes, seconds: f" {minutes} min" + (f" {seconds} s" if seconds else ""),
    ),
    (rf"({_AMOUNT})( {SCALE})?(?: de(?= [kcm]?m\b))? ?{_UNIT}{_POWER}{_ENDS}", _measure),
    # Twice, for "5 mg/kg/día".
    *[(_PER, lambda start, symbol, power: f"{start} por {_unit(symbol, power, one=True)}")] * 2,
)
