"""A small program that fetches weights into the hub's cache. Unlike a thread, it can be stopped.

python download.py HUB_ID_OR_FOLDER '{"OTHER_HUB_ID": ["PATTERN"]}'
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path


def cached(repository: str, patterns: Sequence[str] | None = None) -> Path | None:
    """Its folder in the hub's cache, if it is all there. This asks nothing of the network."""
    from huggingface_hub import snapshot_download

    allowed = list(patterns) if patterns else None
    try:
        found = snapshot_download(repository, allow_patterns=allowed, local_files_only=True)
    except (OSError, ValueError):
        return None
    return Path(found).absolute()


def _fetch(repository: str, patterns: list[str] | None) -> bool:
    from huggingface_hub import snapshot_download

    print(f"Fetching {repository}", flush=True)
    try:
        snapshot_download(repository, allow_patterns=patterns)
    except Exception as error:
        print(f"{type(error).__name__}: {error}", flush=True)
        return False
    return True


def _run(weights: str, others: dict[str, list[str]]) -> int:
    if not Path(weights).is_absolute() and not _fetch(weights, None):
        return 1
    # A checkpoint may bring its own copies of these, so the engine has the last word on them.
    for repository, patterns in others.items():
        _fetch(repository, patterns)
    return 0


if __name__ == "__main__":
    sys.exit(_run(sys.argv[1], json.loads(sys.argv[2])))
