"""Measures: a number and its unit, fractions of one, heights and positions."""

import re

from voicebooth.reading.number_rules import Rules, any_of
from voicebooth.reading.number_rules.english.fractions import FRACTION, fraction
from voicebooth.reading.number_rules.english.tables import COMPASS, PLURALS, RATES, UNITS
from voicebooth.reading.number_rules.english.words import (
    AMOUNT,
    DESCRIBED,
    SCALE,
    START,
    number,
)

_IN_FULL = ("cup", "teaspoon", "tablespoon", "pound", "ounce", "inch", "mile", "hour", "acre")
_NAMES = UNITS | {"in": "inch", "st": "stone", "amp": "amp~"} | {name: name for name in _IN_FULL}
_AREA = r"(?:sq\.? ?|cu\.? ?)"
_POWER = r"(?:\^[23]|(?<=[mt])[23])(?![\d.]\d|\d)"
_UNIT = rf"(?:{_AREA}(?:in|{any_of(UNITS)})|fl\.? oz|in\^[23]|{any_of(UNITS)}(?:{_POWER})?)"
_UNIT_END = r"(?:(?<![A-Za-z])|(?!\w|['’&]|\.[A-Za-z]|(?<=\b[A-Za-z])-[A-Za-z]))"
# What stands after slashes, as in mg/kg/day.
PER = rf"((?: ?/ ?(?:100 ?)?(?:{any_of(RATES)}|{_UNIT})(?!\w)){{0,3}})"
_QUANTITY = rf"((?:\d{{1,9}}[ -])?{FRACTION}|{AMOUNT}(?: {SCALE})?)"
_SHORT_STOP = r"(?:(?<=[a-z]{2})\.(?= [a-z\d(]|,))?"


def inflected(name: str, is_one: bool) -> str:
    if is_one:
        return name.replace("~", "")
    return " ".join(PLURALS.get(word, word) for word in name.replace("~", "s").split())


def _name(unit: str, is_one: bool) -> str:
    if unit in RATES and unit not in _NAMES:
        return RATES[unit]
    if unit.startswith("fl"):
        unit = "floz"
    if unit in _NAMES:
        return inflected(_NAMES[unit], is_one)
    shape = "square" if unit.startswith("sq") or unit.endswith("2") else "cubic"
    base = re.sub(rf"^{_AREA}|\^?[23]$", "", unit)
    return f"second {shape}d" if unit == "s^2" else f"{shape} {_name(base, is_one)}"


def rate(per: str) -> str:
    said = ""
    for part in per.split("/")[1:]:
        unit = part.strip().removeprefix("100").strip()
        is_one = "100" not in part
        said += f" per {'' if is_one else 'hundred '}{_name(unit, is_one)}"
    return said


def _measure(quantity: str, unit: str, describes: bool = False) -> str:
    if parts := re.fullmatch(r"(?:(\d+)[ -])?(\d+)/(\d+)", quantity):
        whole, top, bottom = parts.groups()
        said = fraction(whole, top, bottom)
        if describes and said == "one half":
            return f"half {_name(unit, True)}"
        if whole or describes or int(top) >= int(bottom):
            return f"{said} {_name(unit, describes)}"
        name = _name(unit, True)
        article = "an" if re.match("[aeio]|hour", name) else "a"
        return f"half {article} {name}" if said == "one half" else f"{said} of {article} {name}"
    amount, _, scale = quantity.partition(" ")
    return " ".join(
        filter(None, (number(amount), scale, _name(unit, describes or quantity == "1")))
    )


def _in_context(
    article: str | None, quantity: str, gap: str, unit: str, per: str, described: str | None
) -> str:
    describes = gap == "-" or bool(article and described)
    return (article or "") + _measure(quantity, unit, describes) + rate(per)


def _position(
    degrees: str, minutes: str | None, seconds: str | None, side: str | None
) -> str | None:
    parts = ((degrees, "°"), (minutes, "min"), (seconds, "sec"))
    said = " ".join(_measure(amount, unit) for amount, unit in parts if amount)
    return f"{said} {COMPASS[side].lower()}" if side else said if minutes else None


def _inches(quoted: str | None, quantity: str, described: str | None) -> str | None:
    return None if quoted else _measure(quantity, "in", bool(described))


RULES: Rules = (
    (r"(?<![\d.])([\d.]+) ?[°º˚](?: ?([CF])\b)?", lambda size, scale: f"{size}°{scale or ''}"),
    (r"(?<=degrees )([CF])\b", lambda scale: "Celsius" if scale == "C" else "Fahrenheit"),
    (rf"{START}(\d{{3}}|\d\d\.\d|\d{{3}}\.\d) ?F\b", "{}°F".format),
    (
        rf"{START}({AMOUNT})°(?![CFK]) ?(?:({AMOUNT})['′’] ?(?:({AMOUNT})(?:[\"″”]|''))?)?"
        r"(?: ?([NSEW])\b)?",
        _position,
    ),
    (
        rf"{START}([1-9]\d?)['′’] ?-?((?:1[01]|\d)(?:\.\d| {FRACTION})?)(?:[\"″”]|''|(?![\d'’s]))",
        lambda feet, inches: f"{_measure(feet, 'ft')} {_measure(inches, 'in')}",
    ),
    (
        rf"{START}(\d{{1,3}}) ?(ft|st)\.? ?(\d\d?) ?(in|lbs?)\b",
        lambda large, unit, small, part: f"{_measure(large, unit)} {_measure(small, part)}",
    ),
    (
        rf"(?:(?<=\dV[ /])|(?<=\dV, )|{START}(?=\d{{1,3}}\.\d))({AMOUNT}) ?A\b(?! [A-Z])"
        rf"|{START}(\d{{1,3}}) ?A(?= (?:fuse|charger|circuit|breaker|current|socket))",
        lambda alone, describing: _measure(alone or describing, "amp", bool(describing)),
    ),
    (
        rf"{START}(?<![\d/] )(?<![/-])({FRACTION})([ -])({any_of(_IN_FULL)})\b",
        lambda part, gap, unit: _measure(part, unit, gap == "-"),
    ),
    # A quotation is matched whole, so that its closing mark is not taken for inches.
    (
        rf"((?<!\w)[\"“][^\"“”\n]{{1,400}}[\"”])|{START}{_QUANTITY}"
        rf"(?:″|[\"”](?= (?!s?he\b|they\b|said\b)[a-zA-Z]|[.,]))"
        rf"(?=((?! (?:long|wide|tall|high|deep|thick)){DESCRIBED})?)",
        _inches,
    ),
    (
        rf"{START}(?<!['‘]){_QUANTITY}(?:′|['’](?= (?:by|tall|long|wide|high|deep)\b))",
        lambda quantity: _measure(quantity, "ft"),
    ),
    (
        rf"(?:\b([Aa]n? ))?{START}(?<!/)(?!(?<=[A-Z]-)\d+s){_QUANTITY}([ -]?)"
        rf"({_UNIT}|(?<! )in|in(?=\. [a-z]|\.,| (?:by|long|wide|tall|thick|of rain|of snow)\b))"
        rf"{_UNIT_END}{PER}{_SHORT_STOP}(?=({DESCRIBED})?)",
        _in_context,
    ),
    (rf"(?<=[a-z\d])(?=/){PER}(?<=[a-z\d]{{2}})(?<!/in)", lambda per: rate(per) or None),
    (rf"(?<=\bper )({_UNIT})(?<=\w\w)(?!\w)", lambda unit: _name(unit, True)),
)
