"""One validated request in, audio chunks out."""
