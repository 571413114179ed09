"""What the reports share: their templates, their axes, and sound that needs no other file."""

import base64
import io
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import soundfile
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from voicebooth.core.audio import Audio
from voicebooth.listening import methods
from voicebooth.listening.reports.report import OUTCOME_WORDS, figure, p_text
from voicebooth.listening.score_sheet import SCALES

_MOST_STEPS = 4


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[float]
    is_percent: bool = False

    @classmethod
    def around(cls, low: float, high: float, form: str) -> Self:
        """From a round number to a round number. `form` is how its values are written."""
        least = (high - low or 0.1) / _MOST_STEPS
        power = 10 ** math.floor(math.log10(least))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
        first = math.floor(low / step)
        ticks = [step * n for n in range(first, max(math.ceil(high / step), first + 1) + 1)]
        return cls(ticks[0], ticks[-1], ticks, form.endswith("%"))

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0), 1)

    def at(self, value: float) -> str:
        return f"{100 * self.share(value):.2f}%"

    def label(self, tick: float) -> str:
        return f"{100 * tick:g}%" if self.is_percent else f"{tick:g}"


def render(template: str, **given: object) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"methods": methods, "words": OUTCOME_WORDS, "scales": SCALES}
    templates.globals |= {"figure": figure, "p_text": p_text}
    return templates.get_template(template).render(**given)


def data_url(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def sound_url(audio: Audio) -> str:
    buffer = io.BytesIO()
    soundfile.write(buffer, np.frombuffer(audio.pcm16(), "<i2"), audio.rate_hz, format="FLAC")
    return data_url("audio/flac", buffer.getvalue())
