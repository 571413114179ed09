"""The `voicebooth` command."""
