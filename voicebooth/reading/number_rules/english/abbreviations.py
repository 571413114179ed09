"""Abbreviations and initials, which lose their stop unless it ends the sentence too."""

import re

from voicebooth.reading.number_rules import Rules, any_of
from voicebooth.reading.number_rules.english.tables import (
    BEFORE_A_NAME,
    BEFORE_A_NUMBER,
    LEADING,
    MONTHS,
    SLASHED,
    TRAILING,
    WEEKDAYS,
)
from voicebooth.reading.number_rules.english.words import INNER_STOP, OPENER, letters

_WORD_START = r"(?<![\w.'’])"
_NAME = rf"(?!{OPENER})[A-ZÀ-Þ]"
# Without a stop, the others are words or names of their own.
_ALWAYS_SHORT = {"Mr", "Mrs", "Ms", "Dr", "Prof", "Sgt", "Lt", "Capt", "Mt"}
_ALWAYS_SHORT |= {"etc", "Inc", "Ltd", "Jr", "Blvd", "Rd", "Hwy", "Pkwy", "Dept", "govt"}
_ALWAYS_SHORT |= {"e.g", "i.e", "vs", "a.k.a", "approx", "Ph.D", "vol", "pp", "Vol", "Apt"}
# In lower case these are words, or letters, that may end a sentence before a number.
_ALSO_WORDS = {"no", "art", "fig", "figs", "chap", "sect", "apt", "rev", "ref", "min", "max", "sec"}
_BEFORE_A_LABEL = "(?i:see|at|in|of|the|order|item|invoice|serial|account|phone|room|model|case) "
_LETTERED = (
    "Plan|Part|Vitamin|Type|Grade|Class|Group|Section|Appendix|Exhibit|Figure|Table|Option|Model"
    "|Series|Gate|Block|Room|Row|Platform|Terminal|Generation|Gen|Hepatitis|Team|Malcolm|Annex"
)
_SHORT_MONTHS = {month[:3]: month for month in MONTHS if len(month) > 4} | {"Sept": "September"}
_DAY = any_of([*WEEKDAYS, *WEEKDAYS.values()])
_FIRST_WORDS = {
    form
    for short in (
        *BEFORE_A_NAME,
        *LEADING,
        *TRAILING,
        *_SHORT_MONTHS,
        *WEEKDAYS,
        "St",
        "Ph",
        "al",
        "v",
    )
    for form in (short, short.lower(), short.title(), short.upper())
} | set(WEEKDAYS.values())


def _cased(written: str, said: str) -> str:
    return said[0].upper() + said[1:] if written[0].isupper() else said


def _title(short: str, stop: str) -> str | None:
    return f"{BEFORE_A_NAME[short]} " if "." in stop or short in _ALWAYS_SHORT else None


def _numbered(before: str | None, short: str, stop: str, start: str) -> str | None:
    if not stop and short not in _ALWAYS_SHORT:
        return None
    if len(short) == 1 and (short.isupper() or (short != "p" and len(start) < 3)):
        return None
    is_plain_word = short in _ALSO_WORDS and before and not re.fullmatch(_BEFORE_A_LABEL, before)
    if is_plain_word:
        return None
    return f"{before or ''}{_cased(short, BEFORE_A_NUMBER[short.lower()])} "


def _leading(short: str, stop: str) -> str | None:
    if short.isupper() and short.isalpha() and short != "VS":
        return None
    said = LEADING[short.lower()]
    return _cased(short, said) if stop or short.lower() in _ALWAYS_SHORT else None


def _trailing(short: str, inner_stop: str | None, last_stop: str | None) -> str | None:
    if short in ("Co", "ed") and not inner_stop:
        return "Company" if short == "Co" and last_stop else None
    return TRAILING[short] if inner_stop or last_stop or short in _ALWAYS_SHORT else None


