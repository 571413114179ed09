"""A text as the studio reads it: checked at once, then split into segments as they are needed."""

from voicebooth.studio.script.reading import Script, Segment, read_script
from voicebooth.studio.script.tags import LONGEST_PAUSE_S

__all__ = ["LONGEST_PAUSE_S", "Script", "Segment", "read_script"]
