"""What the functions return. Each shows itself in a notebook."""

from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from voicebooth.core.audio import Audio
from voicebooth.listening.reports.report import Report
from voicebooth.listening.scores.result import REPORT, Evaluation, Summary
from voicebooth.studio.synthesis.base import Spoken

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Speech:
    """Mono `samples` from -1 to 1. `facts` has the model, seed, timings, findings and warnings."""

    samples: NDArray[np.float32] = field(repr=False)
    rate_hz: int
    facts: Spoken

    def _repr_html_(self) -> str:
        from voicebooth.listening.reports.rendering import sound_url

        sound = sound_url(Audio(self.samples, self.rate_hz))
        return f'<audio controls src="{sound}"></audio><p>{escape(self.facts.title)}</p>'


@dataclass(frozen=True)
class EvaluationResult:
    """`summary` is what `evaluate --json` prints."""

    folder: Path
    summary: Summary

    def rows(self) -> "pd.DataFrame":
        """One for each system and line, and for each `reading` of a control check."""
        import pandas as pd

        result = Evaluation.read(self.folder)
        clips = result.clips + result.readings
        return pd.DataFrame([clip.model_dump(exclude={"values"}) | clip.values for clip in clips])

    def _repr_html_(self) -> str:
        return _framed((self.folder / REPORT).read_text(encoding="utf-8"))


@dataclass(frozen=True)
class ListeningResult:
    """`summary` is what `listening report --json` prints, and `html` the whole report."""

    summary: Report
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return _framed(self.html)


def _framed(page: str) -> str:
    """So that the report's styles stay out of the notebook's."""
    return f'<iframe srcdoc="{escape(page)}" style="width:100%;height:80vh;border:0"></iframe>'
