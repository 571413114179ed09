"""Numbers that name and do not count: streets, telephones, versions, networks and codes."""

import re

from voicebooth.reading.number_rules import Rules, any_of
from voicebooth.reading.number_rules.english.tables import COMPASS, STATES, STREETS
from voicebooth.reading.number_rules.english.words import (
    COUNTED,
    END,
    INNER_STOP,
    START,
    digits,
    label,
    letters,
    number,
)

_BYTE = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_CALL = r"(?i:call|dial|text|phone|telephone|tel|fax|mobile|hotline)(?: (?:us|me))?(?: (?:at|on))?"
_CODE = (
    r"(?i:pin|passcode|password|otp|zip|postcode|code|ext|extension|isbn|ssn|serial|id|cvv"
    r"|(?:account|phone|card|tracking|order|reference|serial|my|your|his|her) (?:number|no)"
    r"|ending in)"
)
_NAMED = r"(?:(?i:room|suite|flight|apartment|highway|error|http|rtx|gtx|box)|Form|Boeing|Route)"
_SOFTWARE = r"(?:[Vv]ersion|Python|iOS|macOS|Android|Ubuntu|Linux|Node|Java|PHP|Ruby|CUDA)"
_PHONES = (
    r"\+\d{1,3}(?:[ .-]?\(\d{1,4}\))?(?:[ .-]?\d{1,4}){2,6}(?<!\.\d)(?<!\.\d\d)",
    r"(?:1[-. ])?(?:\(\d{3}\) ?|\d{3}[-. ])\d{3}[-. ]\d{4}",
    r"\(?0\d{1,4}\)?(?:[ -]\d{3,8}){1,2}",
    r"\d{4}(?: \d{4}){3}",
    r"\d{1,5}(?:-\d{1,7}){2,5}",
)


def _groups(text: str) -> str:
    said = ", ".join(map(digits, re.findall(r"\d+", text)))
    said = re.sub(r"^(one, )?eight zero zero,", r"\1eight hundred,", said)
    return f"plus {said}" if text.startswith("+") else said


def _phone(text: str) -> str | None:
    is_amount = re.fullmatch(r"\+\d+(?:\.\d+)?", text) and len(text) < 11
    is_list = re.fullmatch(r"[1-9]\d?(?:-\d\d?)+", text)
    return None if is_amount or is_list or sum(map(str.isdigit, text)) < 7 else _groups(text)


def _local_phone(first: str, second: str) -> str | None:
    """555-0134 is a telephone, and 500-1000 a range."""
    is_range = second[0] != "0" and first != "555" and not int(first) % 5 and not int(second) % 10
    return None if is_range else _groups(f"{first} {second}")


def _street(
    house: str, letter: str, side: str | None, name: str, kind: str, end: str | None
) -> str:
    parts = (label(house), letter, COMPASS.get(side or ""), name, STREETS[kind])
    return " ".join(filter(None, (*parts, COMPASS.get(end or ""))))


def _version(text: str) -> str:
    return " point ".join(part if part == "x" else number(part) for part in text.split("."))


def _network(address: str, mark: str | None, more: str | None) -> str:
    said = " dot ".join(digits(b) if len(b) == 3 else number(b) for b in address.split("."))
    return f"{said} {'slash' if mark == '/' else 'colon'} {label(more)}" if more else said


def _characters(code: str) -> str:
    said = " ".join(digits(character) or character.upper() for character in code)
    return said.replace("A ", "A-")


ADDRESSES: Rules = (
    (
        rf"{START}(?<![$£€:/-])(\d{{1,5}})([A-D]?) (?:({any_of(COMPASS)})\.? )?"
        rf"((?:[A-Z][a-z]+|\d{{1,3}}(?:st|nd|rd|th))(?: [A-Z][a-z]+){{0,2}}) ({any_of(STREETS)})\b"
        rf"(?:(?<![a-z]{{3}})(?<!Way){INNER_STOP})?(?: ([NS][EW])\b)?",
        _street,
    ),
    (
        rf"(?<=[a-z.])(,? )({any_of(STATES)}),? (\d{{5}}(?:-\d{{4}})?){END}",
        lambda gap, state, code: (
            None if (gap, state) == (" ", "ID") else f"{gap}{STATES[state]} {_groups(code)}"
        ),
    ),
    (
        r"\b([A-Z]{1,2}\d[A-Z\d]?) (\d)([A-Z]{2})\b(?<![KMGT]B)",
        lambda area, sector, unit: f"{_characters(area)}, {digits(sector)} {letters(unit)}",
    ),
)
RULES: Rules = (
    (rf"{START}({_BYTE}(?:\.{_BYTE}){{3}})(?:([:/])(\d{{1,5}}))?{END}", _network),
    (
        rf"\b({_CODE}\b\.?(?: is| was|:)? ?)#?(\d{{3,20}}(?:-\d{{1,10}}){{0,5}}){END}(?!{COUNTED})",
        lambda cue, code: cue + _groups(code),
    ),
    (rf"{START}(?<![$£€-])({'|'.join(_PHONES)}){END}(?!-\d)", _phone),
    (
        rf"\b({_CALL}\.?:? )(\d{{3,15}}(?:[ -]\d{{2,6}}){{0,4}}){END}(?!{COUNTED})",
        lambda cue, code: cue + _groups(code),
    ),
    (rf"{START}(?<![$£€-])(\d{{3}})-(\d{{4}}){END}(?!-\d|{COUNTED}| [a-z]?[gml]\b)", _local_phone),
    (rf"{START}1-(8\d\d)(?=-[A-Z])", lambda code: _groups(f"1 {code} 0").removesuffix(", zero")),
    (
        rf"\b({_NAMED} )(\d{{3,4}})(?![.,-]?\d|s)",
        lambda cue, code: cue + label(code),
    ),
    (r"\b(401|403|501) ?(?=\(?[kbc]\b)", lambda code: label(code) + " "),
    (r"\b0x([\dA-Fa-f]+)\b", lambda code: f"zero X {_characters(code)}"),
    (r"#(?=\d*[A-Fa-f])(?=[A-Fa-f]*\d)([\dA-Fa-f]{6})\b", lambda code: f"hash {_characters(code)}"),
    (r"\b(?=[a-f]{0,39}\d{1,39}[a-f]{1,39}\d)([\da-f]{7,40})\b", _characters),
    (
        r"\b([Vv]ersion )?[vV](\d+(?:\.(?:\d+|x\b))+)",
        lambda said, parts: (said or "version ") + _version(parts),
    ),
    (rf"\b({_SOFTWARE} )(\d+(?:\.\d+)+)", lambda name, parts: name + _version(parts)),
    (
        r"(?<![\d.$£€])(?!\d{1,3}(?:\.\d{3}){2,6}(?!\d))(\d+(?:(?:\.\d+){2,}(?:\.x\b)?|(?:\.\d+)?\.x\b))",
        _version,
    ),
)
