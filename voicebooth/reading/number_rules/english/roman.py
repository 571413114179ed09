"""Roman numerals, told from the pronoun I and from words and acronyms by what is around them."""

import re

from voicebooth.reading.number_rules import Rules, roman_value
from voicebooth.reading.number_rules.english.words import OPENER, cardinal, letters, ordinal, year

_UNDER_TEN = "(?:IX|IV|V?I{0,3})"
_SMALL = rf"(?=[IVX])X{{0,3}}{_UNDER_TEN}(?<=[IVX])"
_NUMERAL = rf"(?=[IVXLC])C?(?:XC|XL|L?X{{0,3}}){_UNDER_TEN}(?<=[IVXLC])"
_NUMBERED = (
    "part|chapter|act|scene|volume|vol\\.?|book|phase|stage|type|title|article|section|class|grade"
    "|level|tier|episode|world war|super bowl|canto|psalm|schedule|division|mark|round|table|figure"
)
_RULERS = (
    "Henry|Edward|George|Charles|James|William|Richard|John|Elizabeth|Mary|Louis|Philip|Philippe"
    "|Felipe|Carlos|Alfonso|Ferdinand|Frederick|Wilhelm|Otto|Francis|Joseph|Leopold|Napoleon|Peter"
    "|Ivan|Nicholas|Alexander|Catherine|Paul|Pius|Leo|Benedict|Gregory|Clement|Innocent|Urban"
    "|Ramesses|Ramses|Thutmose|Ptolemy|Cleopatra|Darius|Constantine|Mehmed|Gustav|Christian|Robert"
    "|David|Harald|Isabella|Margrethe|Emmanuel|Abdullah|Thomas|Martin|Michael"
)
_RANKS = "King|Queen|Pope|Emperor|Empress|Tsar|Czar|Kaiser|Sultan|Pharaoh|Prince"
_WORD_END = r"(?![\w&+]|['’](?!s\b)|\.\w)"
# What follows the numeral I and not the pronoun.
_NOT_A_VERB = (
    r"[,.:;!?)]|$|['’]s| (?:of|is|has|and|in|to|or|diabetes|trials?|cancer|error|reigned)\b"
)
_FIRST_PERSON = (
    r" (?:am|have|think|love|like|want|need|know|can|will|would|ever|never|[A-Z][a-z]+)\b"
)


def _numbered(name: str, numeral: str, last: str | None, after: str) -> str | None:
    if numeral in ("L", "C", "CI", "CV", "CLI") or (name == "Mark" and numeral == "I"):
        return None
    if numeral == "I" and not last and name.lower() != "world war":
        if name.islower() and not re.match(r" (?:diabetes|trial|cancer|error|stud)", after):
            return None
        if name != name.upper() and re.match(_FIRST_PERSON, after):
            return None
        if name.isupper() and not re.match(_NOT_A_VERB, after):
            return None
    if numeral == "X" and name.islower():
        return None
    name = "Volume" if name.lower() in ("vol", "vol.") else name
    said = f"{name} {cardinal(roman_value(numeral))}"
    return f"{said} to {cardinal(roman_value(last))}" if last else said


def _ruler(cue: str | None, name: str, numeral: str, after: str) -> str | None:
    if len(numeral) == 1 and re.match(rf"\. (?!{OPENER})[A-Z]", after) and not cue:
        return None
    if numeral == "I" and (
        re.match(_FIRST_PERSON, after) or not (cue is not None or re.match(_NOT_A_VERB, after))
    ):
        return None
    return f"{cue or ''}{name} the {ordinal(roman_value(numeral)).title()}"


def _alone(name: str | None, numeral: str) -> str | None:
    if len(numeral) == 1:
        return None
    if numeral in ("XX", "XXX") or (numeral == "IV" and not name):
        return (name or "") + letters(numeral)
    return (name or "") + cardinal(roman_value(numeral))


def may_be_in(text: str) -> bool:
    """The pronoun after a word in lower case is by far the commonest I."""
    return bool(
        re.search(
            r"[IVX]\b(?<![a-z,.] I)|[IVX]th|ii|i[vx]\b|[(x][vx]?i\b|vi\)|xx?v|XL|XC|M[MCD]", text
        )
        or re.search(r"(?:[A-Z]\w{1,20}|type|phase|stage|war|class|grade|[Vv]ol\.) I\b", text)
    )


_AFTER = r"(?=(.{0,20}))"
RULES: Rules = (
    (r"\bWW ?(II|I)\b", lambda numeral: f"World War {cardinal(len(numeral))}"),
    (rf"\b((?i:{_NUMBERED})) ({_NUMERAL})(?:[-–]({_NUMERAL}))?{_WORD_END}{_AFTER}", _numbered),
    (
        rf"\b((?:{_RANKS}) )((?:[A-Z]\w{{1,20}} )?[A-Z]\w{{1,20}}) ({_SMALL}){_WORD_END}{_AFTER}",
        _ruler,
    ),
    (rf"(^|\b(?:[Uu]nder|of|by) )?\b({_RULERS}) ({_SMALL}){_WORD_END}{_AFTER}", _ruler),
    (rf"\b()((?:{_RULERS})(?: [A-Z][\w.]{{0,20}}){{1,2}}) (III?|IV){_WORD_END}()", _ruler),
    (
        rf"\b(?=[IVX]{{2}})({_SMALL})(?:th\b|(?= (?i:century|dynasty|olympi)))",
        lambda numeral: ordinal(roman_value(numeral)),
    ),
    (r"\b((?:Saturn|Rocky|Auto|Fantasy|Civilization) )V\b", lambda name: f"{name}five"),
    (rf"(?:\b((?!{OPENER})(?<=\w )[A-Z]\w{{1,20}} |Rocky ))?\b({_SMALL}){_WORD_END}", _alone),
    (
        rf"\b(?=[MDCLXVI]{{4}})(MM?(?:CM|CD|D?C{{0,3}})(?:XC|XL|L?X{{0,3}}){_UNDER_TEN})\b",
        lambda numeral: year(str(roman_value(numeral))),
    ),
    (
        rf"(?:(?<!\w)(?=\w{{2,7}}\))|(?<=[Ss]cene )|(?<=[Pp]art )|(?<=[Pp]age ))"
        rf"((?ai:{_SMALL}))\b(?<=[ivx]{{2}})(?<!xx)",
        lambda numeral: cardinal(roman_value(numeral)),
    ),
    (r"(?<![^\s)])\(i\)", lambda: "(one)"),
)
