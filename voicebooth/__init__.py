"""Voicebooth for notebooks and scripts. docs/reference/python.md describes it.

Each function blocks until it is done, and works inside a running event loop too. Keywords beyond
those named are settings, such as `server`, `engine` or `data_dir`.
"""

from core.errors import VoiceboothError
from studio.batch import Outcome as BatchResult
from voicebooth.functions import batch, evaluate, report, say
from voicebooth.results import EvaluationResult, ListeningResult, Speech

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
