"""An evaluation from its plan to its report. Run again, it keeps what it knows is unchanged."""

import asyncio
import hashlib
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

from voicebooth.core.errors import Conflict, InvalidInput, TooLarge
from voicebooth.core.settings import Settings
from voicebooth.core.tasks import side_by_side
from voicebooth.listening.methods import counted
from voicebooth.listening.plans.items import Item
from voicebooth.listening.plans.plan import Lineup, System
from voicebooth.listening.score_sheet import ADVISED_LINES, Measure, ScoreSheet
from voicebooth.listening.scores.clips import Clips, check_systems, gather_clips
from voicebooth.listening.scores.references import References
from voicebooth.listening.scores.result import (
    FIGURE,
    REPORT,
    RESULT,
    ROWS,
    Evaluation,
    ScoredClip,
    Summary,
)
from voicebooth.listening.scores.scorer import ANSWERS, Scorer, Scorers, open_scorer
from voicebooth.listening.scores.store import Evaluations
from voicebooth.listening.scores.worker import Question
from voicebooth.studio.audio.decode import decode_recording
from voicebooth.studio.batch.manifest import MANIFEST, Manifest
from voicebooth.studio.checks.words import word_error_rate
from voicebooth.studio.script.preparing import as_heard
from voicebooth.studio.storage.bucket.keeper import open_library
from voicebooth.studio.storage.files import working_in, write_whole
from voicebooth.studio.synthesis.base import OnProgress, OnWait, Synthesizer
from voicebooth.studio.synthesis.opening import open_synthesizer
from voicebooth.studio.synthesis.orders import Orders

_RESULTS = (RESULT, REPORT, FIGURE, ROWS)
# Says that the clips are those of a finished evaluation, while its result is away.
_FINISHED = ".finished"
_FAILURES_SHOWN = 3
_LINES_OF_CONTEXT = 40


async def evaluate_into(
    settings: Settings,
    plan: Lineup,
    folder: Path,
    scorers: Scorers,
    on_progress: OnProgress,
    on_wait: OnWait,
    *,
    consent: bool,
    reuse: bool,
) -> Evaluation:
    """Afterwards this machine's page lists it."""
    async with open_synthesizer(settings, on_wait, consent=consent) as synthesizer:
        result = await evaluate(synthesizer, plan, folder.absolute(), scorers, on_progress, reuse)
    with open_library(settings) as database:
        Evaluations(database).note(plan.title, folder)
    return result


async def evaluate(
    synthesizer: Synthesizer,
    plan: Lineup,
    folder: Path,
    scorers: Scorers,
    on_progress: OnProgress,
    reuse: bool = False,
) -> Evaluation:
    """Once it has finished, attached and outside servers are asked again, unless to `reuse`."""
    async with Orders(synthesizer) as orders:
        references = References(orders, plan)
        await references.open()
        await check_systems(orders, plan)
        with working_in(folder):
            _refuse_others_files(folder)
            async with open_scorer(folder, scorers) as scorer:
                # A model that cannot be had is better known before the clips are made.
                on_progress("Loading the scoring models", 0, 0)
                await scorer.load(_questions(scorers, "words", b"voice", ""))
                await asyncio.to_thread(_set_aside_earlier_run, folder, reuse)
                clips = await gather_clips(orders, plan, folder, on_progress)
                context = " ".join(item.text for item in plan.sentences[:_LINES_OF_CONTEXT])
                scoring = _Scoring(scorer, scorers, references, clips, as_heard(context))
                scored = await scoring.run(plan, on_progress)
            return await asyncio.to_thread(_conclude, plan, folder, scorers, clips, scored)


def _refuse_others_files(folder: Path) -> None:
    if not any((folder / name).exists() for name in (ANSWERS, RESULT)):
        for name in (name for name in _RESULTS if (folder / name).exists()):
            raise Conflict(f"{folder / name} would be written over. Choose another folder.")


def _set_aside_earlier_run(folder: Path, reuse: bool) -> None:
    if (folder / RESULT).exists():
        write_whole(folder / _FINISHED, b"")
    # Its result may not be about the clips that this one leaves.
    for name in _RESULTS:
        (folder / name).unlink(missing_ok=True)
    if (folder / _FINISHED).exists() and not reuse:
        for manifest in folder.glob(f"clips/*/{MANIFEST}"):
            Manifest(manifest.parent).expire_remote()
        (folder / _FINISHED).unlink()


def _questions(
    scorers: Scorers, words: str, reference: bytes | None, context: str
) -> list[Question]:
    asked = {
        "wer": words and Question("heard", scorers.whisper, words, context=context),
        "likeness": reference and Question("likeness", scorers.likeness, reference=reference),
        "quality": Question("quality"),
    }
    return [
        asked_for for score in scorers.wanted if isinstance(asked_for := asked[score], Question)
    ]


