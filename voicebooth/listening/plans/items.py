"""The sentences of a test: our own sets, or a list that was pasted or uploaded."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import StringConstraints, ValidationError

from voicebooth.core.errors import InvalidInput, explain_invalid
from voicebooth.listening.limits import MAX_SENTENCE_CHARS
from voicebooth.studio.lines.line import Line, LineList
from voicebooth.studio.lines.reading import parse_list
from voicebooth.studio.script.tags import Emotion, passages

SETS = ("everyday", "hard", "expressive", "chinese")


class Item(Line):
    """`text` is empty only where every clip comes from a folder and no sentences were given."""

    id: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255)]
    text: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_SENTENCE_CHARS)]

    @property
    def emotion(self) -> str | None:
        """The one that the whole line asks for, in its list's column or in a tag."""
        listed = str(self.settings.get("emotion") or "")
        tags: list[str | None] = [None]
        with suppress(InvalidInput):
            tags = [part.emotion for part in passages(self.text) if part.text.strip()] or tags
        asked = {(Emotion.of(tag).words if tag else listed).strip().lower() for tag in tags}
        return (asked.pop() or None) if len(asked) == 1 else None


def sentence_set(name: str) -> list[Item]:
    path = Path(__file__).with_name("sentences") / f"{name}.txt"
    return numbered(path.read_text(encoding="utf-8").splitlines())


def numbered(sentences: Iterable[str]) -> list[Item]:
    return named((f"{number:02}", text) for number, text in enumerate(sentences, 1))


def named(sentences: Iterable[tuple[str, str]]) -> list[Item]:
    return items_of(LineList([Line(id=name, text=text) for name, text in sentences]))


def items_of(listed: LineList) -> list[Item]:
    return [_item(line) for line in listed.lines]


def parse_sentences(text: str) -> list[Item]:
    """Any list that names no recording."""
    return items_of(parse_list(text))


def as_typed(items: Sequence[Item]) -> str:
    """Text from which `parse_sentences` gets the same ids and sentences."""

    def cell(text: str) -> str:
        text = " ".join(text.split())
        is_safe = "|" not in text and not text.startswith('"')
        return text if is_safe else '"{}"'.format(text.replace('"', '""'))

    return "\n".join(f"{cell(item.id)}|{cell(item.text)}" for item in items)


def _item(line: Line) -> Item:
    subject = f"Sentence {line.id[:40] or line.text[:40]}"
    if not line.text.strip():
        raise InvalidInput(f"{subject} has no text. Fill it in or remove it.")
    if line.fault:
        raise InvalidInput(f"{subject}: {line.fault}")
    try:
        return Item(**dict(line))
    except ValidationError as error:
        raise explain_invalid(error, subject) from error
