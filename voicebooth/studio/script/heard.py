"""A typed text as the words that a listener should hear."""

from voicebooth.core.text import without_markup
from voicebooth.studio.script.layout import as_spoken
from voicebooth.studio.script.tags import TAG


def as_heard(text: str) -> str:
    """Without its tags, pronunciation markup or marks of emphasis."""
    return as_spoken(without_markup(TAG.sub(" ", text)))
