"""Launching engines on this machine, and sharing its GPUs between them."""
