"""English numbers: amounts, money, dates, times, telephone numbers and measures."""

import re

from num2words import num2words

from engines.reading.number_rules import NUMBER, Rules, apply, is_code

_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]}|\\.(?= \\d))?" for name in _MONTHS) + "|Sept"
_DAY = r"(3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_MONEY = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "€": ("euro", "euros", "cent", "cents"),
    "₹": ("rupee", "rupees", "paisa", "paise"),
    "¥": ("yen", "yen", "sen", "sen"),
}
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
# A tilde stands where the plural takes an s.
_UNITS = {
    "%": "percent",
    "°C": "degree~ Celsius",
    "°F": "degree~ Fahrenheit",
    "°": "degree~",
    "km/h": "kilometer~ per hour",
    "mph": "mile~ per hour",
    "km": "kilometer~",
    "cm": "centimeter~",
    "mm": "millimeter~",
    "kg": "kilogram~",
    "mg": "milligram~",
    "ml": "milliliter~",
    "ms": "millisecond~",
    "MB": "megabyte~",
    "GB": "gigabyte~",
    "TB": "terabyte~",
}


def _words(number: int | str, kind: str = "cardinal") -> str:
    return str(num2words(int(number), to=kind)).replace(",", "")


def _digits(text: str) -> str:
    return " ".join(_words(digit) for digit in re.findall(r"\d", text))


def _number(text: str) -> str:
    whole, _, fraction = text.replace(",", "").partition(".")
    said = _digits(whole) if is_code(whole) else _words(whole)
    return f"{said} point {_digits(fraction)}" if fraction else said


def _money(sign: str, amount: str, scale: str | None = None) -> str:
    one, many, one_small, many_small = _MONEY[sign]
    whole, _, small = amount.partition(".")
    if scale:
        return f"{_number(amount)} {_SCALES.get(scale.lower(), scale.strip())} {many}"
    if len(small) > 2:
        return f"{_number(amount)} {many}"
    units = f"{_number(whole)} {one if whole == '1' else many}"
    if not (cents := int(small.ljust(2, "0"))):
        return units
    change = f"{_words(cents)} {one_small if cents == 1 else many_small}"
    return change if whole == "0" else f"{units} and {change}"


def _time(hour: str, minute: str | None, half: str | None = None) -> str:
    suffix = f" {half.upper()} M" if half else ""
    if not minute or minute == "00":
        return _words(hour) + (suffix or (" o'clock" if 0 < int(hour) <= 12 else " hundred"))
    return f"{_words(hour)} {'oh ' if minute[0] == '0' else ''}{_words(minute)}{suffix}"


def _month(name: str) -> str:
    return next(month for month in _MONTHS if month.startswith(name[:3]))


def _day_first(day: str, month: str) -> str:
    return f"the {_words(day, 'ordinal')} of {_month(month)}"


def _slashed_date(first: str, second: str, year: str) -> str:
    """03/04/2027 may be March or April, so its numbers are said in the order written."""
    if int(first) > 12 >= int(second) > 0:
        return f"{_day_first(first, _MONTHS[int(second) - 1])} {year}"
    if int(second) > 12 >= int(first) > 0:
        return f"{_MONTHS[int(first) - 1]} {_words(second, 'ordinal')} {year}"
    return f"{_words(first)}, {_words(second)}, {year}"


def _phone(number: str) -> str:
    groups = ", ".join(_digits(group) for group in re.findall(r"\d+", number))
    return f"plus {groups}" if number.startswith("+") else groups


def _fraction(top: str, bottom: str) -> str:
    if not 0 < int(top) < int(bottom) <= 10:
        return f"{_words(top)} {_words(bottom)}"
    name = {"2": "half", "4": "quarter"}.get(bottom) or _words(bottom, "ordinal")
    return f"{_words(top)} {name}{'' if top == '1' else 's'}"


def _measure(amount: str, unit: str) -> str:
    return f"{_number(amount)} {_UNITS[unit].replace('~', '' if amount == '1' else 's')}"


def _decade(year: str) -> str:
    return re.sub(r"ys$", "ies", _words(year, "year" if len(year) == 4 else "cardinal") + "s")


_RULES: Rules = (
    (
        r"\b(\d{4})-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])\b",
        lambda year, month, day: f"{_day_first(day, _MONTHS[int(month) - 1])} {year}",
    ),
    (r"\b([0-3]?\d)[/.]([0-3]?\d)[/.](\d{4})\b", _slashed_date),
    (
        r"(?<![\w.,])(\+\d{1,3}(?:[ -]?\(?\d{2,4}\)?){3,5}|(?:1-)?(?:\(\d{3}\) ?|\d{3}[-.])\d{3}"
        r"[-.]\d{4}|\d{3}-(?!\d\d00)\d{4}|0\d{2,4}(?:[ -]\d{3,6}){1,2})(?!\d)",
        _phone,
    ),
    (r"(?<![\w)%-])[-−](?=[$£€]?\d)", lambda: "minus "),
    (
        rf"(?<![\w.,–-])([$£€]?{NUMBER})[–-](?=[$£€]?{NUMBER}(?![\d–-]))",
        lambda start: f"{start} to ",
    ),
    (rf"([$£€₹¥]) ?({NUMBER})((?i:bn|[kmb]| thousand| [mb]illion| trillion)\b)?", _money),
    (rf"(?<![\d.,])({NUMBER}) ?([£€])", lambda amount, sign: _money(sign, amount)),
    (r"\b(1[0-2]|0?[1-9])(?:[:.]([0-5]\d))? ?([apAP])(?:\.[mM](?:\.(?= [a-z]|,))?|[mM]\b)", _time),
    (r"(?<![\d:])(2[0-3]|[01]?\d):([0-5]\d)(?!:?\d)", _time),
    (rf"\b(?:[Tt]he )?(?<![\d.,]){_DAY} (?:of )?({_MONTH})(?!\w)", _day_first),
    (
        rf"\b({_MONTH}) {_DAY}\b(?![.,:]\d)",
        lambda month, day: f"{_month(month)} {_words(day, 'ordinal')}",
    ),
    (
        r"\b(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})(?i:st|nd|rd|th)\b",
        lambda number: _words(number.replace(",", ""), "ordinal"),
    ),
    (r"\b((?:1\d|20)\d0|[2-9]0)['’]?s\b", _decade),
    (rf"(?<![\d.,])({NUMBER}) ?({'|'.join(_UNITS)})(?![A-Za-z])", _measure),
    (r"(?<![\d/.])(\d{1,2})/(\d{1,2})(?![\d/])", _fraction),
    (r"(?:#|\bNo\. ?)(?=\d)", lambda: "number "),
    (
        r"(?<!\d)(\d+(?:\.\d+){2,})",
        lambda parts: " point ".join(map(_number, parts.split("."))),
    ),
    (r"(?<!\d[.,])\b(1[1-9]\d\d|20\d\d)\b(?![.,]\d)", lambda year: _words(year, "year")),
    (r"(?<![\w.])\.(\d+)", lambda digits: f"point {_digits(digits)}"),
    (r"(?<=[A-Za-z])(\d{3,})", _digits),
    (f"({NUMBER})", _number),
)


def spell(text: str) -> str:
    return apply(_RULES, text)
