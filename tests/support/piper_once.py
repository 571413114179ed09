"""Loading each of Piper's voices once a process, since a load costs as much as a long sentence."""

from functools import lru_cache
from pathlib import Path


def share_voices():
    from voicebooth.runtime import piper_voices

    load_afresh = piper_voices.open_voice

    @lru_cache(maxsize=4)
    def loaded(paths, _changed_at):
        return load_afresh(*paths)

    def load(*paths):
        return loaded(paths, tuple(Path(path).stat().st_mtime_ns for path in paths))

    piper_voices.open_voice = load
