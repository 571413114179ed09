"""A text as the studio reads it: checked at once, then split into segments as they are needed."""

from studio.script.reading import Script, Segment, read_script
from studio.script.tags import LONGEST_PAUSE_S

__all__ = ["LONGEST_PAUSE_S", "Script", "Segment", "read_script"]
