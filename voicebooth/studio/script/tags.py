"""`[pause 1.5s]`, `[voice NAME]` and `[emotion NAME]`, and the stretches of text between them."""

import re
from dataclasses import dataclass

from voicebooth.core.errors import InvalidInput

LONGEST_PAUSE_S = 60
MOST_SILENCE_S = 1800
_BARE_PAUSE_MS = 1000

# `[[voice memos]]` is a wiki link, and `[voiceover]` is a word.
TAG = re.compile(
    r"\[(?<!\[\[) ?(pause(?![a-z])|(?:voice|emotion)(?=[\s:=\]]))([^\[\]]{0,300})(\]?)",
    re.IGNORECASE | re.ASCII,
)
_DURATION = re.compile(
    r"(\d+(?:\.\d*|,\d\d?)?|\.\d+) ?(?:(ms|msecs?|milliseconds?|毫秒)|(m|mins?|minutes?)"
    r"|s|secs?|seconds?|秒)?",
    re.IGNORECASE,
)


_EMOTION = re.compile(
    r"""(?:["“](?P<described>.*)["”]|(?P<named>.*?))"""
    r"(?:[ ,:=]+(?P<strength>-?\d*[.,]?\d+)(?P<percent> ?%)?)?"
)


@dataclass(frozen=True)
class Emotion:
    """What an `[emotion]` tag says. Words in quotes are a description, and not a name."""

    words: str
    is_described: bool = False
    strength: float | None = None

    @classmethod
    def of(cls, written: str) -> "Emotion":
        found = _EMOTION.fullmatch(written)
        assert found
        strength = float(found["strength"].replace(",", ".")) if found["strength"] else None
        if strength and found["percent"]:
            strength /= 100
        words = found["named"] if found["described"] is None else found["described"]
        return cls(words.strip('"“” '), found["described"] is not None, strength)

    def __str__(self) -> str:
        words = f'"{self.words}"' if self.is_described else self.words
        return words if self.strength is None else f"{words} {self.strength:g}"


@dataclass(frozen=True)
class Passage:
    """Text with no tag in it. `pause_ms` is the explicit pause before it, if there is one."""

    text: str
    pause_ms: int | None
    voice: str | None
    emotion: str | None


def passages(text: str) -> list[Passage]:
    found: list[Passage] = []
    names: dict[str, str | None] = {"voice": None, "emotion": None}
    pause_ms, done = None, 0
    for tag in TAG.finditer(text):
        found.append(Passage(text[done : tag.start()], pause_ms, **names))
        kind, value = tag[1].lower(), " ".join(tag[2].split()).strip(":= ")
        if not tag[3]:
            raise _refusal(f"The tag that starts “{tag[0][:20]}” needs a closing ].")
        pause_ms, done = _pause_ms(value) if kind == "pause" else None, tag.end()
        if kind != "pause":
            names[kind] = _name(kind, value)
    found.append(Passage(text[done:], pause_ms, **names))
    if sum(passage.pause_ms or 0 for passage in found) > MOST_SILENCE_S * 1000:
        raise _refusal(
            f"The pauses add up to more than {MOST_SILENCE_S // 60} minutes. "
            "Shorten them, or split the text into several takes."
        )
    return found


def check_pause(pause_ms: float, subject: str) -> None:
    if pause_ms > LONGEST_PAUSE_S * 1000:
        raise _refusal(f"{subject} too long. The longest pause allowed is {LONGEST_PAUSE_S} s.")


def _pause_ms(value: str) -> int:
    if not value:
        return _BARE_PAUSE_MS
    if not (duration := _DURATION.fullmatch(value)):
        raise _refusal(
            f"[pause {value}] gives no length that can be read. Write [pause 1.5s] or "
            f"[pause 300ms]; the longest pause allowed is {LONGEST_PAUSE_S} s."
        )
    unit_ms = 1 if duration[2] else 60_000 if duration[3] else 1000
    pause_ms = float(duration[1].replace(",", ".")) * unit_ms
    check_pause(pause_ms, f"[pause {value}] is")
    return round(pause_ms)


def _name(kind: str, value: str) -> str | None:
    emotion = Emotion.of(value) if kind == "emotion" else None
    if emotion and not 0 <= (emotion.strength or 0) <= 1:
        raise _refusal(f"[emotion {value}] needs a strength from 0 to 1, such as 0.4.")
    if not (name := emotion.words if emotion else value.strip('"“” ')):
        raise _refusal(f"[{kind}] needs a name, as in [{kind} NAME] or [{kind} default].")
    return None if name.lower() == "default" else str(emotion or name)


def _refusal(message: str) -> InvalidInput:
    return InvalidInput(message, param="text")
