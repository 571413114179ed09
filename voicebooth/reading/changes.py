"""Where the words that are sent differ from those that were typed."""

from dataclasses import dataclass
from difflib import SequenceMatcher

import regex

# A word keeps the space after it, or every space would count as something that both texts have.
_TOKEN = regex.compile(
    r"(?:(?:(?![\p{Han}\p{Hiragana}\p{Katakana}])[\w\p{M}]|(?<=\d)[.,:](?=\d)"
    r"|(?<=\p{Latin})['’](?=\p{Latin}))++|\S) *+|\s++"
)


@dataclass(frozen=True)
class Stretch:
    typed: str
    sent: str


def compared(typed: str, sent: str) -> list[Stretch]:
    """Both texts, whole, in stretches that are either the same in both or changed."""
    if typed == sent:
        return [Stretch(typed, sent)]
    before, after = _TOKEN.findall(typed), _TOKEN.findall(sent)
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    stretches = []
    for _, start, end, sent_start, sent_end in matcher.get_opcodes():
        old, new = "".join(before[start:end]), "".join(after[sent_start:sent_end])
        if old != new and old.endswith(" ") and new.endswith(" "):
            stretches += [Stretch(old[:-1], new[:-1]), Stretch(" ", " ")]
        else:
            stretches.append(Stretch(old, new))
    return stretches
