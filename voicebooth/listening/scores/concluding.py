"""From an evaluation's scored clips to its result, and the files that hold it."""

import hashlib
import io
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import combinations
from pathlib import Path

from voicebooth.listening.methods import counted
from voicebooth.listening.plans.plan import Lineup
from voicebooth.listening.score_sheet import ADVISED_LINES, ScoreSheet
from voicebooth.listening.scores.clips import Clips
from voicebooth.listening.scores.comparing import sheet_of, verdict_on
from voicebooth.listening.scores.control import responses_in
from voicebooth.listening.scores.decision import decision_on
from voicebooth.listening.scores.history import add_to_history
from voicebooth.listening.scores.report import figure_svg, report_html, rows_csv
from voicebooth.listening.scores.result import (
    FIGURE,
    REPORT,
    RESULT,
    ROWS,
    Evaluation,
    ScoredClip,
    Summary,
)
from voicebooth.listening.scores.scorer import Scorers
from voicebooth.listening.scores.slices import slices_of
from voicebooth.studio.audio.decode import decode_recording
from voicebooth.studio.lines.headed import not_used
from voicebooth.studio.storage.files import write_whole

_FAILURES_SHOWN = 3


def conclude(
    plan: Lineup,
    folder: Path,
    scorers: Scorers,
    clips: dict[str, Clips],
    scored: list[ScoredClip],
    baseline: str,
) -> Evaluation:
    result = Evaluation(
        summary=_summary(plan, scorers, clips, scored, baseline),
        plan=plan,
        folders={name: own.folder for name, own in clips.items()},
        clips=[clip for clip in scored if not clip.reading],
        readings=[clip for clip in scored if clip.reading],
    )
    figure, rows = figure_svg(result.summary), rows_csv(result)
    page = report_html(result, lambda system, item: clips[system].read(item), figure, rows)
    for name, data in ((FIGURE, figure), (ROWS, rows), (REPORT, page)):
        write_whole(folder / name, data)
    add_to_history(folder, result)
    write_whole(folder / RESULT, result.model_dump_json().encode())
    return result


def _summary(
    plan: Lineup, scorers: Scorers, clips: dict[str, Clips], scored: list[ScoredClip], baseline: str
) -> Summary:
    names, plain = [system.name for system in plan.systems], [c for c in scored if not c.reading]
    sheet, twins = sheet_of(plain, names, scorers.names), _twins(plain, clips)
    for system in sheet.systems:
        system.failed = sum(bool(clip.error) for clip in scored if clip.system == system.name)
    sorted_by = {not_used(column) for item in plan.sentences for column in item.columns}
    notes = [note for note in plan.notes if note not in sorted_by]
    notes += [*_on_failures(scored), *_on_gaps(sheet, scorers), *_on_pitch(scored, scorers)]
    for (a, b), count in twins.most_common(_FAILURES_SHOWN):
        notes.append(f"“{a}” and “{b}” have the very same clip for {counted(count, 'line')}.")
    notes += [f"“{name}”: {note}" for name, own in clips.items() for note in own.notes]
    if reused := sum(row.reused for own in clips.values() for row in own.rows.values()):
        notes.append(f"It reused {counted(reused, 'clip')} from an earlier run.")
    summary = Summary(
        **dict(sheet),
        title=plan.title,
        verdict=verdict_on(sheet),
        notes=notes,
        reused=reused,
        made_at=datetime.now().astimezone(),
        sources=[clips[name].source for name in names],
        baseline=baseline,
        control=responses_in(scored, baseline),
        slices=[*slices_of(plan.sentences, plain, names, [*sheet.scorers])],
    )
    for name in names:
        same = twins[name, baseline] + twins[baseline, name]
        if name != baseline:
            summary.decisions.append(decision_on(name, summary, is_twin=0 < same == sheet.lines))
    return summary


def _on_pitch(scored: list[ScoredClip], scorers: Scorers) -> Iterator[str]:
    lacking = Counter(c.system for c in scored if not c.error and "pitch" not in c.values)
    for name, count in lacking.items() if "pitch" in scorers.traits else ():
        clips = counted(count, "clip")
        yield f"“{name}” has {clips} with no pitch, left out of pitch and pitch range."


def _on_failures(scored: list[ScoredClip]) -> Iterator[str]:
    failures: dict[str, dict[str, list[str]]] = {}
    for clip in scored:
        if clip.error:
            failures.setdefault(clip.system, {}).setdefault(clip.error, []).append(clip.item)
    for name, errors in failures.items():
        for error, items in list(errors.items())[:_FAILURES_SHOWN]:
            yield f"“{name}” failed on {counted(len(items), 'line')}, first on {items[0]}. {error}"
    if failures:
        yield (
            "A line that a system failed on is left out for every system, unless that system has "
            f"no clip at all. {ROWS} has each failure."
        )


def _on_gaps(sheet: ScoreSheet, scorers: Scorers) -> Iterator[str]:
    reasons = {
        "wer": "Word errors were not scored"
        + ": the lines have no text." * ("wer" in scorers.wanted),
        "likeness": "Likeness was not scored"
        + ": no line has a reference." * ("likeness" in scorers.wanted),
        "quality": "Quality was not scored",
    }
    if scorers.whisper.lower() == "off":
        reasons["wer"] += ", since Whisper is switched off"
    if sheet.lines:
        yield from (f"{r.rstrip('.')}." for s, r in reasons.items() if s not in sheet.scorers)
    if 0 < sheet.lines < ADVISED_LINES:
        yield f"This rests on {counted(sheet.lines, 'line')}. At least {ADVISED_LINES} are advised."


def _twins(scored: list[ScoredClip], clips: dict[str, Clips]) -> Counter[tuple[str, str]]:
    """By their samples, since a file's tags name its model. Only equal lengths are decoded."""
    lengths = Counter((clip.item, clip.duration_s) for clip in scored)
    alike: dict[tuple[str, bytes], list[str]] = {}
    for clip in scored:
        if clip.duration_s and lengths[clip.item, clip.duration_s] > 1:
            file = io.BytesIO(clips[clip.system].read(clip.item))
            audio = decode_recording(file, longest_s=2 * clip.duration_s + 1, rate_hz=None)
            digest = hashlib.sha256(audio.pcm16()).digest()
            alike.setdefault((clip.item, digest), []).append(clip.system)
    return Counter(pair for names in alike.values() for pair in combinations(names, 2))
