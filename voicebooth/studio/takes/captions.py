"""SRT and WebVTT captions for a take."""

import html
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, repeat

from voicebooth.core.errors import InvalidInput
from voicebooth.core.text import spoken_length, without_markup
from voicebooth.reading.events import without_events
from voicebooth.studio.script.cutting import Size, next_cut

_LINE_COLUMNS = 42
# In `spoken_length` units: two lines, and about five seconds.
_CUE_LENGTH = 80
# SRT has no escapes. An invisible word joiner keeps a player from taking these as markup.
_SRT_MARKUP = re.compile(r"<(?=[/\w])|\{(?=\\|\w:)|--(?=>)|&(?=#?\w+;)|\\(?=[Nnh])")


@dataclass(frozen=True)
class Cue:
    start_s: float
    end_s: float
    text: str
    speaker: str = ""


def captions(cues: Iterable[Cue], format: str) -> str:
    """A captions file. Each cue is a segment; a long one is split, and timed in proportion."""
    if format not in ("srt", "vtt"):
        raise InvalidInput(f"Captions are srt or vtt, not {format!r}.", param="format")
    blocks = ["WEBVTT\n"] if format == "vtt" else []
    for number, cue in enumerate(chain.from_iterable(map(_readable, cues)), 1):
        times = f"{_time(cue.start_s)} --> {_time(cue.end_s)}"
        if format == "vtt":
            voice = f"<v {html.escape(cue.speaker, quote=False)}>" if cue.speaker else ""
            blocks.append(f"{times}\n{voice}{html.escape(_wrapped(cue.text), quote=False)}\n")
        else:
            text = _SRT_MARKUP.sub("\\g<0>\u2060", _wrapped(cue.text))
            blocks.append(f"{number}\n{times.replace('.', ',')}\n{text}\n")
    return "\n".join(blocks)


def _readable(cue: Cue) -> Iterator[Cue]:
    parts = list(_parts(" ".join(without_events(without_markup(cue.text)).split())))
    marks = [0, *accumulate(map(spoken_length, parts))]
    times = [cue.start_s + (cue.end_s - cue.start_s) * mark / max(1, marks[-1]) for mark in marks]
    return map(Cue, times, times[1:], parts, repeat(cue.speaker))


def _parts(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        # Digits take long to say but little room, so what fits two lines is left whole.
        if _columns(text[start : start + 2 * _LINE_COLUMNS]) <= _CUE_LENGTH:
            end = len(text)
        else:
            left = spoken_length(text[start : start + 4 * _CUE_LENGTH])
            even = math.ceil(left / math.ceil(left / _CUE_LENGTH)) + 8
            size = Size(min(even, _CUE_LENGTH), _CUE_LENGTH, _CUE_LENGTH, _CUE_LENGTH)
            end, _ = next_cut(text, start, size)
        if part := text[start:end].strip():
            yield part
        start = end


def _wrapped(text: str) -> str:
    """One line, or two of about the same length."""
    if _columns(text) <= _LINE_COLUMNS:
        return text
    breaks = [match.end() for match in re.finditer(r" |[，。、！？](?=\w)", text)]
    if not breaks:
        return text
    middle = min(breaks, key=lambda at: abs(at - len(text) / 2))
    return f"{text[:middle].rstrip()}\n{text[middle:]}"


def _columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _time(at_s: float) -> str:
    seconds, ms = divmod(round(at_s * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{ms:03}"
