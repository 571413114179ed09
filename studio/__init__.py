"""From text to a stored take: segments, references, checks and the library."""

from core.moved import keep_old_paths

keep_old_paths()
