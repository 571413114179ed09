"""Resemble AI's PerTh watermark: putting it into speech, and finding it in a file."""
