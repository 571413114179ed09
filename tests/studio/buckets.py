"""Looking into a folder that stands for a bucket, while it may be being written."""

from contextlib import suppress


def contents(folder):
    """Each file's bytes, from a look during which none was renamed or removed."""
    while True:
        with suppress(FileNotFoundError):
            names = sorted(folder.rglob("*"))
            files = {
                path.relative_to(folder).as_posix(): path.read_bytes()
                for path in names
                if not path.is_dir()
            }
            if names == sorted(folder.rglob("*")):
                return files


def holds(folder, words):
    return any(words.encode() in data for data in contents(folder).values())
