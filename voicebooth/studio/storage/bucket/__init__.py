"""Keeping the library in a bucket: storage that lasts, but is no place for a live database."""
