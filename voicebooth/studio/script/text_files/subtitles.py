"""The words of a subtitle file's cues, joined into sentences and paragraphs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from voicebooth.core.errors import InvalidInput
from voicebooth.studio.script import html_tags
from voicebooth.studio.script.omissions import Omissions, Omitted
from voicebooth.studio.script.pasted import unescaped

if TYPE_CHECKING:
    from pysubs2 import SSAEvent

# A silence this long after a sentence starts a new paragraph.
_PARAGRAPH_GAP_MS = 2000

_TIME = r"(?:(\d{1,2}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,3}))?"
_TIMES = re.compile(rf"(?m)^{_TIME} ?(?:-{{1,2}}>|[–—]>) ?{_TIME}(?: [\w-]+:\S+)*$")
_YOUTUBE_TIMES = re.compile(r"(?m)^(\d\d?:\d\d:\d\d\.\d{3}),(\d\d?:\d\d:\d\d\.\d{3})$")
_CUE_NUMBER = re.compile(r"(?m)^\d+\n(?=[\d:,.]+ ?(?:-{1,2}>|[–—]>))")
_VTT_IDENTIFIER = re.compile(r"\n\n(?!.*-->).+(?=\n.*-->)")
_VTT_ASIDE = re.compile(r"(?:\A\s*WEBVTT|\n\n(?:(NOTE)|STYLE|REGION)\b).*(?:\n(?!.*-->).+)*")
_VTT_WORD_TIME = re.compile(r"<[\d:]{4,10}\.\d{3}>")
_VTT_SPEAKER = re.compile(r"<v(?:\.[\w.-]+)? ([^<>]{1,100})>")
_STYLING = re.compile(
    r"(?i)<rt>[^<>]*</rt>|</?(?:[cibusv]|lang [\w-]+|font)(?:\.[\w.-]+)?>|\{\\[^{}]*\}|[♪♫]"
)
_DASH = re.compile(r"(?:[-–—](?!\d)|>>) ?")
_SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’»」)\]]*$")


@dataclass(frozen=True)
class _Line:
    words: str
    silence_before_ms: int
    starts_turn: bool
    cue: int


def subtitle_format(text: str) -> str | None:
    """Goes by the content, since subtitles are often saved as .txt."""
    if re.search(r"(?im)^[ \t]*+\[events\]\s*+^[ \t]*+(?:format|dialogue):", text):
        return "ass"
    if text.lstrip().startswith("WEBVTT"):
        return "vtt"
    # Opening hours, as in 09:00 -> 17:00, have neither seconds nor parts of one.
    found = _TIMES.finditer(_trimmed(text)) if re.search(r">|\.\d{3},\d", text) else ()
    return "srt" if any(times[1] or times[4] for times in found) else None


def subtitle_text(source: str, format: str, omissions: Omissions) -> str:
    title, lines = _read(source, format, omissions)
    return f"{title}\n\n{''.join(_joined(lines))}"


def cue_texts(source: str, format: str, omissions: Omissions) -> list[str]:
    """The words of each cue that has any."""
    cues = groupby(_read(source, format, omissions)[1], lambda line: line.cue)
    return [" ".join(line.words for line in lines) for _, lines in cues]


def _read(source: str, format: str, omissions: Omissions) -> tuple[str, Iterator[_Line]]:
    # Captions that show each word as it is said repeat the line before.
    rolls = format == "vtt" and bool(_VTT_WORD_TIME.search(source))
    source = _trimmed(source)
    if format == "vtt":
        omissions.add(Omitted.COMMENT, _VTT_ASIDE.findall(source).count("NOTE"))
        source = _VTT_IDENTIFIER.sub("\n", _VTT_ASIDE.sub("\n", _VTT_WORD_TIME.sub("", source)))
    title, source = ("", source) if format == "ass" else _as_subrip(source)
    cues = _cues(source, "ass" if format == "ass" else "srt", omissions)
    omissions.add(Omitted.TIMES, len(cues))
    return title, _lines(cues, html_tags.closed_elements(source), rolls, omissions)


def _trimmed(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.split("\n"))
    # pysubs2 takes a time that grows with the square of a run of blank lines.
    return re.sub(r"\n{3,}", "\n\n", _YOUTUBE_TIMES.sub(r"\1 --> \2", "\n".join(lines)))


def _as_subrip(source: str) -> tuple[str, str]:
    """Any words above the first cue, and the cues in the one form that pysubs2 reads without loss.

    It takes a number that ends a cue for the next one's, so every cue gets such a number.
    """
    source = _CUE_NUMBER.sub("", source)
    start = first.start() if (first := _TIMES.search(source)) else len(source)
    return source[:start].strip(), _TIMES.sub(_numbered_times, source[start:]) + "\n\n0\n"


def _numbered_times(times: re.Match[str]) -> str:
    return "\n0\n{}:{}:{},{} --> {}:{}:{},{}".format(*times.groups("0"))


def _cues(source: str, format: str, omissions: Omissions) -> list["SSAEvent"]:
    from pysubs2 import Pysubs2Error, SSAFile

    try:
        events = SSAFile.from_string(source, format, keep_html_tags=True).events
    except (Pysubs2Error, ValueError, KeyError, IndexError) as error:
        raise InvalidInput(
            f"This subtitle file is damaged ({str(error)[:80]}). Save it again, best as .srt.",
            param="file",
        ) from error
    if format != "ass":
        return events
    cues = [event for event in events if not event.is_comment]
    omissions.add(Omitted.COMMENT, len(events) - len(cues))
    spoken = [cue for cue in cues if not re.search(r"\\p[1-9]", cue.text)]
    omissions.add(Omitted.DRAWING, len(cues) - len(spoken))
    for cue in spoken:
        # In this format, words in braces are notes that no viewer sees.
        cue.text, notes = re.subn(r"\{[^{}\\]+\}", "", cue.text)
        omissions.add(Omitted.COMMENT, notes)
    # A shadow or an outline is drawn as the same words on another layer.
    once = {(cue.start, _STYLING.sub("", cue.text)): cue for cue in spoken}
    omissions.add(Omitted.REPEAT, len(spoken) - len(once))
    return sorted(once.values(), key=lambda cue: cue.start)


def _lines(
    cues: list["SSAEvent"], closed: set[str], rolls: bool, omissions: Omissions
) -> Iterator[_Line]:
    ended_ms, speaker, last = 0, "", ""
    for number, cue in enumerate(cues):
        for line in re.split(r"\\[Nn]|\[br\]|<br ?/?>", cue.text):
            named = cue.name or speaker
            for label in _VTT_SPEAKER.findall(line):
                omissions.add(Omitted.SPEAKER)
                named = label
            words = _unstyled(line, closed)
            if rolls and words and words == last:
                omissions.add(Omitted.REPEAT)
            elif words:
                dash = _DASH.match(words)
                turn = bool(dash) or named != speaker
                yield _Line(words[dash.end() if dash else 0 :], cue.start - ended_ms, turn, number)
                ended_ms, speaker, last = cue.end, named, words


def _unstyled(line: str, closed: set[str]) -> str:
    line = _STYLING.sub("", _VTT_SPEAKER.sub(" ", line)).replace("\\h", " ")
    line = html_tags.TAG.sub(lambda tag: "" if html_tags.is_html(tag, closed) else tag[0], line)
    return " ".join(unescaped(line).split())


def _joined(lines: Iterator[_Line]) -> Iterator[str]:
    before = ""
    for line in lines:
        words = line.words
        if before.endswith(("...", "…")) and words.startswith(("...", "…")):
            # Dots on both sides only show that the sentence goes on.
            before, words = before.rstrip(".… "), words.lstrip(".… ")
        runs_on = words[:1].islower() or before.endswith((",", "，", "、"))
        is_apart = line.silence_before_ms >= _PARAGRAPH_GAP_MS and (
            _SENTENCE_END.search(before[-9:]) or not runs_on
        )
        if before:
            yield before + ("\n\n" if line.starts_turn or is_apart else " ")
        before = words
    yield before
