"""What a take keeps when it follows a changed text, and what must be made."""

from collections import defaultdict
from dataclasses import dataclass, replace

from voicebooth.studio.script.reading import Script, Segment
from voicebooth.studio.script.resplitting import resplit
from voicebooth.studio.takes.cast import Cast
from voicebooth.studio.takes.edits import text_as_heard
from voicebooth.studio.takes.layouts import Layout
from voicebooth.studio.takes.take import Part, Speaker, Take


@dataclass(frozen=True)
class Update:
    was: Layout
    layout: Layout
    # The places, in the new layout, of the segments that have no sound yet.
    to_make: list[int]
    # For each segment, the place of the earlier one with its words, if there was one.
    sources: list[int | None]

    @property
    def changes_nothing(self) -> bool:
        return (self.was.text, self.was.lines) == (self.layout.text, self.layout.lines)


def plan_update(take: Take, text: str, cast: Cast, script: Script) -> Update:
    """A part is kept for a segment with its words, voice, emotion and pronunciations."""
    earlier = [replace(part.segment, text=part.text) for part in take.parts]
    found, speakers = list(resplit(script, earlier)), cast.speakers

    def wanted(segment: Segment) -> object:
        return _sound(segment, speakers), cast.pronunciations_in(segment)

    def held(part: Part) -> object:
        reading = part.heard and part.heard.reading
        return _sound(
            earlier[part.position], speakers | take.speakers
        ), reading.pronunciations if reading else ()

    free = {part.position: held(part) for part in take.parts if part.versions}
    sounds = [wanted(segment) for segment, _ in found]
    places: list[int | None] = []
    for (_, place), sound in zip(found, sounds, strict=True):
        is_same = place is not None and free.get(place) == sound and free.pop(place)
        places.append(place if is_same else None)
    # Of two lines with the same words, the other may be the one in this voice.
    spare = defaultdict(list)
    for place, sound in reversed(free.items()):
        spare[sound].append(place)
    places = [
        spare[sound].pop() if place is None and spare[sound] else place
        for place, sound in zip(places, sounds, strict=True)
    ]
    parts = [None if place is None else take.parts[place] for place in places]
    lines = [
        (segment, part.key if part else None)
        for (segment, _), part in zip(found, parts, strict=True)
    ]
    old = [(earlier[part.position], part.key if part.versions else None) for part in take.parts]
    return Update(
        Layout(text_as_heard(take, renamed=False), old, take.speakers, take.warnings),
        Layout(text, lines, speakers, script.warnings),
        [place for place, part in enumerate(parts) if not (part and part.is_made)],
        [same if kept is None else kept for kept, (_, same) in zip(places, found, strict=True)],
    )


def _sound(segment: Segment, speakers: dict[str, Speaker]) -> tuple[str | None, ...]:
    """A voice goes by its clip, whatever it is called."""
    speaker = speakers.get(segment.voice or "")
    return (
        segment.text,
        speaker.voice if speaker else segment.voice,
        (segment.emotion or "").casefold(),
    )
