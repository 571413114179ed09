"""A take's text as it stands, and that text with one line changed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import BaseModel, Field

from voicebooth.facts import emotions
from voicebooth.studio.script.cutting import Break
from voicebooth.studio.script.layout import as_spoken
from voicebooth.studio.script.pauses import NATURAL_PAUSE_MS, has_words, spoken_paragraphs
from voicebooth.studio.script.preparing import prepared
from voicebooth.studio.script.reading import Segment
from voicebooth.studio.script.tags import TAG, Emotion, passages
from voicebooth.studio.takes.take import Part, Speaker, Take

_PARAGRAPH_MS = NATURAL_PAUSE_MS[Break.PARAGRAPH]
_CLIP_ID = re.compile(r"[0-9a-f]{20}")
_TAGS = re.compile(rf"(?:\s*+{TAG.pattern})*+\s*+", re.IGNORECASE)
_NO_BRACKETS = r"^[^\[\]]*$"


class LineEdit(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """A blank `voice` or `emotion` is the take's own."""

    position: int = Field(ge=0)
    text: str
    voice: str = Field("", max_length=100, pattern=_NO_BRACKETS)
    emotion: str = Field("", max_length=280, pattern=_NO_BRACKETS)
    strength: float | None = Field(None, ge=0, le=1)

    def applied(self, segment: Segment) -> Segment:
        old, words = Emotion.of(segment.emotion or ""), " ".join(self.emotion.split()).strip('"“”')
        is_described = (
            old.is_described if words == old.words else words.lower() not in emotions().presets
        )
        emotion = str(Emotion(words, is_described, self.strength)) if words else None
        return replace(segment, text=self.text.strip(), voice=self.voice or None, emotion=emotion)


def current_tag(tag: str, speakers: dict[str, Speaker]) -> str:
    """What a `[voice]` tag must say now for its saved voice, which may have been renamed."""
    speaker = speakers.get(tag)
    is_saved = speaker and _CLIP_ID.fullmatch(speaker.voice) and tag != speaker.voice
    return (
        speaker.name if speaker and is_saved and speaker.name.casefold() != tag.casefold() else tag
    )


def heard_segment(part: Part, take: Take) -> Segment:
    """As `text_as_heard` has it."""
    voice = part.segment.voice
    return replace(part.segment, text=part.text, voice=voice and current_tag(voice, take.speakers))


def speakers_by_tag(take: Take) -> dict[str, Speaker]:
    """For a text that names the take's voices as they were called, or as they are."""
    renamed = {current_tag(tag, take.speakers): who for tag, who in take.speakers.items() if tag}
    return take.speakers | renamed


def text_as_heard(take: Take, *, renamed: bool = True) -> str:
    """A version from an earlier release may have words of its own, which are put in."""
    text = take.text
    for part in take.parts:
        if part.text != part.segment.text:
            if text.count(part.segment.text) != 1:
                text = _written_out([replace(each.segment, text=each.text) for each in take.parts])
                break
            text = text.replace(part.segment.text, part.text)

    def current(tag: re.Match[str]) -> str:
        name = " ".join(tag[2].split()).strip(':= "“”')
        now = current_tag(name, take.speakers) if tag[1].lower() == "voice" else name
        return tag[0] if now == name else f"[voice {now}]"

    return TAG.sub(current, text) if renamed and take.speakers else text


def with_line(text: str, segments: Sequence[Segment], place: int, line: Segment) -> str:
    """`segments` are the text's. As little else of it is rewritten as will find the line."""
    wanted, old = [*segments[:place], line, *segments[place + 1 :]], segments[place]
    voices = {segment.voice for segment in wanted}

    def plain(typed: str) -> str:
        return prepared(typed, has_voice=voices.__contains__)[0]

    said = _letters(segments[:place]) + _letters_in(plain(_written_out([line])))
    said += _letters(segments[place + 1 :])
    as_typed = re.compile(r"[\s*_`~]*+".join(map(re.escape, "".join(old.text.split()))))
    earlier = sum(len(as_typed.findall(segment.text)) for segment in segments[:place])

    def versions() -> Iterator[str]:
        """A link, an entity or SSML may stand between the line's words."""
        yield text
        paragraphs = ((typed, plain(typed)) for typed in text.split("\n\n"))
        yield "\n\n".join(words if as_typed.search(words) else typed for typed, words in paragraphs)
        yield plain(text)

    for version in versions():
        for found in list(as_typed.finditer(version))[earlier : earlier + 3]:
            edited = _retagged(version[: found.start()], old, line, version[found.end() :])
            if _letters_in(plain(edited)) == said:
                return edited
    return _written_out(wanted)


def _retagged(before: str, old: Segment, line: Segment, after: str) -> str:
    for kind in ("voice", "emotion"):
        was, now = getattr(old, kind), getattr(line, kind)
        if now == was:
            continue
        for tag in reversed(list(TAG.finditer(before))):
            if tag[1].lower() == kind and _TAGS.fullmatch(before, tag.end()):
                before = before[: tag.start()] + before[tag.end() :].removeprefix(" ")
        if getattr(passages(before)[-1], kind) != now:
            before += f"[{kind} {now or 'default'}] "
        tags = found[0] if (found := _TAGS.match(after)) else ""
        if has_words(after[len(tags) :]) and kind not in [
            tag[1].lower() for tag in TAG.finditer(tags)
        ]:
            after = f"{tags or ' '}[{kind} {was or 'default'}] {after[len(tags) :]}"
    return before + line.text + after


def _letters_in(text: str) -> list[tuple[str, str | None, str | None]]:
    found = spoken_paragraphs(passages(text))
    return _letters(
        [Segment(as_spoken(each.text), 0, 0, each.voice, each.emotion) for each in found]
    )


def _letters(segments: Sequence[Segment]) -> list[tuple[str, str | None, str | None]]:
    """Each with the voice and the emotion that it is said in."""
    return [
        (letter, segment.voice, segment.emotion)
        for segment in segments
        for letter in "".join(segment.text.split())
    ]


def _written_out(segments: Sequence[Segment]) -> str:
    def pieces() -> Iterator[str]:
        voice = emotion = None
        for segment in segments:
            if segment.pause_before_ms:
                yield f"[pause {segment.pause_before_ms}ms] "
            if segment.voice != voice:
                yield f"[voice {segment.voice or 'default'}] "
            if segment.emotion != emotion:
                yield f"[emotion {segment.emotion or 'default'}] "
            voice, emotion, pause_ms = segment.voice, segment.emotion, segment.pause_after_ms
            yield segment.text
            if pause_ms not in NATURAL_PAUSE_MS.values():
                yield f" [pause {pause_ms}ms]"
            yield "\n\n" if pause_ms == _PARAGRAPH_MS else " "

    return "".join(pieces()).strip()
