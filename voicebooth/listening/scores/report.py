"""An evaluation as one HTML file, its figure as SVG, and its rows as CSV."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from voicebooth.core.audio import Audio
from voicebooth.listening.plans.control import AGAIN, Reading
from voicebooth.listening.reports.rendering import Axis, data_url, render, sound_url
from voicebooth.listening.score_sheet import SCALES, SCORES, TRAITS, Measure, ScoreSheet
from voicebooth.listening.scores.control import NO_PROOF, control_in_words
from voicebooth.listening.scores.history import Run
from voicebooth.listening.scores.result import FIGURE, ROWS, Evaluation, ScoredClip, Summary
from voicebooth.listening.scores.slices import MOST_GROUPS, labels_of
from voicebooth.listening.scores.worker import opening_of
from voicebooth.studio.lines.tables import write_csv
from voicebooth.studio.script.preparing import as_heard

_WORST_SHOWN = 2
_HEARD_S, _BETWEEN_S = 8, 0.5
_RUNS_SHOWN = 20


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
        spreads={
            score: _spread(summary, score) for score in {pair.score for pair in summary.pairs}
        },
        control=_control(result, read) if summary.control else None,
        most_groups=MOST_GROUPS,
        worst={s.name: [*map(playable, _worst(result, s.name))] for s in summary.systems},
        downloads={
            FIGURE: ("Save the figure (SVG)", data_url("image/svg+xml", figure)),
            ROWS: ("Save the rows (CSV)", data_url("text/csv", rows)),
        },
    ).encode()


def _control(result: Evaluation, read: Callable[[str, str], bytes]) -> dict[str, object]:
    """Every point plays one line: the first of those with the most clips."""
    every = [*result.clips, *result.readings]
    ((line_id, _),) = Counter(c.item for c in every if not c.error).most_common(1) or [("", 0)]
    line = next((item for item in result.plan.sentences if item.id == line_id), None)
    made = {
        (clip.system, clip.reading) for clip in every if clip.item == line_id and not clip.error
    }
    sounds = {}
    for system, reading in made:
        if line and reading and (system, None) in made:
            plain, other = (
                opening_of(read(system, key)) for key in (line.id, Reading(line, reading).id)
            )
            parts = plain, Audio.silence(_BETWEEN_S, plain.rate_hz), other.resampled(plain.rate_hz)
            cut = [Audio(part.samples[: _HEARD_S * part.rate_hz], part.rate_hz) for part in parts]
            sounds[system, reading] = sound_url(Audio.joined(cut))
    responses, axes = result.summary.control, {}
    for trait in TRAITS:
        if shifts := [each.shifts[trait] for each in responses if each.shifts[trait].n]:
            reach = max(max(abs(s.mean or 0) + (s.half_width or 0), s.by_seed or 0) for s in shifts)
            axes[trait] = Axis(-1.05 * (reach or 1), 1.05 * (reach or 1), [0])
    return {
        "readings": [*result.plan.control, AGAIN],
        "axes": axes,
        "sounds": sounds,
        "line": line and (as_heard(line.text) or line.id),
        "words": [*control_in_words(responses)],
        "caution": NO_PROOF,
    }


def history_html(runs: list[Run]) -> str:
    runs = runs[-_RUNS_SHOWN:]
    systems = [system for run in runs for system in run.systems]
    every = ScoreSheet(lines=0, scorers={}, systems=systems, pairs=[])
    axes = {
        score: axis for score, axis in _axes(every).items() if score in (runs[-1].scorers or TRAITS)
    }
    names = list(dict.fromkeys(system.name for system in systems))
    return render("history.html", runs=runs, axes=axes, names=names)


def figure_svg(summary: Summary) -> bytes:
    return render("figure.svg", summary=summary, axes=_axes(summary)).encode()


def rows_csv(result: Evaluation) -> bytes:
    """A column of the list's that has one of our names gets `list_` before it."""
    items = {item.id: item for item in result.plan.sentences}
    labels = {item.id: labels_of(item) for item in items.values()}
    columns = list(dict.fromkeys(name for own in labels.values() for name in own))
    scores = [measure for measure in SCALES if measure not in TRAITS]
    header: tuple[str, ...] = (
        "system",
        "id",
        "text",
        "heard",
        *scores,
        "duration_s",
        "seed",
        "findings",
        "error",
    )
    header += (*TRAITS, "control")
    rows = (
        (
            *(clip.system, clip.item, items[clip.item].text, clip.heard),
            *map(clip.values.get, scores),
            *(clip.duration_s, clip.seed, " ".join(clip.findings), clip.error),
            *(*map(clip.values.get, TRAITS), clip.reading, *map(labels[clip.item].get, columns)),
        )
        for clip in (*result.clips, *result.readings)
    )
    named = (*header, *("list_" * (name in header) + name for name in columns))
    return write_csv(named, (["" if cell is None else cell for cell in row] for row in rows))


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
        low = 0 if SCALES[measure].higher_is_better is False else min(ends)
        axes[measure] = Axis.around(low, max(ends), SCALES[measure].form)
    return axes


def _spread(sheet: ScoreSheet, score: Measure) -> Axis:
    pairs = [pair for pair in sheet.pairs if pair.score == score]
    reach = max((abs(pair.difference) + (pair.half_width or 0) for pair in pairs), default=0)
    reach = max(reach, 10 * SCALES[score].least_step)
    return Axis.around(-reach, reach, SCALES[score].form)
