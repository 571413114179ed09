"""A take: making it, keeping it, and reading it back."""
