"""The further readings of each line that a control check takes."""

from dataclasses import dataclass
from typing import Annotated

import regex
from pydantic import AfterValidator, BeforeValidator

from voicebooth.core.errors import InvalidInput
from voicebooth.listening.limits import MAX_NAME_CHARS
from voicebooth.listening.plans.items import Item
from voicebooth.studio.lines.line import stem_of
from voicebooth.studio.script.tags import passages

# The plain reading with another seed.
AGAIN = "again"
# Between a line's id and a reading's name, in a clip's name.
JOIN = "--"
MOST_DIRECTIONS = 8


@dataclass(frozen=True)
class Reading:
    """`name` is `AGAIN`, or what an `[emotion]` tag would say."""

    line: Item
    name: str

    @property
    def id(self) -> str:
        return f"{stem_of(self.line.id)}{JOIN}{_in_a_file_name(self.name)}"

    @property
    def text(self) -> str:
        return f"[emotion {self.name}] " * (self.name != AGAIN) + self.line.text


def _in_a_file_name(name: str) -> str:
    return "-".join(regex.findall(r"[\p{L}\p{N}]+", name.casefold()))


def _as_a_list(given: object) -> object:
    """One text has a name on each line or, if it has one line, between commas."""
    if not isinstance(given, str):
        return given
    return [name for name in given.split("\n" if "\n" in given.strip() else ",") if name.strip()]


def _checked(given: list[str]) -> list[str]:
    names = [" ".join(name.split()) for name in given]
    if len(names) > MOST_DIRECTIONS:
        raise ValueError(f"it has {len(names)} emotions; give up to {MOST_DIRECTIONS}")
    seen = {"", AGAIN, "default"}
    for name in names:
        if len(name) > MAX_NAME_CHARS or {"[", "]"} & {*name}:
            raise ValueError(f"give each up to {MAX_NAME_CHARS} characters, and no square brackets")
        if _in_a_file_name(name) in seen:
            raise ValueError(f"“{name}” is there twice, or is no emotion. Remove it")
        seen.add(_in_a_file_name(name))
        try:
            passages(f"[emotion {name}]")
        except InvalidInput as error:
            raise ValueError(error.message) from error
    return names


Directions = Annotated[list[str], BeforeValidator(_as_a_list), AfterValidator(_checked)]
