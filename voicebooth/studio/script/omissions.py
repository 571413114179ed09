"""A tally of what a text or a file holds that is not spoken."""

from collections import Counter
from enum import Enum


class Omitted(Enum):
    """Each kind's name for one and for several, in the order in which they are told."""

    FRONT_MATTER = "the front matter", "the front matter"
    CODE = "1 code block", "{:,} code blocks"
    IMAGE = "1 image", "{:,} images"
    ADDRESS = "1 link's address", "{:,} links' addresses"
    COMMENT = "1 comment", "{:,} comments"
    HIDDEN = "1 hidden part", "{:,} hidden parts"
    HTML = "1 HTML tag", "{:,} HTML tags"
    FOOTNOTE_MARK = "1 footnote mark", "{:,} footnote marks"
    CITATION = "1 citation mark", "{:,} citation marks"
    EMOTICON = "1 emoticon", "{:,} emoticons"
    TIMES = "the times of 1 cue", "the times of {:,} cues"
    SPEAKER = "1 speaker's label", "{:,} speakers' labels"
    REPEAT = "1 repeated line", "{:,} repeated lines"
    DRAWING = "1 drawing", "{:,} drawings"


class Omissions:
    def __init__(self) -> None:
        self._counts: Counter[Omitted] = Counter()

    def add(self, kind: Omitted, count: int = 1) -> None:
        self._counts[kind] += count

    def sentences(self) -> list[str]:
        counts = ((kind, self._counts[kind]) for kind in Omitted)
        forms = [(str(kind.value[count > 1]), count) for kind, count in counts if count]
        names = [form.format(count) for form, count in forms]
        if not names:
            return []
        listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
        return [f"Left out: {listed}."]
