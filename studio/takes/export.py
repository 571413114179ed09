"""A take as a file to keep: tagged audio, or captions. Both block."""

from pathlib import Path

import regex

from presets import get_preset
from studio.audio.encode import synthetic_speech_tags, write_audio
from studio.takes.captions import Cue, captions
from studio.takes.take import Take, TakeSummary
from studio.takes.take_store import TakeStore
from studio.takes.timeline import Timeline

AUDIO_FORMATS = ("wav", "flac", "mp3", "opus")
CAPTION_FORMATS = ("srt", "vtt")

_WORDS_IN_NAME = 6


def speaker_title(take: Take | TakeSummary) -> str:
    title = get_preset(take.model).title
    return title if take.engine == take.model else f"{take.engine} ({title})"


def tags_of(take: Take) -> dict[str, str]:
    return synthetic_speech_tags(speaker_title(take), take.licence)


def export_audio(take: Take, store: TakeStore, path: Path, audio_format: str) -> None:
    write_audio(path, Timeline(take, store).audio(), audio_format, take.rate_hz, tags_of(take))


def export_captions(take: Take, caption_format: str) -> str:
    cues = [
        Cue(start / take.rate_hz, end / take.rate_hz, part.text)
        for part, start, end in take.spans()
        if part.is_made
    ]
    return captions(cues, "srt" if caption_format == "srt" else "vtt")


def file_stem(take: Take) -> str:
    """Letters, digits and hyphens only, whatever the text held. An unfinished take says so."""
    opening = take.parts[0].text[:48] if take.parts else ""
    words = regex.findall(r"[\p{L}\p{M}\p{N}]+", f"{take.engine} {opening}".lower())
    return "-".join(words[:_WORDS_IN_NAME] + ["incomplete"] * (take.status != "finished"))
