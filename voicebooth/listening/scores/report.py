"""An evaluation as one HTML file, its figure as SVG, and its rows as CSV."""

from collections.abc import Callable
from dataclasses import dataclass

from voicebooth.listening.reports.rendering import Axis, data_url, render, sound_url
from voicebooth.listening.score_sheet import SCALES, SCORES, Measure, ScoreSheet
from voicebooth.listening.scores.result import FIGURE, ROWS, Evaluation, ScoredClip, Summary
from voicebooth.listening.scores.worker import opening_of
from voicebooth.studio.lines.tables import write_csv
from voicebooth.studio.script.preparing import as_heard

_WORST_SHOWN = 2


@dataclass(frozen=True)
class Worst:
    clip: ScoredClip
    text: str
    sound: str


def report_html(
    result: Evaluation, read: Callable[[str, str], bytes], figure: bytes, rows: bytes
) -> bytes:
    """`read` gives the file of a system's line."""
    texts = {item.id: as_heard(item.text) for item in result.plan.sentences}

    def playable(clip: ScoredClip) -> Worst:
        audio = opening_of(read(clip.system, clip.item))
        return Worst(clip, texts[clip.item], sound_url(audio))

    summary = result.summary
    return render(
        "evaluation.html",
        summary=summary,
        axes=_axes(summary),
        spreads={score: _spread(summary, score) for score in summary.scorers},
        worst={s.name: [*map(playable, _worst(result, s.name))] for s in summary.systems},
        downloads={
            FIGURE: ("Save the figure (SVG)", data_url("image/svg+xml", figure)),
            ROWS: ("Save the rows (CSV)", data_url("text/csv", rows)),
        },
    ).encode()


def figure_svg(summary: Summary) -> bytes:
    return render("figure.svg", summary=summary, axes=_axes(summary)).encode()


def rows_csv(result: Evaluation) -> bytes:
    texts = {item.id: item.text for item in result.plan.sentences}
    header = ("system", "id", "text", "heard", *SCALES, "duration_s", "seed", "findings", "error")
    rows = (
        (
            *(clip.system, clip.item, texts[clip.item], clip.heard),
            *(clip.values.get(measure) for measure in SCALES),
            *(clip.duration_s, clip.seed, " ".join(clip.findings), clip.error),
        )
        for clip in result.clips
    )
    return write_csv(header, (["" if cell is None else cell for cell in row] for row in rows))


def _worst(result: Evaluation, name: str) -> list[ScoredClip]:
    own = [clip for clip in result.clips if clip.system == name]
    worst: dict[str, ScoredClip] = {}
    for score in SCORES:
        # A line with no word errors is not among the worst, even if none has any.
        have = [
            clip
            for clip in own
            if clip.values.get(score, 0) or (score != "wer" and score in clip.values)
        ]
        have.sort(key=lambda clip: clip.values[score], reverse=not SCALES[score].higher_is_better)
        worst |= {clip.item: clip for clip in have[:_WORST_SHOWN]}
    return list(worst.values())


def _axes(sheet: ScoreSheet) -> dict[Measure, Axis]:
    axes = {}
    for measure in sheet.measures:
        means = [system.scores[measure] for system in sheet.systems]
        ends = [
            mean.mean + sign * (mean.half_width or 0)
            for mean in means
            if mean.mean is not None
            for sign in (-1, 1)
        ]
        # None of those for which less is better can be under nothing.
        low = min(ends) if SCALES[measure].higher_is_better else 0
        axes[measure] = Axis.around(low, max(ends), SCALES[measure].form)
    return axes


def _spread(sheet: ScoreSheet, score: Measure) -> Axis:
    pairs = [pair for pair in sheet.pairs if pair.score == score]
    reach = max((abs(pair.difference) + (pair.half_width or 0) for pair in pairs), default=0)
    reach = max(reach, 10 * SCALES[score].least_step)
    return Axis.around(-reach, reach, SCALES[score].form)
