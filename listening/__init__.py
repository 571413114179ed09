"""Blind listening tests, from a plan to a verdict."""

from core.moved import keep_old_paths

keep_old_paths()
