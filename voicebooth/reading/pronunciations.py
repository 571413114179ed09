"""Finding the words of a person's pronunciation list in a text."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import regex

# These scripts put no space after a word, or join its ending on, so a word may end anywhere.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# "Niamh's" holds the word "Niamh", but "don't" does not hold "don", nor "3.5" the number 5.
_TOKEN = regex.compile(
    rf"(?:(?![{_UNSPACED}])[\p{{L}}\p{{M}}\p{{N}}]|(?<=\d)[.,](?=\d))++(?:['’][tT]\b)?"
    r"|(?<=\w)['’](?i:s|d|m|ll|re|ve)\b|\S\p{M}*+"
)


@dataclass(frozen=True)
class Pronunciation:
    word: str
    say: str


class Pronunciations:
    """A word in capitals is found only as typed, and any other in every letter case."""

    def __init__(self, entries: Iterable[Pronunciation] = ()) -> None:
        self._exact: dict[str, Pronunciation] = {}
        self._any_case: dict[str, Pronunciation] = {}
        # By a word's first token, how many tokens such words have.
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for entry in entries:
            word = _plain(entry.word)
            if not (tokens := _TOKEN.findall(word)):
                continue
            self._lengths[tokens[0].casefold()].add(len(tokens))
            self._exact[word] = entry
            if not word.isupper() and (word.islower() or word.casefold() not in self._any_case):
                self._any_case[word.casefold()] = entry

    def apply(
        self, text: str, usable: Callable[[Pronunciation], bool] = bool
    ) -> tuple[str, list[Pronunciation]]:
        """The text as it is to be said, and the entries that changed it. The longest word wins."""
        if not self._exact:
            return text, []
        plain = _plain(text)
        tokens = list(_TOKEN.finditer(plain))
        pieces, applied, done = [], [], 0
        for index, token in enumerate(tokens):
            lengths = self._lengths.get(token[0].casefold(), ()) if token.start() >= done else ()
            for length in sorted(lengths, reverse=True):
                end = tokens[min(index + length, len(tokens)) - 1].end()
                word = plain[token.start() : end]
                entry = self._exact.get(word) or self._any_case.get(word.casefold())
                if entry and usable(entry):
                    pieces += [text[done : token.start()], _set_apart(entry, text, token, end)]
                    applied.append(entry)
                    done = end
                    break
        return "".join([*pieces, text[done:]]), applied


def _plain(text: str) -> str:
    return text.replace("’", "'")


def _set_apart(entry: Pronunciation, text: str, first: regex.Match[str], end: int) -> str:
    """A symbol may touch a word, as in R&D, and what is said for it must not."""
    before, after = text[max(0, first.start() - 1) : first.start()], text[end : end + 1]
    gap_before = regex.match(rf"(?![{_UNSPACED}])\w", before)
    gap_after = regex.match(rf"(?![{_UNSPACED}])\w", after)
    # Two syllables of pinyin in a row would otherwise be one word.
    return " " * bool(gap_before) + entry.say + " " * bool(gap_after or entry.say[-1].isdigit())
