"""A text and a transcript as lists of words that can be compared."""

import unicodedata
from dataclasses import dataclass

import regex

from voicebooth.core.text import without_markup
from voicebooth.reading.characters import to_simplified
from voicebooth.reading.events import without_events
from voicebooth.reading.spelling import spell_out
from voicebooth.studio.checks.numbers import spelt_like

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = regex.compile(rf"[{_UNSPACED}]|(?:(?![{_UNSPACED}])[\p{{L}}\p{{M}}\p{{N}}])+")
_SAME = {"mr": "mister", "mrs": "missus", "dr": "doctor", "ok": "okay", "两": "二", "〇": "零"}
# "One hundred and five" or "a hundred five": one number.
_NUMBER_STYLE = (
    (regex.compile(r"\b(hundred|thousand|million|dollars?|pounds?|euros?) and\b"), r"\1"),
    (regex.compile(r"\ba (?=(?:hundred|thousand|million)\b)"), "one "),
    (regex.compile(r"\b(?:the )?([a-z-]+(?:st|nd|rd|th)) of\b"), r"\1"),
    (regex.compile(r"\bper cent\b"), "percent"),
    (regex.compile(r"&"), " and "),
    (regex.compile(r"['’]"), ""),
)
# The marks that Arabic and Hindi may or may not show, and Hindi's two signs for a nasal vowel.
_MARKS = {0x901: 0x902} | dict.fromkeys([*range(0x64B, 0x653), 0x640, 0x93C])
# British spellings, for comparison only: Whisper writes American ones.
_SPELLINGS = (
    (regex.compile(r"(?<=\w{3})our(?=s?$|ed|ing|ite|hood|ful|able)"), "or"),
    (regex.compile(r"(?<=\w{3}[iy])s(?=e[ds]?$|ing$|ation)"), "z"),
    (regex.compile(r"(?<=\w{2}[tb])re(?=s?$)"), "er"),
    (regex.compile(r"(?<=\w{3}e)ll(?=ed|ing|er)"), "l"),
    (regex.compile(r"^grey"), "gray"),
)
# "3 May" is read both as "three May" and as "the third of May".
_ORDINALS = {"first": "one", "second": "two", "third": "three", "fifth": "five", "ninth": "nine"}
_ORDINALS |= {"eighth": "eight", "twelfth": "twelve", "twentieth": "twenty", "thirtieth": "thirty"}
_ORDINAL_ENDING = regex.compile(r"(?<=four|six|seven|ten|eleven|teen)th$")
# A number or a "not" that differs changes the meaning, however like it sounds.
_MATTERS = regex.compile(
    r"not|never|three|five|eleven|twelve|twenty|forty|hundred|thousand|[mb]illion"
    r"|(?:thir|four|fif|eigh)(?:teen|ty)|(?:six|seven|nine)(?:teen|ty)?"
)
_SMALL_WORD = regex.compile(r"an?|they?|i|and|of|to|in|on|at|by|it|is")
_LOST_WORDS, _UNLIKE_LETTERS = 3, 3
_LONGEST_QUOTE = 12


@dataclass(frozen=True)
class Difference:
    written: tuple[str, ...]
    heard: tuple[str, ...]

    @property
    def errors(self) -> int:
        return max(len(self.written), len(self.heard))

    @property
    def is_telling(self) -> bool:
        """Whether this is more than Whisper's own slip over a small word or a like sound."""
        import jiwer

        words = {*self.written, *self.heard}
        if abs(len(self.written) - len(self.heard)) >= _LOST_WORDS:
            return True
        if any(_MATTERS.fullmatch(word) for word in words):
            return True
        if all(map(_SMALL_WORD.fullmatch, words)):
            return False
        shorter, longer = sorted(("".join(self.written), "".join(self.heard)), key=len)
        share = jiwer.cer(longer, shorter) if shorter else 1
        return share > 0.5 and round(share * len(longer)) >= _UNLIKE_LETTERS

    def __str__(self) -> str:
        if not self.heard:
            return f"{_quoted(self.written)} is missing"
        if not self.written:
            return f"{_quoted(self.heard)} was added"
        return f"{_quoted(self.written)} was heard as {_quoted(self.heard)}"


def differences(text: str, heard: str) -> tuple[list[Difference], int]:
    """Where the two differ, and how many words the text has. In CJK a character is a word."""
    # A model performs a vocal event or is not sent it, but an outside server may read it out.
    readings, said = map(_plain, (without_events(text), text)), _plain(without_events(heard))
    pairs = [(reading, said) for reading in dict.fromkeys(readings)]
    pairs += [(spelt_like(a, b), spelt_like(b, a)) for a, b in pairs]
    compared = [_compare(_words(a), _words(b)) for a, b in dict.fromkeys(pairs)]
    return min(compared, key=lambda result: sum(each.errors for each in result[0]))


def word_error_rate(text: str, heard: str) -> float:
    """Words changed, lost or added, as a share of the text's. It can pass 1."""
    found, count = differences(text, heard)
    return sum(difference.errors for difference in found) / max(1, count)


def _compare(written: list[str], said: list[str]) -> tuple[list[Difference], int]:
    spans = _spans(written, said)
    found = [Difference(tuple(written[a:b]), tuple(said[c:d])) for a, b, c, d in spans]
    # "Light house" for "lighthouse" sounds the same.
    return [each for each in found if "".join(each.written) != "".join(each.heard)], len(written)


def _spans(written: list[str], said: list[str]) -> list[tuple[int, int, int, int]]:
    """Each stretch between words that agree, as its start and end in both lists."""
    import jiwer

    if not written or not said:
        return [(0, len(written), 0, len(said))]
    reference, hypothesis = (" ".join(map(_compared_form, words)) for words in (written, said))
    spans, at_written, at_said = [], 0, 0
    for chunk in jiwer.process_words(reference, hypothesis).alignments[0]:
        if chunk.type == "equal":
            spans.append((at_written, chunk.ref_start_idx, at_said, chunk.hyp_start_idx))
            at_written, at_said = chunk.ref_end_idx, chunk.hyp_end_idx
    return [*spans, (at_written, len(written), at_said, len(said))]


def _plain(text: str) -> str:
    if regex.search(r"\p{Han}", text):
        # Whisper writes Mandarin in either set of characters.
        text = to_simplified().convert(text)
    return unicodedata.normalize("NFKC", without_markup(text)).translate(_MARKS)


def _words(text: str) -> list[str]:
    text = spell_out(text).casefold().translate(_MARKS)
    for pattern, plain in _NUMBER_STYLE:
        text = pattern.sub(plain, text)
    return [_SAME.get(word, word) for word in _WORD.findall(text)]


def _compared_form(word: str) -> str:
    word = _ORDINALS.get(word) or _ORDINAL_ENDING.sub("", word)
    for pattern, spelling in _SPELLINGS:
        word = pattern.sub(spelling, word)
    return word


def _quoted(words: tuple[str, ...]) -> str:
    text = " ".join(words[:_LONGEST_QUOTE]) + "…" * (len(words) > _LONGEST_QUOTE)
    return "“" + regex.sub(rf"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])", "", text) + "”"
