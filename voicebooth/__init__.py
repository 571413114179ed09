"""Voicebooth for notebooks and scripts. docs/reference/python.md describes it.

Each function blocks until it is done, and works inside a running event loop too. Keywords beyond
those named are settings, such as `server`, `engine` or `data_dir`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

# ruff: noqa: F403, F405
__all__ = [
    "BatchResult",
    "EvaluationResult",
    "ListeningResult",
    "Speech",
    "VoiceboothError",
    "batch",
    "evaluate",
    "report",
    "say",
]

if TYPE_CHECKING:
    from voicebooth.notebook import *
else:
    # The command and its workers import this package too, and need none of those.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("voicebooth.notebook"), name)

    def __dir__():
        return __all__
