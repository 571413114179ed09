"""Reading `name=value`, as flags, variables and forms take it."""

import re
from collections.abc import Iterable

from voicebooth.core.errors import InvalidInput

Pair = tuple[str, str]


def read_pairs(
    items: Iterable[str],
    where: str,
    form: str,
    *,
    marks: str = "=",
    may_be_blank: bool = False,
    keep_case: bool = False,
) -> list[Pair]:
    """Each item split at the first of `marks`, without outer spaces, and its name in lower case.

    An error says that `where` takes `form`. It never repeats what was typed, which may be a key.
    """
    pairs = []
    for number, item in enumerate(items, 1):
        name, *rest = (part.strip() for part in re.split(f"[{marks}]", item, maxsplit=1))
        if not (name and rest and (rest[0] or may_be_blank)):
            fault = f"has nothing {'after' if name else 'before'} its" if rest else "has no"
            raise InvalidInput(f"{where} takes {form}, and entry {number} {fault} `=`.")
        pairs.append((name if keep_case else name.lower(), rest[0]))
    return pairs


def distinct_pairs(items: Iterable[str], where: str, form: str) -> list[Pair]:
    """For a name that can have only one value. A pair that is merely repeated counts once."""
    values: dict[str, str] = {}
    for name, value in read_pairs(items, where, form):
        if values.setdefault(name, value) != value:
            raise InvalidInput(f"{where} gives {name} twice, with different values. Keep one.")
    return list(values.items())
