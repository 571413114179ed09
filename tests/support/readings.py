"""The outside text cases in ../shared/data/text, as its README describes them."""

import re
import unicodedata
from collections import defaultdict

PUBLIC_FILES = {"en": "nemo-en.txt", "es": "nemo-es.txt", "zh": "wetext-zh.txt"}


def readings(shared_data, language=None):
    """Each row's language, its text, and a pattern that its spoken form must contain."""
    lines = (shared_data / "text/readings.tsv").read_text(encoding="utf-8").splitlines()
    rows = [line.replace("\\n", "\n").split("\t") for line in lines]
    return [row for row in rows if language in (None, row[0])]


def is_read_as(spoken, pattern):
    plain = re.sub(r"[\s\-–—,.:;!?，。]+", " ", spoken.lower()).replace(" and ", " ")
    return bool(re.search(pattern, plain))


def public_cases(shared_data, language):
    """Each line's written form, with every spoken form that the file gives for that."""
    text = (shared_data / "text/public" / PUBLIC_FILES[language]).read_text(encoding="utf-8")
    rows = [line.split(" => " if language == "zh" else "~") for line in text.splitlines()]
    forms = defaultdict(list)
    for written, *spoken in rows:
        forms[written] += spoken
    return [(written, forms[written]) for written, *_ in rows]


def unread(spoken):
    """The digits and symbols that are still in a spoken form."""
    found = (c for c in spoken if c != "〇")
    return [c for c in found if unicodedata.category(c)[0] in "NS" or c in "%‰&@#*/\\_§"]
