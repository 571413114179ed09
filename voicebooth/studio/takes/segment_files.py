"""The file of one version of a segment: 16-bit samples, exactly as many as its row says."""

from pathlib import Path

from voicebooth.core.audio import SAMPLE_BYTES
from voicebooth.core.errors import NotFound, VoiceboothError, writing_to_disk
from voicebooth.studio.storage.files import write_whole
from voicebooth.studio.storage.sound_files import size_of
from voicebooth.studio.takes.take import Part, Version, damage_to


def no_such_take() -> NotFound:
    return NotFound("There is no such take. It may have been deleted, or have expired.")


def read_samples(path: Path, part: Part, offset: int, samples: int) -> bytes:
    """All of them or an error, since silence in their place would pass for the take."""
    try:
        with path.open("rb") as file:
            file.seek(offset * SAMPLE_BYTES)
            pcm = file.read(samples * SAMPLE_BYTES)
    except OSError:
        raise _loss(path, part) from None
    if len(pcm) < samples * SAMPLE_BYTES:
        raise _loss(path, part)
    return pcm


def append_samples(path: Path, part: Part, offset: int, pcm: bytes) -> None:
    """`offset` is how many samples the file should have already."""
    try:
        with writing_to_disk():
            if not offset:
                path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab" if offset else "xb") as file:
                if file.tell() != offset * SAMPLE_BYTES:
                    raise _loss(path, part)
                file.write(pcm)
    except FileExistsError:
        # What an earlier try left is kept until there is something to put in its place.
        write_whole(path, pcm)
    except FileNotFoundError:
        raise _loss(path, part) from None


def compare_with_file(version: Version, path: Path) -> None:
    """A whole version whose file has another size is damaged. A fragment is as long as it is."""
    size = size_of(path)
    if version.is_whole:
        version.damaged = size != version.samples * SAMPLE_BYTES
    else:
        version.samples = min(version.samples, size // SAMPLE_BYTES)


def _loss(path: Path, part: Part) -> VoiceboothError:
    """A take that is deleted while it is being read loses its whole folder."""
    return damage_to([part]) if path.parent.exists() else no_such_take()
