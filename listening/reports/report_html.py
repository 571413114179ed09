"""A report as one HTML file that needs nothing else: no script, no font, no linked sound."""

import base64
import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import soundfile
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from listening import methods
from listening.reports.report import OUTCOME_WORDS, Report, figure, p_text

ClipFinder = Callable[[str, str], Path]


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[float]

    def at(self, value: float) -> str:
        share = (value - self.low) / (self.high - self.low)
        return f"{100 * min(max(share, 0), 1):.2f}%"


def render_html(report: Report, find_clip: ClipFinder | None = None) -> str:
    """`find_clip` gives the file for an item and a system, so that the worst can be played."""
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html").render(
        report=report,
        methods=methods,
        words=OUTCOME_WORDS,
        figure=figure,
        p_text=p_text,
        scale=_scale_axis(report),
        spread=_axis_round_zero(abs(p.difference) + (p.half_width or 0) for p in report.pairs),
        sound=partial(_data_url, find_clip) if find_clip else None,
    )


def _scale_axis(report: Report) -> Axis:
    low, high = report.method.facts.low, report.method.facts.high
    return Axis(low, high, list(range(low, high + 1, max((high - low) // 5, 1))))


def _axis_round_zero(reaches: Iterable[float]) -> Axis:
    furthest = max(reaches, default=1)
    reach = next((r for r in (0.5, 1, 2, 3, 4, 6, 10, 20, 40, 60) if r >= furthest), 100)
    return Axis(-reach, reach, [reach * half / 2 for half in range(-2, 3)])


def _data_url(find_clip: ClipFinder, item: str, system: str) -> str:
    path = find_clip(item, system)
    buffer = io.BytesIO()
    soundfile.write(buffer, *soundfile.read(path, dtype="int16"), format="FLAC")
    return "data:audio/flac;base64," + base64.b64encode(buffer.getvalue()).decode()
