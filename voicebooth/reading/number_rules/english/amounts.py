"""Numbers that no other rule has claimed: ordinals, years, parts of names and plain amounts."""

import re

from voicebooth.reading.number_rules import NUMBER, Rules
from voicebooth.reading.number_rules.english.words import (
    COUNTED,
    END,
    SCALE,
    START,
    digits,
    label,
    number,
    ordinal,
    plural,
    year,
)

_COUNT_CUE = r"(?:nearly|almost|only|exactly|total of|number|scored|plus|minus|times|[+=])"
_YEAR_CUE = r"(?i:in|since|until|by|the|year|before|after|during|circa|early|late|its|his|her)"


def _ungrouped(text: str) -> str:
    return f"{int(re.sub(r'[^0-9]', '', text)):,}"


def _year_or_count(cue: str | None, amount: str, counted: str | None) -> str | None:
    if cue:
        return cue + year(amount)
    return year(amount) if int(amount) >= 1100 and not counted else None


# Other ways to group thousands and to mark decimals become the usual one.
GROUPING: Rules = (
    (
        rf"{START}(?<!\d )([1-9]\d?(?: \d{{3}}){{2,6}}"
        rf"|[1-9]\d\d?(?: \d{{3}}){{0,5}} 000|[1-9] [05]00){END}",
        _ungrouped,
    ),
    (
        rf"{START}([1-9]\d?(?:,\d\d){{1,4}},\d{{3}}|[1-9]\d{{0,2}}(?:['’_]\d{{3}}){{1,6}})(?!,?\d)",
        _ungrouped,
    ),
    (
        rf"{START}([1-9]\d{{0,2}}(?:\.\d{{3}}){{1,6}}),(\d\d){END}",
        lambda whole, decimals: f"{_ungrouped(whole)}.{decimals}",
    ),
    (rf"{START}([1-9]\d{{0,2}}(?:\.\d{{3}}){{2,6}}){END}", _ungrouped),
    (
        rf"(?:(?<=€)|{START}(?=\d{{1,9}},\d\d? ?[€%]))(\d{{1,9}}),(\d\d?){END}",
        "{}.{}".format,
    ),
    (r"#(\d{5,})\b", lambda code: f"number {digits(code)}"),
    (r"\b([01])s (and|or) ([01])s\b", "{}'s {} {}'s".format),
    (r"(?:(?<![\w&])#|№ ?)(?=\d)", lambda: "number "),
)
RULES: Rules = (
    (
        rf"{START}(\d{{1,3}}(?:,\d{{3}}){{1,3}}|\d{{1,12}})(?i:st|nd|rd|th)(s?)\b",
        lambda whole, many: ordinal(whole.replace(",", "")) + many,
    ),
    (r"(?<![\w.])\.(\d+)", lambda decimals: f"point {digits(decimals)}"),
    (rf"{START}(\d{{3,4}})(?=[pi]\b)", label),
    (rf"({_COUNT_CUE} )(\d{{4}}){END}", lambda cue, amount: cue + number(amount)),
    (
        rf"(?:\b({_YEAR_CUE} ))?{START}(1\d{{3}}|20\d\d){END}"
        rf"(?=((?: new| more| other)?{COUNTED}"
        rf"| (?:{SCALE}|times|minus|divided|out of)\b| ?[+=^÷×])?)",
        _year_or_count,
    ),
    # Piper takes a lone A for the article, unless a hyphen follows it.
    (r"(?<![A-Za-z])A(?=\d)", lambda: "A-"),
    (r"(?<=\d)A (?=\w)", lambda: "A-"),
    (r"(?<=[A-Za-z])\.(?=\d)|(?<=\d)['’](?=\d)", lambda: " "),
    (r"(?<![\d.,])(\d{1,4})['’]?s\b", lambda name: plural(label(name))),
    (r"(?:(?<=[A-Za-z])|(?<=[A-Z]-))(\d{3,})(?![.,]?\d)", label),
    (rf"({NUMBER})([.,](?=\d))?", lambda amount, mark: number(amount) + _LINKS[mark]),
)
_LINKS: dict[str | None, str] = {None: "", ",": ", ", ".": " point "}
