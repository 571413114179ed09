"""From text to a stored take: segments, references, checks and the library."""
