"""Sums of money, with their scales and ranges."""

import re

from voicebooth.reading.number_rules import Rules, any_of
from voicebooth.reading.number_rules.english.tables import CURRENCIES, SCALES
from voicebooth.reading.number_rules.english.units import PER, inflected, rate
from voicebooth.reading.number_rules.english.words import (
    AMOUNT,
    DASH,
    DESCRIBED,
    SCALE,
    START,
    cardinal,
    number,
)

_CURRENCY = any_of(CURRENCIES)
_SCALE = rf"(?:(?! [A-Za-z][-'’&.]\w)[ -]?({SCALE}|{any_of(SCALES)})\b)?"
_SUM = rf"({AMOUNT}){_SCALE}"


def _scaled(amount: str, scale: str | None) -> str:
    return f"{number(amount)} {SCALES.get(scale, scale.lower())}" if scale else number(amount)


def _sum(currency: str, amount: str, scale: str | None, describes: bool = False) -> str:
    main, _, hundredth = CURRENCIES[currency].partition(", ")
    whole, _, decimals = amount.partition(".")
    if scale or len(decimals) > 2 or (decimals and not hundredth):
        return f"{_scaled(amount, scale)} {inflected(main, describes)}"
    units = f"{number(whole or '0')} {inflected(main, describes or whole == '1')}"
    if not (cents := int(decimals.ljust(2, "0"))):
        return units
    change = f"{cardinal(cents)} {inflected(hundredth, describes or cents == 1)}"
    return f"{units} and {change}" if whole.strip("0") else change


def _price(
    article: str | None,
    currency: str,
    amount: str,
    scale: str | None,
    last: str | None,
    last_scale: str | None,
    code: str | None,
    per: str,
    described: str | None,
) -> str:
    if code in CURRENCIES and currency in "$£€¥":
        currency, code = code or currency, None
    describes = bool(article and described and not per)
    if not last:
        said = _sum(currency, amount, scale, describes)
    elif "." in amount + last and not (scale or last_scale):
        said = f"{_sum(currency, amount, None)} to {_sum(currency, last, None)}"
    else:
        said = f"{_scaled(amount, scale)} to {_sum(currency, last, last_scale, describes)}"
    if code and not said.endswith(code.removesuffix("s")) and not said.endswith(code):
        said += f" {code}"
    return (article or "") + said + rate(per)


def _sign_after(first: str | None, amount: str, scale: str | None, currency: str, per: str) -> str:
    return (f"{number(first)} to " if first else "") + _sum(currency, amount, scale) + rate(per)


def may_be_in(text: str) -> bool:
    return bool(re.search(r"\d", text) and re.search(rf"{_CURRENCY}|\dp", text))


_CODES = any_of(code for code in CURRENCIES if re.fullmatch("[A-Z]{3}", code))
RULES: Rules = (
    (
        rf"(?:\b([Aa]n? ))?(?:(?<![A-Za-z])|(?=\W))({_CURRENCY}) ?{_SUM}"
        rf"(?:(?:{DASH}| {DASH} (?=[$£€¥₹])| to (?=[$£€¥₹]?[\d.]{{1,9}} {SCALE}))\2?{_SUM})?"
        rf"(?: ({_CODES}|dollars|euros|pounds)\b)?{PER}(?=({DESCRIBED})?)",
        _price,
    ),
    (rf"{START}(?:({AMOUNT}){DASH})?{_SUM} ?({_CURRENCY})(?![A-Za-z]){PER}", _sign_after),
    (
        rf"{START}(?<![A-Z] )([1-9]\d?)p\b(?!\.m)",
        lambda pence: f"{cardinal(pence)} {inflected('penny', pence == '1')}",
    ),
)
