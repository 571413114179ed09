"""A take in pieces: a file for each line, a track for each voice, and a cue sheet."""

import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput, writing_to_disk
from voicebooth.studio.audio.encode import write_audio
from voicebooth.studio.lines.tables import write_csv
from voicebooth.studio.script.preparing import as_heard
from voicebooth.studio.storage.files import partial_beside
from voicebooth.studio.takes.export import require_undamaged, slug, tags_of, voice_name
from voicebooth.studio.takes.take import Part, Take
from voicebooth.studio.takes.take_store import TakeFiles
from voicebooth.studio.takes.timeline import Entered, Timeline

_COLUMNS = ("line", "file", "track", "voice", "emotion", "start_s", "end_s", "text")


def write_folder(take: Take, files: TakeFiles, folder: Path) -> None:
    """It must be new or empty, so that no line of an earlier export passes for one of these."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InvalidInput(f"{folder} is not a new or empty folder. Name another, or empty it.")
    partial = partial_beside(folder.absolute())
    try:
        for _ in _written(take, files, partial):
            pass
        folder.mkdir(exist_ok=True)
        for path in list(partial.iterdir()):
            shutil.move(path, folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def write_zip(take: Take, files: TakeFiles, path: Path) -> None:
    """One file is on the disk at a time, and a track's silence takes no room."""
    folder = partial_beside(path)
    with (
        writing_to_disk(),
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in _written(take, files, folder):
            archive.write(folder / name, name)
            (folder / name).unlink()
    shutil.rmtree(folder)


def _written(take: Take, files: TakeFiles, folder: Path) -> Iterator[str]:
    """Each file's name, once it is written."""
    require_undamaged(take)
    with writing_to_disk():
        (folder / "tracks").mkdir(parents=True)
    timeline, spans, tags = Timeline(take, files), take.spans(), tags_of(take)
    tracks: dict[str | None, str] = {}
    rows: list[tuple[str | float, ...]] = []
    for part, start, end in spans:
        voice = voice_name(take, part)
        track = f"tracks/{len(tracks) + 1}-{slug(voice)}.wav"
        track = tracks.setdefault(_voice_of(take, part), track)
        number = str(part.position + 1).zfill(max(2, len(str(len(spans)))))
        name = f"{number}-{slug(voice)}.wav"
        write_audio(
            folder / name, _first(end - start, timeline.audio(start)), "wav", take.rate_hz, tags
        )
        times = (round(sample / take.rate_hz, 6) for sample in (start, end))
        emotion = part.segment.emotion or ""
        rows.append((part.position + 1, name, track, voice, emotion, *times, as_heard(part.text)))
        yield name
    for voice_id, track in tracks.items():
        write_audio(folder / track, _only(voice_id, take, timeline), "wav", take.rate_hz, tags)
        yield track
    with writing_to_disk():
        (folder / "cues.csv").write_bytes(write_csv(_COLUMNS, rows))
    yield "cues.csv"


def _voice_of(take: Take, part: Part) -> str | None:
    speaker = take.speaker_of(part)
    return speaker.voice if speaker else None


def _first(samples: int, blocks: Iterator[Audio]) -> Iterator[Audio]:
    while samples > 0:
        block = next(blocks)
        yield Audio(block.samples[:samples], block.rate_hz)
        samples -= len(block.samples)


def _only(voice: str | None, take: Take, timeline: Timeline) -> Iterator[Audio]:
    """A pause belongs to the line before it, whose last sample it falls away from."""
    is_speaking = False
    for event in timeline.events(0):
        if isinstance(event, Entered):
            is_speaking = _voice_of(take, event.part) == voice
        elif isinstance(event, Audio):
            yield event if is_speaking else Audio(np.zeros_like(event.samples), event.rate_hz)
