"""A take as a file to keep: tagged audio, or captions. Both block."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import regex

from voicebooth.core.errors import InvalidInput
from voicebooth.facts import get_preset
from voicebooth.studio.audio.encode import synthetic_speech_tags
from voicebooth.studio.audio.finish import AS_MADE
from voicebooth.studio.takes.captions import Cue, captions
from voicebooth.studio.takes.take import Part, Take, TakeSummary
from voicebooth.studio.takes.take_store import TakeStore
from voicebooth.studio.takes.timeline import Timeline

AUDIO_FORMATS = ("wav", "flac", "mp3", "opus")
CAPTION_FORMATS = ("srt", "vtt")

_LONGEST_SLUG_BYTES = 180


def speaker_title(take: Take | TakeSummary) -> str:
    title = get_preset(take.model).title
    return title if take.engine == take.model else f"{take.engine} ({title})"


def tags_of(take: Take) -> dict[str, str]:
    return synthetic_speech_tags(speaker_title(take), take.licence)


def require_undamaged(take: Take) -> None:
    if damage := take.damage:
        raise damage


def export_job(take: Take, store: TakeStore, path: Path, audio_format: str) -> Callable[[], object]:
    """Writes the take's audio when it is called, and can be given to a worker."""
    require_undamaged(take)
    blocks = Timeline(take, store.files_of(take)).audio
    return partial(AS_MADE.write, path, blocks, audio_format, take.rate_hz, tags_of(take))


def export_captions(take: Take, caption_format: str) -> str:
    require_undamaged(take)
    return captions(cues_of(take), caption_format)


def voice_name(take: Take, part: Part) -> str:
    speaker = take.speaker_of(part)
    return speaker.name if speaker else speaker_title(take)


def cues_of(take: Take) -> list[Cue]:
    """A dialogue's cues name their speakers."""
    is_dialogue = len({voice_name(take, part) for part in take.parts}) > 1
    return [
        Cue(
            start / take.rate_hz,
            end / take.rate_hz,
            part.text,
            voice_name(take, part) * is_dialogue,
        )
        for part, start, end in take.spans()
        if part.is_made
    ]


def format_to_write(path: Path, formats: tuple[str, ...]) -> str:
    """The one that the file's name asks for. Refuses a file that cannot be written."""
    if (named := path.suffix.lower().removeprefix(".")) not in formats:
        endings = ", ".join(f".{name}" for name in formats)
        raise InvalidInput(
            f"Cannot tell what to write from the name {path}. End it with {endings}."
        )
    if path.is_dir() or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise InvalidInput(f"Cannot write {path}. Check that its folder exists and is writable.")
    return named


def file_stem(take: Take) -> str:
    """No two takes share one, unless they were given one name. An unfinished take says so."""
    opening = take.parts[0].text[:48] if take.parts else ""
    stem = slug(take.name, 20) if take.name else f"{slug(f'{take.engine} {opening}')}-{take.id[:6]}"
    return stem + "-incomplete" * (take.status != "finished")


def slug(text: str, most_words: int = 6) -> str:
    """Letters, digits and hyphens only, whatever the text held."""
    words = regex.findall(r"[\p{L}\p{M}\p{N}]+", text.lower())[:most_words]
    return "-".join(words).encode()[:_LONGEST_SLUG_BYTES].decode(errors="ignore") or "take"