@dataclass(frozen=True)
class _Scoring:
    scorer: Scorer
    scorers: Scorers
    references: References
    clips: dict[str, Clips]
    context: str

    async def run(self, plan: Lineup, on_progress: OnProgress) -> list[ScoredClip]:
        scored: dict[tuple[str, str], ScoredClip] = {}
        wanted = [*product(plan.sentences, plan.systems)]

        async def score(task: tuple[Item, System]) -> None:
            item, system = task
            try:
                clip = await self._score(item, system)
            except (InvalidInput, TooLarge) as error:
                clip = ScoredClip(system=system.name, item=item.id, error=error.message)
            scored[item.id, system.name] = clip
            on_progress("Scoring", len(scored), len(wanted))

        await side_by_side(self.scorer.places + 1, score, wanted)
        return [scored[item.id, system.name] for item, system in wanted]

    async def _score(self, item: Item, system: System) -> ScoredClip:
        clips, words = self.clips[system.name], as_heard(item.text)
        data, row = await asyncio.to_thread(clips.read, item.id), clips.rows.get(item.id)
        wants_likeness = "likeness" in self.scorers.wanted
        reference = await self.references.of(system, item) if wants_likeness else None
        questions = _questions(self.scorers, words, reference, self.context)
        found = await self.scorer.ask(
            data, questions + [Question("checks", text=words)] * (not row)
        )
        facts = row.model_dump() if row else found["checks"]
        heard = found.get("heard")
        values: dict[Measure, float | None] = {
            "wer": None
            if heard is None
            else await asyncio.to_thread(word_error_rate, words, heard),
            "likeness": found.get("likeness"),
            "quality": found.get("quality"),
            "faults": float(bool(facts["findings"])),
            "first_audio_ms": facts.get("first_audio_ms"),
            "real_time_factor": facts.get("real_time_factor"),
        }
        return ScoredClip(
            system=system.name,
            item=item.id,
            sha256=hashlib.sha256(data).hexdigest(),
            seed=facts.get("seed"),
            duration_s=round(facts["duration_s"], 3),
            heard=heard,
            findings=[finding["message"] for finding in facts["findings"]],
            values={name: round(value, 5) for name, value in values.items() if value is not None},
        )


def _conclude(
    plan: Lineup, folder: Path, scorers: Scorers, clips: dict[str, Clips], scored: list[ScoredClip]
) -> Evaluation:
    from voicebooth.listening.scores.comparing import sheet_of, verdict_on
    from voicebooth.listening.scores.report import figure_svg, report_html, rows_csv

    sheet = sheet_of(scored, [system.name for system in plan.systems], scorers.names)
    notes = [*plan.notes, *_on_failures(scored), *_on_gaps(sheet, scorers)]
    notes += _on_twins(scored, clips)
    notes += [f"“{name}”: {note}" for name, own in clips.items() for note in own.notes]
    if reused := sum(row.reused for own in clips.values() for row in own.rows.values()):
        notes.append(f"It reused {counted(reused, 'clip')} from an earlier run.")
    told = {"title": plan.title, "verdict": verdict_on(sheet), "notes": notes, "reused": reused}
    result = Evaluation(
        summary=Summary(**dict(sheet) | told),
        plan=plan,
        folders={name: own.folder for name, own in clips.items()},
        clips=scored,
    )
    figure, rows = figure_svg(result.summary), rows_csv(result)
    page = report_html(result, lambda system, item: clips[system].read(item), figure, rows)
    for name, data in ((FIGURE, figure), (ROWS, rows), (REPORT, page)):
        write_whole(folder / name, data)
    write_whole(folder / RESULT, result.model_dump_json().encode())
    return result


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


def _on_twins(scored: list[ScoredClip], clips: dict[str, Clips]) -> Iterator[str]:
    """By their samples, since a file's tags name its model. Only equal lengths are decoded."""
    lengths = Counter((clip.item, clip.duration_s) for clip in scored)
    alike: dict[tuple[str, bytes], list[str]] = {}
    for clip in scored:
        if clip.duration_s and lengths[clip.item, clip.duration_s] > 1:
            file = io.BytesIO(clips[clip.system].read(clip.item))
            audio = decode_recording(file, longest_s=2 * clip.duration_s + 1, rate_hz=None)
            digest = hashlib.sha256(audio.pcm16()).digest()
            alike.setdefault((clip.item, digest), []).append(clip.system)
    twins = Counter(pair for names in alike.values() for pair in combinations(names, 2))
    for (a, b), count in twins.most_common(_FAILURES_SHOWN):
        yield f"“{a}” and “{b}” have the very same clip for {counted(count, 'line')}."
