"""E-mail addresses, web addresses and paths, with every mark in them named."""

from voicebooth.reading.number_rules import Rules
from voicebooth.reading.number_rules.chinese.tables import IN_ADDRESSES
from voicebooth.reading.number_rules.chinese.words import digits

DOMAINS = "(?:com|cn|net|org|edu|gov|io|ai|co|cc|tv|hk|tw|info|dev|app)"
_PATH = r"[\w./:@?=&#%+~-]*[\w/]"
_MARKS = str.maketrans(IN_ADDRESSES)


def _address(text: str) -> str:
    return digits(text).translate(_MARKS)


RULES: Rules = (
    (r"(?<![\w.+-])([\w.+-]+@[\w-]+(?:\.[\w-]+)+)", _address),
    (rf"((?:(?:https?|ftp)://|www\.)\w(?:{_PATH})?)", _address),
    (rf"(?<![\w.-])((?:[\w-]+\.)+{DOMAINS}\b(?:[/:]{_PATH})?)", _address),
    (r"(?<!\w)([A-Z]:\\[\w\\.-]*\w)", _address),
    (r"(?<![\w/.~])(~?(?:/[A-Za-z.][\w.-]*\w){2,})", _address),
    (r"(?<![\d.])(\d{1,3}(?:\.\d{1,3}){3}(?::\d{2,5}|/\d\d?)?)(?!\.?\d)", _address),
)
