"""The owner's routes for running evaluations, reading them, and taking them on to listeners."""

import asyncio
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Request

from voicebooth.api.dependencies import TheStudio, require_owner
from voicebooth.api.routes.listener import TheStore
from voicebooth.api.routes.listening import Making, ReportPage
from voicebooth.api.uploads import uploaded_file
from voicebooth.core.errors import Conflict, NotFound
from voicebooth.listening.limits import MAX_ITEMS, MAX_TEXT_FILE_MB
from voicebooth.listening.making.sources import check_sources
from voicebooth.listening.making.uploads import locate_upload
from voicebooth.listening.plans.plan import Lineup
from voicebooth.listening.plans.plan_input import parse_form_as
from voicebooth.listening.score_sheet import ScoreSheet
from voicebooth.listening.scores.clips import check_systems
from voicebooth.listening.scores.handover import Choice, plan_from
from voicebooth.listening.scores.history import history_of
from voicebooth.listening.scores.result import REPORT, Evaluation
from voicebooth.listening.scores.scorer import Scorers
from voicebooth.listening.scores.store import StoredEvaluation
from voicebooth.listening.store import StoredTest
from voicebooth.studio.synthesis.local import LocalSynthesizer
from voicebooth.studio.synthesis.orders import Orders

router = APIRouter(
    prefix="/api/listening/evaluations",
    include_in_schema=False,
    dependencies=[Depends(require_owner)],
)


class EvaluationReport(ReportPage):
    sheet: ScoreSheet
    history: str | None
    has_emotions: bool
    most_lines: int = MAX_ITEMS


def _stored(evaluation_id: str, making: Making) -> StoredEvaluation:
    return making.evaluations.get(evaluation_id)


Stored = Annotated[StoredEvaluation, Depends(_stored)]


@router.get("")
def list_evaluations(making: Making) -> list[dict[str, object]]:
    return [show(stored.id, making) for stored in making.evaluations.all()]


@router.post("")
async def create(
    request: Request, studio: TheStudio, store: TheStore, making: Making
) -> dict[str, str]:
    Scorers.of(studio.settings)
    async with uploaded_file(request, MAX_TEXT_FILE_MB) as file:
        form = file.read()
    plan = await asyncio.to_thread(parse_form_as, Lineup, form, partial(locate_upload, store))
    async with Orders(LocalSynthesizer(studio)) as orders:
        await check_systems(orders, plan)
    stored = await asyncio.to_thread(making.evaluations.add, plan)
    making.begin_evaluation(stored, plan)
    return {"id": stored.id}


@router.get("/{evaluation_id}")
def show(evaluation_id: str, making: Making) -> dict[str, object]:
    """`folder` is given for one that a command made. `progress` is None unless it is running."""
    # Read first: if the work ends meanwhile, the page only asks once more.
    progress = making.progress.get(evaluation_id)
    stored = making.evaluations.get(evaluation_id)
    return {
        "id": stored.id,
        "title": stored.title,
        "created_at": stored.created_at,
        "folder": None if stored.is_ours else str(stored.folder),
        "finished": stored.is_finished and not progress,
        "problem": stored.problem,
        "progress": progress,
    }


@router.get("/{evaluation_id}/report")
def report(stored: Stored, making: Making) -> EvaluationReport:
    from voicebooth.listening.scores.report import history_html

    result = Evaluation.read(stored.folder)
    if not (path := stored.folder / REPORT).exists():
        raise NotFound("This evaluation's report has been deleted. Run the evaluation again.")
    runs = history_of(result, (each.folder for each in making.evaluations.all()))
    emotions = {*result.plan.control, *map(result.plan.emotion_of, result.plan.sentences)} - {None}
    return EvaluationReport(
        html=path.read_text(encoding="utf-8"),
        sheet=result.summary,
        has_emotions=len(emotions) > 1,
        history=history_html(runs) if len(runs) > 1 else None,
    )


@router.post("/{evaluation_id}/run")
async def run(stored: Stored, making: Making, reuse: bool = False) -> None:
    if not stored.is_ours:
        raise Conflict("A command made this evaluation. Run that command again.")
    plans = await asyncio.to_thread(making.evaluations.plans)
    making.begin_evaluation(stored, plans[stored.id], reuse)


@router.post("/{evaluation_id}/stop")
async def stop(stored: Stored, making: Making) -> None:
    await making.stop(stored.id)


@router.post("/{evaluation_id}/test")
async def make_test(
    choice: Choice, stored: Stored, studio: TheStudio, store: TheStore, making: Making
) -> dict[str, str]:
    def add() -> StoredTest:
        plan = plan_from(stored.folder, choice)
        check_sources(studio, plan)
        return store.add(plan)

    test = await asyncio.to_thread(add)
    making.begin_test(test)
    return {"id": test.id}


@router.delete("/{evaluation_id}")
async def delete(stored: Stored, making: Making) -> None:
    await making.stop(stored.id)
    await asyncio.to_thread(making.evaluations.delete, stored)
