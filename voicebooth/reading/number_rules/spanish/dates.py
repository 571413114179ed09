"""Dates and clock times."""

import re

from voicebooth.reading.number_rules import Rules
from voicebooth.reading.number_rules.spanish.tables import MONTHS, WEEKDAYS
from voicebooth.reading.number_rules.spanish.words import Form, cardinal

_DAY = r"(3[01]|[12]\d|0?[1-9])"
_MONTH = r"(1[0-2]|0?[1-9])"
_NAME = "(?i:" + "|".join([*MONTHS, "setiembre"]) + ")"
_SHORT = "(?i:sept|" + "|".join(month[:3] for month in MONTHS) + ")"
_START, _END = r"(?<![\w/.,:])", r"(?![\d/%]|[.,:]\d)"
_HOUR, _SIXTIETHS = r"(2[0-4]|[01]?\d)", r"([0-5]\d)"
# The stop of "p. m." is left where it also ends the sentence.
_STOP = r"(?:\.(?= ?[^\s\dA-ZÁÉÍÓÚ¿¡\"»”]))?"
_HALF_DAY = rf" ?([aApP])\.? ?[mM]\b{_STOP}"
_HOURS = rf" ?(?:h|hs|hrs?)\b{_STOP}"
_BOOKS = (
    "Génesis|Éxodo|Levítico|Deuteronomio|Salmos?|Proverbios|Eclesiastés|Isaías|Jeremías|Mateo|"
    "Marcos|Lucas|Juan|Hechos|Romanos|Corintios|Gálatas|Efesios|Filipenses|Hebreos|Apocalipsis"
)


def _month(written: str) -> str:
    if written.isdigit():
        return MONTHS[int(written) - 1]
    if written.lower() in MONTHS:
        return written
    return next((name for name in MONTHS if name[:3] == written[:3].lower()), written)


def _date(day: str, month: str, year: str | None = None) -> str:
    said = "primero" if int(day) == 1 else cardinal(int(day))
    said += f" de {_month(month)}"
    return f"{said} {'del' if len(year) == 2 else 'de'} {cardinal(int(year))}" if year else said


def _day_and_month(before: str, day: str, month: str) -> str | None:
    is_fraction = int(day) < int(month) and len(day) == 1 and month[0] != "0"
    return None if is_fraction else before + _date(day, month)


def _clock(hour: str, minute: str | None, half_day: str | None = None) -> str:
    said = cardinal(int(hour), Form.FEMININE)
    if minutes := int(minute or 0):
        # "Veinte y cinco" would be heard as twenty-five.
        said += f" {'cero' if hour == '20' and minutes < 10 else 'y'} {cardinal(minutes)}"
    return f"{said} {_part_of_day(int(hour), half_day)}" if half_day else said


def _part_of_day(hour: int, half_day: str) -> str:
    if half_day in "aA" and hour <= 12:
        return "de la noche" if hour in (0, 12) else "de la mañana"
    if hour == 12:
        return "del mediodía"
    return "de la tarde" if hour % 12 < 8 else "de la noche"


def _clock_in_hours(hour: str, minute: str) -> str:
    return _clock(hour, minute) + " horas" * (minute == "00" and int(hour) != 1)


def _duration(hours: str, minutes: str, seconds: str) -> str:
    parts = ((hours, "h"), (minutes, "min"), (seconds, "s"))
    if seconds == "00" and int(hours) <= 24:
        return _clock(hours, minutes)
    return "{}, {} y {}".format(*(f"{re.sub(r'^0(?=[0-9])', '', n)} {unit}" for n, unit in parts))


_WEEKDAY = "(?i:" + "|".join(WEEKDAYS) + ")"
DATE_RULES: Rules = (
    (rf"\b({_WEEKDAY})\.(?=,? \d\d?(?: de | {_SHORT}|/))", lambda day: WEEKDAYS.get(day.lower())),
    (
        rf"{_START}(\d{{4}})([/.-]){_MONTH}\2{_DAY}(?:(T)(?=\d)|{_END})",
        lambda year, _, month, day, timed: _date(day, month, year) + ", " * bool(timed),
    ),
    (
        rf"{_START}{_DAY}([/.-]){_MONTH}\2([12]\d{{3}}){_END}",
        lambda day, _, month, year: _date(day, month, year),
    ),
    (rf"{_START}{_DAY}/{_MONTH}/(\d\d){_END}", _date),
    (
        rf"{_START}{_MONTH}([/-]){_DAY}\2([12]\d{{3}}){_END}",
        lambda month, _, day, year: _date(day, month, year),
    ),
    (rf"{_START}{_DAY}[/-]({_NAME}|{_SHORT})\b(?:\.?[/-](\d{{4}}|\d\d){_END})?", _date),
    (rf"{_START}{_DAY}(?: de)? ({_NAME}|{_SHORT})\.?(?: de|,)? ([12]\d{{3}})\b", _date),
    (rf"{_START}(1)(?:\.?[º°]|ro|ero)? de ({_NAME})\b", _date),
    (rf"{_START}{_DAY}(?: de)? ({_NAME})\b", _date),
    (rf"{_START}{_DAY}(?: de|(?! mar\.)) ({_SHORT})(?=\.){_STOP}", _date),
    (rf"\b(?![Mm]ar\.)({_SHORT})\. (?=\d)", lambda month: _month(month) + " "),
    (
        rf"\b((?i:el|del|al|día|lunes|martes|miércoles|jueves|viernes|sábado|domingo) )"
        rf"{_DAY}/{_MONTH}{_END}",
        _day_and_month,
    ),
    (rf"{_START}(0[1-9])/(20\d\d){_END}", lambda month, year: f"{_month(month)} de {year}"),
)


TIME_RULES: Rules = (
    (rf"\b((?:{_BOOKS}) \d+):(?=\d)", lambda chapter: f"{chapter}, "),
    (
        r"\b((?i:escala|proporción|relación|ratio|formato)(?: de)? \d+):(?=\d)",
        lambda first: f"{first} a ",
    ),
    (
        r"\b((?i:UTC|GMT)) ?([+−-])0?(\d\d?)(?::(\d\d))?",
        lambda zone, sign, hours, minutes: (
            f"{zone} {'más' if sign == '+' else 'menos'} {_clock(hours, minutes)}"
        ),
    ),
    (r"\b([Ll]a)s(?= 0?1:\d\d)", lambda article: article),
    (r"(?<=\d:\d\d) ?[-–] ?(?=\d\d?:\d\d)", lambda: " a "),
    (rf"{_START}(\d\d?):{_SIXTIETHS}:([0-5]\d(?:[.,]\d+)?)(?![\d:])", _duration),
    (rf"{_START}(\d\d?)h{_SIXTIETHS}m{_SIXTIETHS}s\b", _duration),
    (rf"{_START}{_HOUR}(?:[:.]{_SIXTIETHS})?{_HALF_DAY}", _clock),
    (rf"{_START}{_HOUR}[:.]{_SIXTIETHS}{_HOURS}", _clock_in_hours),
    (rf"{_START}{_HOUR}(?::|h){_SIXTIETHS}(?![\w:]|[.,]\d)", _clock),
    (
        rf"\b((?i:las?) ){_HOUR}\.{_SIXTIETHS}{_END}",
        lambda article, hour, minute: article + _clock(hour, minute),
    ),
    (rf"{_START}0(\d)(?={_HOURS})", lambda hour: hour),
    (r"(?<![\d:])(\d+):(?=\d(?![\d:])|\d{3})", lambda first: f"{first} a "),
    (r"(?<=\d):(?=\d)", lambda: ", "),
)
