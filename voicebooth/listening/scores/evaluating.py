"""An evaluation from its plan to its report. Run again, it keeps what it knows is unchanged."""

import asyncio
import hashlib
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from voicebooth.core.errors import Conflict, InvalidInput, TooLarge
from voicebooth.core.settings import Settings
from voicebooth.core.tasks import side_by_side
from voicebooth.listening.plans.control import Reading
from voicebooth.listening.plans.items import Item
from voicebooth.listening.plans.plan import Lineup, System
from voicebooth.listening.score_sheet import Measure
from voicebooth.listening.scores.clips import Clips, check_systems, gather_clips
from voicebooth.listening.scores.history import HISTORY
from voicebooth.listening.scores.references import References
from voicebooth.listening.scores.result import (
    FIGURE,
    REPORT,
    RESULT,
    ROWS,
    Evaluation,
    ScoredClip,
    system_called,
)
from voicebooth.listening.scores.scorer import ANSWERS, Scorer, Scorers, open_scorer
from voicebooth.listening.scores.store import Evaluations
from voicebooth.listening.scores.worker import Question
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
    baseline: str | None = None,
) -> Evaluation:
    """Afterwards this machine's page lists it."""
    async with open_synthesizer(settings, on_wait, consent=consent) as synthesizer:
        result = await evaluate(
            synthesizer, plan, folder.absolute(), scorers, on_progress, reuse, baseline
        )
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
    baseline: str | None = None,
) -> Evaluation:
    """Once it has finished, attached and outside servers are asked again, unless to `reuse`.

    With no `baseline`, it is the first system.
    """
    if plan.control and not scorers.traits:
        raise InvalidInput("A control check measures the delivery, so that cannot be skipped.")
    names = [system.name for system in plan.systems]
    baseline = names[0] if baseline is None else system_called(baseline, names)
    async with Orders(synthesizer, unmarked=True) as orders:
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

            def concluded() -> Evaluation:
                # The statistics take a second to import: not at a server's start, nor in its loop.
                from voicebooth.listening.scores.concluding import conclude

                return conclude(plan, folder, scorers, clips, scored, baseline)

            return await asyncio.to_thread(concluded)


def _refuse_others_files(folder: Path) -> None:
    if not any((folder / name).exists() for name in (ANSWERS, RESULT)):
        for name in (name for name in (*_RESULTS, HISTORY) if (folder / name).exists()):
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
        tries = [(item, None) for item in plan.sentences] + [
            (r.line, r.name) for r in plan.readings
        ]
        wanted = [*product(tries, plan.systems)]
        scored: dict[int, ScoredClip] = {}

        async def score(place: int) -> None:
            (item, reading), system = wanted[place]
            try:
                clip = await self._score(item, reading, system)
            except (InvalidInput, TooLarge) as error:
                clip = ScoredClip(system=system.name, item=item.id, error=error.message)
            scored[place] = clip.model_copy(update={"reading": reading})
            on_progress("Scoring", len(scored), len(wanted))

        await side_by_side(self.scorer.places + 1, score, range(len(wanted)))
        return [scored[place] for place in range(len(wanted))]

    async def _score(self, item: Item, reading: str | None, system: System) -> ScoredClip:
        clips, words = self.clips[system.name], as_heard(item.text)
        clip_id = Reading(item, reading).id if reading else item.id
        data, row = await asyncio.to_thread(clips.read, clip_id), clips.rows.get(clip_id)
        wants_likeness = "likeness" in self.scorers.wanted
        reference = await self.references.of(system, item) if wants_likeness else None
        questions = _questions(self.scorers, words, reference, self.context)
        questions += [Question("delivery", text=words)] * bool(self.scorers.traits)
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
            **{trait: found["delivery"].get(trait) for trait in self.scorers.traits},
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
