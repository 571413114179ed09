"""The `voicebooth` command."""

from core.moved import keep_old_paths

keep_old_paths()
