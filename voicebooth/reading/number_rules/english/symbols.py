"""Characters that are neither letters nor punctuation: each is said, or leaves a space."""

import re
import unicodedata

from voicebooth.reading.number_rules import Rules, any_of
from voicebooth.reading.number_rules.english.tables import CURRENCIES, SYMBOLS
from voicebooth.reading.number_rules.english.units import inflected
from voicebooth.reading.number_rules.english.words import letters

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SAME_AS = str.maketrans("µ\u2126⁄‑‒\u00a0\u2009\u202f", "μΩ/-–   ")
_NOT_SENTENCE_MARKS = "%‰‱&@#*/\\_§¶†‡•·′″{}\ufe0f\u20e3"
_SIGN = any_of(SYMBOLS)


def unified(text: str) -> str:
    """The text with one form of each character that has several."""
    if text.isascii():
        return text
    text = re.sub(r"(?<=\d)(?<!\d{4})[\u00a0\u2009\u202f](?=\d{3}(?!\d))", ",", text)
    return text.translate(_SAME_AS).replace("℃", "°C").replace("℉", "°F")


def _plain(character: str) -> str | None:
    """Numerals of every kind become ASCII digits, and wide symbols narrow ones."""
    category, plain = unicodedata.category(character), unicodedata.normalize("NFKC", character)
    if category[0] != "N":
        is_sign = category in ("Sm", "Sc") or plain in "%&@#*/\\_" or "㍱" <= character <= "㏟"
        return plain.replace("∕", "/") if is_sign and plain != character else None
    if category == "Nl" and plain.isascii():
        return plain.upper()
    if "⁄" in plain:
        return plain.replace("⁄", "/")
    return f"{unicodedata.numeric(character, 0):.12g}"


def _greek(letter: str) -> str:
    return unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")


def _other(character: str) -> str | None:
    category = unicodedata.category(character)
    if character in CURRENCIES:
        return f" {inflected(CURRENCIES[character].partition(',')[0], False)} "
    if category == "Sc" or (category == "Sm" and "∀" <= character <= "⋿"):
        return f" {unicodedata.name(character).lower().removesuffix(' sign')} "
    return " " if category[0] == "S" or character in _NOT_SENTENCE_MARKS else None


def _run(space: str, marks: str) -> str | None:
    parts = re.findall(f"{_SIGN}|.", marks)
    said = [f" {SYMBOLS[part]} " if part in SYMBOLS else _other(part) or part for part in parts]
    if said == parts:
        return None
    text = re.sub(" +", " ", "".join(said))
    return re.sub(r"(?<=[(\[“‘]) +| +(?=[,.;:!?)\]”’])", "", space + text.strip(" "))


def _joined(first: str, second: str, space: str) -> str:
    return f"{letters(first)} and {letters(second)}{'-' if space and second == 'A' else space}"


PLAIN_FORMS: Rules = (
    (rf"([{_RAISED}]{{1,3}}/[₀-₉\d]{{1,3}})", lambda parts: unicodedata.normalize("NFKC", parts)),
    (rf"(⁻?[{_RAISED}]+|ⁿ)", lambda exponent: "^" + unicodedata.normalize("NFKC", exponent)),
    (r"([^\x00-\x7f])", _plain),
)
RULES: Rules = (
    (r"(?<![^\W\d_])([α-ωΑ-ΡΣ-Ω])(?![\u0370-\u03ff\u1f00-\u1fff])", _greek),
    (r"\b([A-G])#(?!\w)", lambda note: f"{note}{'-' if note == 'A' else ' '}sharp"),
    (r"\b([A-Z]{1,2})&([A-Z]{1,2})\b((?: (?=\w))?)", _joined),
    (r"\bA\+", lambda: "A-plus"),
    (r"(?<![\w#])#(?=[^\W\d])(?!include|define)", lambda: "hashtag "),
    (r"(?<=[A-Z])/(?=[A-Z]+\b)", lambda: " "),
    (r"(?<=\w) \* (?=\w)|(?<=\b[a-z])\*(?=[a-z]\b)", lambda: " times "),
    (r"(?<=\w) [|•·]{1,2} (?=\w)", lambda: ", "),
    # Rules, headings, quoted lines and brackets around words are layout.
    (r"(?<![=+#<>/\\])(?:[=+#<>/\\]{4,}|#{2,3}|<<<?|>>>?)|(?m:^)[#>+](?= )", lambda: ""),
    (r"</?([^\W\d][^<>\n]{0,80})(?<![ =-])>", "{}".format),
    (r"( ?)((?:[^\w\s]|_)+)", _run),
)
