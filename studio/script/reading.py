"""From a text to its segments, each with its voice, its emotion and the pause after it."""

from collections.abc import Iterator
from dataclasses import dataclass

from core.errors import InvalidInput
from core.text import LETTERS_PER_S, character_weight, spoken_length
from presets.schema import Preset
from studio.script.advice import check_writing, warnings_for
from studio.script.characters import census, cleaned
from studio.script.cutting import TINY, Size, next_cut
from studio.script.layout import as_spoken, has_more_paragraphs, without_addresses
from studio.script.pauses import NATURAL_PAUSE_MS, find_word, spoken_paragraphs
from studio.script.tags import Passage, check_pause, passages

MOST_SEGMENTS = 5000

_STRETCH = 1.25
# Where audio comes only at a request's end, the wait for it grows with the first segment.
_QUICK_START = Size(target=60, stretch=100, limit=180, hard_limit=180)
# Each later segment is then made while the earlier ones play, at up to 0.4 of real time.
_GROWTH = 1.5
# A designed voice is cloned from the first segment of at least this length, so that is kept short.
_CLONABLE = 5 * LETTERS_PER_S
_CLONE_TARGET = 175


@dataclass(frozen=True)
class Segment:
    """One request's text. `voice` and `emotion` are None where the take's own apply."""

    text: str
    pause_before_ms: int
    pause_after_ms: int
    voice: str | None
    emotion: str | None


@dataclass(frozen=True)
class Script:
    warnings: list[str]
    # Each (voice, emotion) that is in force over some spoken text.
    switches: set[tuple[str | None, str | None]]
    _passages: list[Passage]
    _preset: Preset
    _language: str
    _pace: float

    def segments(self) -> Iterator[Segment]:
        """Split as far as is asked for, so that a chapter starts as soon as a sentence."""
        events, said, longest = self._preset.vocal_events, 0, 0
        for paragraph in spoken_paragraphs(self._passages, events):
            start = _skip_to_words(paragraph.text, 0)
            while start is not None:
                size = self._size(said, longest)
                end, kind = next_cut(paragraph.text, start, size, self._language, events)
                text = as_spoken(paragraph.text[start:end])
                start = _skip_to_words(paragraph.text, end)
                if find_word(text):
                    before_ms = 0 if said else paragraph.pause_before_ms
                    after_ms = paragraph.pause_after_ms if start is None else NATURAL_PAUSE_MS[kind]
                    yield Segment(text, before_ms, after_ms, paragraph.voice, paragraph.emotion)
                    length = spoken_length(text)
                    said, longest = said + length, max(longest, length)

    def _size(self, said: int, longest: int) -> Size:
        """The next segment's size, after `said` so far in segments of up to `longest`."""
        preset = self._preset
        full = preset.segment_length * self._pace
        if preset.streams:
            target, least = full if longest >= _CLONABLE else _CLONE_TARGET, Size(0, 0, 0, 0)
        else:
            target, least = max(_QUICK_START.target, said * _GROWTH), _QUICK_START
        target = min(target, full)
        ceiling = min(full * _STRETCH, preset.longest_request * self._pace)
        stretch = min(max(target * _STRETCH, least.stretch), ceiling)
        limit = min(max(stretch, least.limit), ceiling)
        return Size(int(target), int(stretch), int(limit), preset.longest_request)


def read_script(
    text: str, preset: Preset, *, languages: tuple[str, ...], pace: float = 1.0
) -> Script:
    """Check a whole text, cheaply, or raise `InvalidInput`. `languages` are the voice's own."""
    counts = census(text)
    characters = "".join(counts)
    text, pace = without_addresses(cleaned(text, characters)), min(pace, 1)
    found = passages(text)
    _check_size(text, counts, len(found), preset.segment_length * pace)
    switches = _switches(found, preset)
    if not switches:
        raise InvalidInput("There is nothing to speak. Type some words to say.", param="text")
    if len(found) > 1:
        counts = census("".join(passage.text for passage in found))
    warnings = check_writing(counts, preset, languages)
    warnings += warnings_for(text, characters, preset)
    return Script(warnings, switches, found, preset, next(iter(languages), "en"), pace)


def _check_size(text: str, counts: dict[str, int], passage_count: int, target: float) -> None:
    length = sum(character_weight(character) * count for character, count in counts.items())
    room = MOST_SEGMENTS - passage_count - int(length / target)
    if has_more_paragraphs(text, room):
        raise InvalidInput(
            f"This text would make more than {MOST_SEGMENTS:,} segments. Join its short "
            "paragraphs, use fewer tags, or split it into several takes.",
            param="text",
        )


def _switches(found: list[Passage], preset: Preset) -> set[tuple[str | None, str | None]]:
    """Also refuses pauses that stand together and are too long as one."""
    switches, pause_ms = set(), 0
    for passage in found:
        pause_ms += passage.pause_ms or 0
        check_pause(pause_ms, "Pauses with no words between them are, together,")
        if find_word(passage.text, preset.vocal_events):
            switches.add((passage.voice, passage.emotion))
            pause_ms = 0
    return switches


def _skip_to_words(text: str, start: int) -> int | None:
    """Where to go on from: past a long run of mere punctuation, or nowhere if no word is left."""
    if not (word := find_word(text, start=start)):
        return None
    return start if word.start() - start <= TINY else word.start() - 1
