"""Times of day, time zones and lengths of time."""

from voicebooth.reading.number_rules import Rules, any_of
from voicebooth.reading.number_rules.english.tables import MONTHS, WEEKDAYS
from voicebooth.reading.number_rules.english.words import (
    DASH,
    END,
    START,
    cardinal,
    digits,
    letters,
    number,
    two_digits,
)

_ZONES = "UTC|GMT|[ECMP][SD]?T|CES?T|BST|IST|JST|AE[SD]T"
_ZONE = rf"(?:[ .]?({_ZONES}|(?i:[ecmp]\.?[sd]\.?t|utc|gmt))\b)?"
_SAME_SENTENCE = any_of([*MONTHS, *WEEKDAYS, *WEEKDAYS.values(), "Eastern", "Pacific", "Central"])
_HALF = (
    r" ?([apAP])(?:\. ?[mM]\b|[mM]\b)"
    rf"(?:(?<=[. ][mM])\.(?=[,;:?!/–—-]|\) [a-z]| [a-z\d(–-]| (?:{_SAME_SENTENCE}|{_ZONES})\b))?"
)
_HOUR = r"(2[0-4]|[01]?\d)"
_SECONDS = r"([0-5]\d(?:\.\d{1,9})?)"
# Books that are also first names are left out: John 3:16 sounds right as a time.
_SCRIPTURE = (
    "(?:Genesis|Exodus|Leviticus|Deuteronomy|Psalms?|Proverbs|Ecclesiastes|Isaiah|Acts|Romans"
    "|Corinthians|Galatians|Ephesians|Philippians|Hebrews|Revelation|Quran)"
)
_CLOCK = r"\d\d?(?:[:.]\d\d)?"


def _count(amount: str, unit: str) -> str:
    whole, point, decimals = amount.partition(".")
    said = number(f"{int(whole)}{point}{decimals}")
    return f"{said} {unit}{'' if said == 'one' else 's'}"


def _time(
    hour: str, minute: str | None, second: str | None, half: str | None, zone: str | None
) -> str:
    parts = [cardinal(hour)]
    if minute and minute != "00":
        parts.append(two_digits(minute))
    elif not half:
        is_small = 0 < int(hour) <= 12
        parts = [*parts, "o'clock" if is_small else "hundred"] if int(hour) else ["midnight"]
    if second and float(second):
        parts.append(f"and {_count(second, 'second')}")
    parts += [letters(name) for name in (half and f"{half}M", zone) if name]
    return " ".join(parts)


def _duration(hours: str | None, minutes: str | None, seconds: str | None) -> str:
    amounts = ((hours, "hour"), (minutes, "minute"), (seconds, "second"))
    *first, last = [_count(n, unit) for n, unit in amounts if n and float(n)] or ["zero seconds"]
    return f"{' '.join(first)} and {last}" if first else last


def _offset(zone: str, sign: str, hours: str, minutes: str | None) -> str:
    said = f"{zone} {'plus' if sign == '+' else 'minus'} {cardinal(hours)}"
    return f"{said} {two_digits(minutes)}" if minutes and int(minutes) else said


RULES: Rules = (
    (r"\b((?:John|Luke|Mark|Matthew) \d\d?):(\d)\b", "{}, verse {}".format),
    (
        rf"\b({_SCRIPTURE} \d{{1,3}}):(\d{{1,3}})(?![:\d]| ?(?i:[ap]\.?m\b))",
        lambda chapter, verse: f"{chapter}, verse {verse}" if verse[0] != "0" else None,
    ),
    (rf"(UTC|GMT) ?([-+−])(\d\d?)(?::?([0-5]\d))?{END}", _offset),
    (r"(?<=\d\d:\d\d)(\.\d{1,9})?Z\b", lambda decimals: f"{decimals or ''} UTC"),
    (
        rf"{START}({_CLOCK}(?: ?(?i:[ap]\.?m\.?))|\d\d?:\d\d) ?{DASH} ?(?=\d|noon|midnight)",
        lambda start: f"{start} to ",
    ),
    (rf"{START}({_CLOCK}) ?{DASH} ?(?={_CLOCK} ?(?i:[ap]\.?m\b)|\d\d?:\d\d)", "{} to ".format),
    (rf"{START}(?<![$£€]){_HOUR}(?:[:.]?([0-5]\d)(?::{_SECONDS})?)?{_HALF}{_ZONE}", _time),
    (
        rf"(?:(?<=\b[Aa]t )|(?=[\d:.]{{7,18}} (?:{_ZONES})\b)){START}{_HOUR}:([0-5]\d):{_SECONDS}"
        rf"(?![\d:])(){_ZONE}",
        _time,
    ),
    (rf"{START}(?<!\d:)(\d{{1,3}}):([0-5]\d):{_SECONDS}(?!:?\d)", _duration),
    (
        rf"{START}(\d{{1,3}}) ?h(?:rs?)? ?([0-5]?\d)(?: ?m(?:ins?)?(?: ?([0-5]?\d) ?s(?:ec)?)?"
        rf"|(?<=h\d\d))\b",
        _duration,
    ),
    (rf"{START}()(\d{{1,3}})m(?:in)? ?([0-5]?\d)s(?:ec)?\b", _duration),
    (
        rf"\b((?i:ratio|scale|odds)(?: of| is| was| are)? \d{{1,9}}):(?=\d)"
        rf"|{START}(\d{{1,9}}):(?=\d{{1,9}} (?:ratio|scale|dilution|odds|mix))",
        lambda cued, bare: f"{cued or bare} to ",
    ),
    (
        rf"{START}(?<!\d:){_HOUR}:([0-5]\d)(?![:.,]?\d)()()(?: o['’]clock)?{_ZONE}",
        _time,
    ),
    (
        rf"{START}(?<!\d:)(\d\d?):(?!00)([0-5]\d)(?:\.(\d{{1,9}}))?(?![:,]?\d)",
        lambda minutes, seconds, decimals: (
            f"{cardinal(minutes)} {two_digits(seconds)}"
            + (f" point {digits(decimals)}" if decimals else "")
        ),
    ),
    (rf"{START}0(\d)00 h(?:ou)?rs\b", lambda hour: f"oh {cardinal(hour)} hundred hours"),
    (rf"{START}([2-9]\d):00(?![:.,]?\d)", lambda minutes: _count(minutes, "minute")),
)
