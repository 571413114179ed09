"""Takes and clips as the page sees them."""

from dataclasses import asdict
from typing import Any

from core.people import Person
from presets import get_preset
from studio.takes.export import speaker_title
from studio.takes.take import Part, Take
from studio.voices.clip_store import Clip


def take_heading(take: Take) -> dict[str, Any]:
    """What is known before any sound."""
    preset = get_preset(take.model)
    plain = ("id", "engine", "model", "licence", "rate_hz", "seed", "warnings")
    return {name: getattr(take, name) for name in plain} | {
        "title": speaker_title(take),
        # Whether chunks end in the middle of words, where a wait would be heard as a gap.
        "chunked": preset.streams and preset.samples_per_token is not None,
    }


def take_view(take: Take) -> dict[str, Any]:
    plain = ("created_at", "status", "error", "starred", "text", "settings", "duration_s")
    timings = ("first_audio_ms", "real_time_factor")
    return (
        take_heading(take)
        | {name: getattr(take, name) for name in plain + timings}
        | {"segments": [part_view(part) for part in take.parts]}
    )


def part_view(part: Part) -> dict[str, Any]:
    return asdict(part.segment) | {
        "position": part.position,
        "made": part.is_made,
        "chosen": part.chosen,
        "seeds": [version.seed for version in part.versions],
        "findings": [asdict(finding) for finding in part.findings],
    }


def clip_view(clip: Clip, person: Person) -> dict[str, Any]:
    plain = ("id", "name", "label", "transcript", "notes", "cut", "shared", "created_at")
    stretch = ("duration_s", "start_s", "recording_s")
    return {name: getattr(clip, name) for name in plain + stretch} | {
        "mine": clip.person == person.id,
        "example": clip.is_example,
    }
