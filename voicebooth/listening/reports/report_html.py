"""A report as one HTML file that needs nothing else: no script, no font, no linked sound."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from voicebooth.listening.reports.rendering import Axis, render, sound_url
from voicebooth.listening.reports.report import CHANCE_WORDS, Report
from voicebooth.studio.storage.sound_files import read_whole

ClipFinder = Callable[[str, str], Path]


def render_html(report: Report, find_clip: ClipFinder | None = None) -> str:
    """`find_clip` gives the file for an item and a system, so that the worst can be played."""
    return render(
        "report.html",
        report=report,
        chance_words=CHANCE_WORDS,
        scale=_scale_axis(report),
        spread=_axis_round_zero(
            abs(p.difference) + (p.half_width or 0) for p in report.shown.pairs
        ),
        sound=partial(_data_url, find_clip) if find_clip else None,
    )


def _scale_axis(report: Report) -> Axis:
    low, high = report.method.facts.low, report.method.facts.high
    return Axis(low, high, list(range(low, high + 1, max((high - low) // 5, 1))))


def _axis_round_zero(reaches: Iterable[float]) -> Axis:
    furthest = max(reaches, default=1)
    reach = next((r for r in (0.5, 1, 2, 3, 4, 6, 10, 20, 40, 60) if r >= furthest), 100)
    return Axis(-reach, reach, [reach * half / 2 for half in range(-2, 3)])


def _data_url(find_clip: ClipFinder, item: str, system: str) -> str | None:
    audio = read_whole(find_clip(item, system))
    return sound_url(audio) if audio else None
