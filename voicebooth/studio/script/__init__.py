"""A text as the studio reads it: checked at once, then split into segments as they are needed."""

from voicebooth.studio.script.reading import Script, Segment, read_script

__all__ = ["Script", "Segment", "read_script"]
