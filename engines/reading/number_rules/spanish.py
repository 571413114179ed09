"""Spanish numbers, with either the comma or the point for decimals."""

import re

from num2words import num2words

from engines.reading.number_rules import Rules, apply, is_code

_MONTHS = (
    *("enero", "febrero", "marzo", "abril", "mayo", "junio", "julio", "agosto"),
    *("septiembre", "octubre", "noviembre", "diciembre"),
)
# Three digits after a point or a comma are thousands, in Spain's way of writing or in Mexico's.
_WHOLE = r"[1-9]\d{0,2}(?:(?:\.\d{3})+|(?:,\d{3})+)(?!\d)|\d+"
_NUMBER = rf"({_WHOLE})(?:([.,])(\d+))?"
_MONEY = {"€": ("euro", "euros"), "$": ("dólar", "dólares"), "£": ("libra", "libras")}


def spell(text: str) -> str:
    return apply(_RULES, text)


def _digits(text: str) -> str:
    return " ".join(num2words(int(digit), lang="es") for digit in text if digit.isdigit())


def _number(whole: str, mark: str | None = None, fraction: str | None = None) -> str:
    whole = re.sub(r"\D", "", whole)
    said = _digits(whole) if is_code(whole) else str(num2words(int(whole), lang="es"))
    return f"{said} {'coma' if mark == ',' else 'punto'} {_number(fraction)}" if fraction else said


def _money(whole: str, mark: str | None, cents: str | None, sign: str) -> str:
    one, many = _MONEY[sign]
    if cents and len(cents) > 2:
        return f"{_number(whole, mark, cents)} {many}"
    amount = re.sub(r"\buno$", "un", _number(whole)).replace("veintiuno", "veintiún")
    amount += " de" if amount.endswith(("millón", "millones")) else ""
    change = int((cents or "").ljust(2, "0"))
    return f"{amount} {one if whole == '1' else many}" + (f" con {change}" if change else "")


def _ordinal(number: str, mark: str) -> str:
    words = str(num2words(int(number), lang="es", to="ordinal"))
    return re.sub(r"o\b", "a", words) if mark == "ª" else words


_RULES: Rules = (
    (
        r"\b([0-3]?\d)[/.-](0?[1-9]|1[0-2])[/.-](\d{4})\b",
        lambda day, month, year: f"{int(day)} de {_MONTHS[int(month) - 1]} de {year}",
    ),
    (
        r"(?<![\d:])0?1:([0-5]\d)(?!\d)",
        lambda minute: "una" + f" y {int(minute)}" * (minute != "00"),
    ),
    (
        r"(?<![\d:])(2[0-3]|[01]?\d):([0-5]\d)(?!\d)",
        lambda hour, minute: f"{int(hour)}" + f" y {int(minute)}" * (minute != "00"),
    ),
    (r"(?<!\d)(\+?\d{3}(?:[ -]\d{2,4}){2,4})(?!\d)", _digits),
    (r"(?<![\w)%-])[-−](?=\d)", lambda: "menos "),
    (rf"(?<![\d.,]){_NUMBER} ?([€$£])", _money),
    (rf"([€$£]) ?{_NUMBER}", lambda sign, whole, mark, cents: _money(whole, mark, cents, sign)),
    (r"\b([1-9]\d?)\.?([ºª])(?!C)", _ordinal),
    (r"(?<=\d) ?%", lambda: "por ciento"),
    (r"(?<=\d) ?[°º]C?", lambda: "grados"),
    (_NUMBER, _number),
)
