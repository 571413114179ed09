"""New words for one segment, and the take's whole text with such edits in it."""

from collections.abc import Iterator

from voicebooth.core.errors import InvalidInput
from voicebooth.facts.schema import Preset
from voicebooth.studio.script.cutting import Break
from voicebooth.studio.script.pauses import NATURAL_PAUSE_MS
from voicebooth.studio.script.preparing import prepared
from voicebooth.studio.script.reading import read_script
from voicebooth.studio.script.tags import TAG
from voicebooth.studio.takes.take import Part, Take

_PARAGRAPH_MS = NATURAL_PAUSE_MS[Break.PARAGRAPH]


def segment_words(typed: str, preset: Preset, languages: tuple[str, ...]) -> str:
    """`typed` as it would stand in a segment, or `InvalidInput`."""
    if tag := TAG.search(prepared(typed)[0]):
        raise InvalidInput(
            f"One segment cannot hold a tag such as {tag[0]}. Put it in the whole text, and speak "
            "that again.",
            param="text",
        )
    script = read_script(typed, preset, languages=languages)
    return " ".join(segment.text for segment in script.segments())


def text_as_heard(take: Take) -> str:
    """The typed text keeps its layout if each edited segment can be found in it, exactly once."""
    text = take.text
    for part in take.parts:
        if part.text != part.segment.text:
            if text.count(part.segment.text) != 1:
                return "".join(_written_out(take.parts)).strip()
            text = text.replace(part.segment.text, part.text)
    return text


def _written_out(parts: list[Part]) -> Iterator[str]:
    voice = emotion = None
    for part in parts:
        segment = part.segment
        if segment.pause_before_ms:
            yield f"[pause {segment.pause_before_ms}ms] "
        if segment.voice != voice:
            yield f"[voice {segment.voice or 'default'}] "
        if segment.emotion != emotion:
            yield f"[emotion {segment.emotion or 'default'}] "
        voice, emotion, pause_ms = segment.voice, segment.emotion, segment.pause_after_ms
        yield part.text
        if pause_ms not in NATURAL_PAUSE_MS.values():
            yield f" [pause {pause_ms}ms]"
        yield "\n\n" if pause_ms == _PARAGRAPH_MS else " "
