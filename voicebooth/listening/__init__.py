"""Blind listening tests, from a plan to a verdict."""
