"""One validated request in, audio chunks out."""

from core.moved import keep_old_paths

keep_old_paths()
