"""The emotion that a test's line asks for, and the sentence that it shares with other lines."""

from collections import Counter
from collections.abc import Iterable, Mapping

import regex
from pydantic import JsonValue

from voicebooth.listening.methods import counted
from voicebooth.listening.plans.items import Item
from voicebooth.studio.lines.tables import folded
from voicebooth.studio.script.preparing import as_heard


def asked_emotion(item: Item, settings: Iterable[Mapping[str, JsonValue]]) -> str | None:
    """`settings` are each system's, which win over the list's. They must all ask for the same."""
    given = {str(own.get("emotion", item.settings.get("emotion")) or "") for own in settings}
    asked = {item.model_copy(update={"settings": {"emotion": each}}).emotion for each in given}
    return asked.pop() if len(asked) == 1 else None


def sentences_said(items: Iterable[Item]) -> dict[str, str]:
    """Each line's words, by its id. Lines that differ only in tags, case or marks share theirs."""
    first: dict[str, str] = {}
    words = {item.id: " ".join(as_heard(item.text).split()) or item.id for item in items}
    return {
        item: first.setdefault(folded(regex.sub(r"\p{P}", "", text)), text)
        for item, text in words.items()
    }


def words_may_tell(lines: Iterable[tuple[str, str]]) -> str | None:
    """A caution, if some of these pairs of a sentence and an emotion have a sentence alone."""
    counts = Counter(sentence for sentence, _ in set(lines))
    if not (alone := sum(count == 1 for count in counts.values())):
        return None
    return (
        f"Only one emotion is asked for in {counted(alone, 'sentence')}, so listeners may go by "
        "the words and not the voice. Have each sentence said with every emotion."
    )
