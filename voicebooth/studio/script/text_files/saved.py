"""From the bytes of a file that somebody saved to its text, or a refusal that says why not."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from voicebooth.core.errors import InvalidInput, TooLarge, VoiceboothError

ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"

_TERMINAL_CODE = r"\x1b\[[0-9;]*[mK]"


def decode_text(data: bytes, what: str) -> str:
    import chardet

    # Only for the guess, since in UTF-16 the same bytes can be parts of letters.
    plain = re.sub(_TERMINAL_CODE.encode(), b"", data)
    found = chardet.detect(plain, max_bytes=len(plain) + 1, prefer_superset=True)
    if not found["encoding"]:
        raise InvalidInput(f"{what} is not text. Save it as text, in UTF-8.", param="file")
    if plain and found["confidence"] < chardet.MINIMUM_THRESHOLD:
        raise InvalidInput(
            f"{what} is in an older encoding, and it is not clear which. Save it again as UTF-8: "
            "in Excel as “CSV UTF-8”, and in Notepad under Save As, Encoding.",
            param="file",
        )
    return re.sub(_TERMINAL_CODE, "", data.decode(found["encoding"], "replace"))


def is_office_file(data: bytes, main_part: bytes) -> bool:
    """By its content, since a name may say otherwise."""
    return data.startswith(ZIP) and main_part in data


@contextmanager
def office_file(data: bytes, what: str, most_mb: int) -> Iterator[io.BytesIO]:
    """For a library to read. `most_mb` is how much XML it may unpack to."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as parts:
            size = sum(
                part.file_size for part in parts.infolist() if "/media/" not in part.filename
            )
        if size > most_mb * 1_000_000:
            raise TooLarge(f"{what} unpacks to over {most_mb} MB. Split it up.", param="file")
        yield io.BytesIO(data)
    except (VoiceboothError, MemoryError):
        raise
    except Exception as error:
        # These libraries let through whatever their parsers raise.
        raise InvalidInput(
            f"{what} is damaged. Open it and save it again.", param="file"
        ) from error
