"""Dates, decades and eras."""

from voicebooth.reading.number_rules import Rules, any_of
from voicebooth.reading.number_rules.english.tables import MONTHS, UNITS, WEEKDAYS
from voicebooth.reading.number_rules.english.words import (
    COUNTED,
    DASH,
    END,
    INNER_STOP,
    START,
    cardinal,
    label,
    letters,
    ordinal,
    plural,
    year,
)

_NAMES = {*MONTHS, *(month[:3] for month in MONTHS), "Sept"}
_MONTH = rf"((?ai:{any_of(_NAMES)}))\b(?:(?<!\w{{5}})(?<!May|may|MAY)(?<!Ju..){INNER_STOP})?"
_DAY = r"(3[01]|[12]\d|0?[1-9])(?i:st|nd|rd|th)?"
_YEAR = r"(?:1\d|20)\d\d"
_AND_YEAR = rf"(?:(,? )({_YEAR}){END})?"
_NO_MEASURE = rf"{END}(?!:\d| ?{any_of(UNITS)}(?!\w)| [mb]illion| percent)"
_ERA = r"(B\.?C\.?E|B\.?C|A\.?D|C\.?E)\b"
_DURATION_CUE = r"(?i:in|for|after|every|wait|of|took|takes|within|than|about|under|a)"


def _month(name: str) -> str:
    return next(month for month in MONTHS if month.startswith(name[:3].title()))


def _is_verb(month: str, *signs_of_a_date: str | None) -> bool:
    """As in "all 5 may go"."""
    return month in ("may", "march", "mar") and not any(signs_of_a_date)


def _days(first: str, last: str | None, article: str = "") -> str:
    return ordinal(first) + (f" to {article}{ordinal(last)}" if last else "")


def _day_first(
    article: str | None,
    written: str,
    day: str,
    last: str | None,
    month: str,
    gap: str | None,
    in_year: str | None,
) -> str | None:
    if _is_verb(month, in_year, written.lstrip("0123456789")):
        return None
    said = f"{article or 'the '}{_days(day, last, 'the ')} of {_month(month)}"
    return f"{said}{gap}{year(in_year)}" if in_year else said


def _month_first(
    month: str, day: str, last: str | None, gap: str | None, in_year: str | None
) -> str | None:
    if _is_verb(month, in_year):
        return None
    said = f"{_month(month)} {_days(day, last)}"
    return f"{said}{gap}{year(in_year)}" if in_year else said


def _date(day: str, month: str, in_year: str) -> str:
    name = MONTHS[int(month) - 1] if month.isdigit() else _month(month)
    return f"the {ordinal(day)} of {name} {year(in_year)}"


def _in_digits(first: str, mark: str, second: str, in_year: str) -> str | None:
    """03/04/2027 may be March or April, so its numbers are said in the order written."""
    low, high = sorted((int(first), int(second)))
    if not (0 < low <= 12 and high <= 31) or (len(in_year) == 2 and mark != "/"):
        return None
    if int(first) > 12:
        return _date(first, second, in_year)
    if int(second) > 12:
        return f"{MONTHS[int(first) - 1]} {ordinal(second)} {year(in_year)}"
    return f"{cardinal(first)}, {cardinal(second)}, {year(in_year)}"


def _without_year(cue: str, first: str, second: str) -> str | None:
    if (first, second) == ("24", "7") or second == "16":
        return None
    if 0 < int(first) <= 12 < int(second) <= 31:
        return f"{cue}{MONTHS[int(first) - 1]} {ordinal(second)}"
    return f"{cue}{cardinal(first)} slash {cardinal(second)}"


def _decade(start: str, to: str | None = None) -> str:
    return plural(year(start) if start != "00" else "two thousand") + (" to " if to else "")


IN_DIGITS: Rules = (
    (
        rf"\b({any_of(WEEKDAYS)})\b\.?"
        rf"(?=,? (?:(?:\d\d?\w{{0,2}} )?{any_of(_NAMES)}\b|(?:at )?\d\d?(?:[:/-]\d| ?[ap]m|th)))",
        WEEKDAYS.get,
    ),
    (
        rf"{START}([12]\d{{3}})([-/.])(1[0-2]|0?[1-9])\2{_DAY}(?:(T)(?=\d\d:)|{END}(?!-\d))",
        lambda in_year, _, month, day, time: _date(day, month, in_year) + (" at " if time else ""),
    ),
    (rf"{START}(?<!/)(\d\d?)([-/.])(\d\d?)\2([12]\d{{3}}|\d\d){END}(?!/)", _in_digits),
    (rf"{START}{_DAY}[-/]{_MONTH}[-/]({_YEAR}|\d\d){END}", _date),
    (
        rf"\b{_MONTH}-{_DAY}(?:-({_YEAR}))?{END}",
        lambda month, day, in_year: _month_first(month, day, None, " ", in_year),
    ),
)
RULES: Rules = (
    (
        rf"(?:\b([Tt]he ))?{START}(?<![$£€#:])({_DAY})(?: ?{DASH} ?{_DAY})? (?:of )?{_MONTH}"
        rf"(?! \d\d?(?:st|nd|rd|th)?\b(?!:)){_AND_YEAR}",
        _day_first,
    ),
    (
        rf"\b(?!(?<=\b[Ii]n )\w{{3,9}} \d\d?{COUNTED})"
        rf"{_MONTH} {_DAY}(?:{DASH}{_DAY})?{_NO_MEASURE}{_AND_YEAR}",
        _month_first,
    ),
    (
        rf"\b{_MONTH}(?<!may) ({_YEAR}){END}",
        lambda month, in_year: f"{_month(month)} {year(in_year)}",
    ),
    (
        rf"{START}(?<!/)(0[1-9]|1[0-2])/((?:19|20)\d\d){END}(?!/)",
        lambda month, in_year: f"{MONTHS[int(month) - 1]} {year(in_year)}",
    ),
    (
        rf"\b((?i:on|due|until|dated|expires) )(\d\d?)/(\d\d?){END}(?!/| of| inch)(?<!9/11)",
        _without_year,
    ),
    (
        rf"{START}(?<![$£€])({_YEAR})(?:{DASH}| – |/)({_YEAR}|\d\d){_NO_MEASURE}(?!-\d)",
        lambda first, last: f"{year(first)} to {year(last)}" if last != "00" else None,
    ),
    (rf"{START}({_YEAR}){DASH}(?=present|now|today)", lambda first: f"{year(first)} to "),
    (rf"\b({_DURATION_CUE} [1-9]0)s\b(?! and|{DASH})", lambda amount: f"{amount} s"),
    (
        rf"(?:(?<!\w)['’‘])?{START}((?:1\d|20)\d0|\d0)(?:['’]?s|(?<=\d{{4}}) s)\b"
        rf"({DASH}(?=['’]?\d))?",
        _decade,
    ),
    (r"(?<!\w)['’‘](\d\d)(?![\w'’]|[.,]\d)", lambda short: year(short) if int(short) else None),
    (
        rf"{START}(\d{{1,4}}) ?{_ERA}(?:(?<=\.\w){INNER_STOP})?",
        lambda in_year, era: f"{label(in_year)} {letters(era)}",
    ),
    (rf"\bA\.?D\.? (\d{{1,4}}){END}", lambda in_year: f"A-D {label(in_year)}"),
)
