"""Downloading for an engine, launching it, and ending it."""