def _initials(before: str | None, initials: str) -> str | None:
    """One letter is an initial after a first name, or where a name may start."""
    if initials.count(".") == 1:
        starts_a_name = not before or before.istitle() or before in ("by ", "and ", "with ")
        if not starts_a_name or re.fullmatch(f"(?:{_LETTERED}) ", before or ""):
            return None
        if initials[0] == "I" and not (before or "").istitle():
            return None
    return (before or "") + ("A-" if initials == "A. " else f"{letters(initials)} ")


def may_be_in(text: str) -> bool:
    words = re.findall(r"[A-Za-z]+", text)
    return not _FIRST_WORDS.isdisjoint(words) or bool(re.search(r"/|\.(?<=\b[A-Za-z]\.)", text))


BEFORE_NUMBERS: Rules = (
    (
        rf"(?:\b([A-Za-z]{{1,20}} ))?{_WORD_START}(?!(?<=\d )(?!ext|Ext|Apt|pp?\. ?\d))"
        rf"((?ai:{any_of(BEFORE_A_NUMBER)}))(\.?) ?"
        r"(?=[$£€#(+]?(\d{1,4}))",
        _numbered,
    ),
)
RULES: Rules = (
    (
        rf"{_WORD_START}(?:(?<=\d(?:st|nd|rd|th) )|((?:Wall|Main|High|Elm|Oak|Downing|Baker) ))"
        rf"St\b(?:{INNER_STOP})?",
        lambda name: f"{name or ''}Street",
    ),
    (rf"{_WORD_START}St(?:\. ?| )(?={_NAME})", lambda: "Saint "),
    (
        rf"\b({_NAME}[\w'’]{{1,30}} )(St|Dr|Ave)\b(?!\.? ?{_NAME}| Maria)(?:{INNER_STOP})?",
        lambda name, kind: name + {"St": "Street", "Dr": "Drive", "Ave": "Avenue"}[kind],
    ),
    (rf"{_WORD_START}({any_of(BEFORE_A_NAME)})(\. ?| )(?={_NAME}|[A-Z]\b|and Mrs|& Mrs)", _title),
    (
        rf"{_WORD_START}(Mr|Mrs|Ms|Dr|Prof|mr|mrs|dr)(?:\.(?= \w)|{INNER_STOP}|(?=\.))",
        lambda short: BEFORE_A_NAME[short.title()],
    ),
    (rf"{_WORD_START}((?ai:{any_of(LEADING)}))\b(?!\.\w)((?:\.(?!\s*$))?)", _leading),
    (r"(?<=[\w.] )v\.?(?= [A-Z]\w)", lambda: "versus"),
    (r"(?<![\w.])etc\.(?= [A-Z][a-z])", lambda: "et cetera."),
    (rf"{_WORD_START}({any_of(TRAILING)})\b(?:({INNER_STOP})|(?=(\.))|)", _trailing),
    (rf"\bet al{INNER_STOP}", lambda: "et al"),
    (
        rf"{_WORD_START}({any_of(_SHORT_MONTHS)}|{any_of(WEEKDAYS)})\.(?= [a-z]|,)",
        lambda short: _SHORT_MONTHS.get(short) or WEEKDAYS[short],
    ),
    (
        rf"\b({_DAY})\.?[-–]({_DAY})\b",
        lambda first, last: f"{WEEKDAYS.get(first, first)} to {WEEKDAYS.get(last, last)}",
    ),
    (
        rf"{_WORD_START}((?:[A-Z]\.){{1,7}}[A-Z]|[ap]\.m|p\.s)\b(?!\.\w)(?:{INNER_STOP})?",
        letters,
    ),
    (r"(?<=\bP S)\.(?= )", lambda: ","),
    (
        rf"(?:\b([^\W\d]{{1,30}} ))?(?<![\w.'’°&/-])(?<!\d )((?:[A-Z]\. ){{1,4}})(?={_NAME}[\w'’])",
        _initials,
    ),
    (
        rf"(?<![\w/])((?ai:{any_of(SLASHED)}))(?![\w/])(?<!\dkm/h)(?<!\d km/h)",
        lambda short: _cased(short, SLASHED[short.lower()]),
    ),
)
