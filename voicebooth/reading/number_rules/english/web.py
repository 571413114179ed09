"""E-mail and web addresses, paths and file names, read mark by mark."""

import re

from voicebooth.reading.number_rules import Rules
from voicebooth.reading.number_rules.english.tables import ADDRESS_MARKS
from voicebooth.reading.number_rules.english.words import digits, label, letters

_DOMAINS = "com|org|net|edu|gov|mil|int|io|ai|co|uk|de|fr|ca|au|cn|jp|ru|eu|tv|dev|app|info|biz|ly"
_EXTENSIONS = (
    "txt|md|pdf|docx?|xlsx?|pptx?|csv|tsv|json|ya?ml|toml|xml|html?|css|jsx?|tsx?|py|rb|rs|cpp"
    "|java|php|sh|exe|dll|zip|tar|gz|png|jpe?g|gif|svg|mp[34]|wav|flac|log|ini|cfg|conf|sql|env"
)
_ENDING = f"(?:{_DOMAINS}|{_EXTENSIONS}|COM|ORG|NET|TXT|PDF|EXE|JPG)"
_NOT_WORDS = {"edu", "uk", "io", "ai", "eu", "au", "ca", "de", "usr", "etc", "api", "ini"}
_START = r"(?<![\w.@%+/\\-])"
# An address does not end with the punctuation of its sentence.
_REST = r"[\w./\\:@?=&#%+~*-]*[\w/\\]"


def _part(part: str) -> str:
    if part.isdecimal():
        return label(part) if len(part) != 3 else digits(part)
    has_no_vowel = part.isascii() and len(part) <= 5 and not re.search("(?i)[aeiouy]", part)
    if part in ADDRESS_MARKS or not part.isalpha():
        return ADDRESS_MARKS.get(part, part)
    return letters(part) if has_no_vowel or part in _NOT_WORDS else part


def _address(address: str) -> str:
    said = " ".join(map(_part, re.findall(r"\d+|[^\W\d_]+|.", address)))
    return re.sub(r"\b[aA] ", "A-", said)


RULES: Rules = (
    (rf"{_START}((?:(?i:[a-z]{{2,8}})://|(?i:www)\.){_REST})", _address),
    (
        rf"{_START}(\w[\w.%+-]{{0,63}}@[^\W_][\w-]{{0,62}}(?:\.[\w-]{{1,63}}){{0,8}}\.[A-Za-z]{{2,24}})\b",
        _address,
    ),
    (rf"{_START}((?:[A-Z]:[\\/]|\\\\|~/|\.\.?/)(?=[\w.]){_REST})", _address),
    (rf"(?<![^\s(\"“'`])(/[A-Za-z][\w.-]{{0,63}}/{_REST})", _address),
    (
        rf"{_START}((?:[\w*-]{{1,63}}[./]){{0,12}}[\w*-]{{1,63}}\.{_ENDING}\b(?!\.\w)"
        rf"(?::\d{{1,5}})?(?:/{_REST})?)",
        _address,
    ),
    (rf"(?<![^\s(\"“'`])(\.(?:{_ENDING}|gitignore|bashrc))\b", _address),
    (r"\b(localhost:\d{1,5})\b", _address),
)
