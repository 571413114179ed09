"""The owner's routes for making, running and reading listening tests."""

import asyncio
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel

from voicebooth.api.dependencies import TheStudio, require_owner
from voicebooth.api.leaving import while_connected
from voicebooth.api.routes.listener import TheStore
from voicebooth.api.routes.listening_form import FormChoices, ListOnForm, form_of
from voicebooth.api.routes.systems import model_choices
from voicebooth.api.uploads import uploaded_file
from voicebooth.core.errors import NotFound
from voicebooth.core.people import OWNER
from voicebooth.listening import results
from voicebooth.listening.background import Background
from voicebooth.listening.limits import MAX_RATINGS_FILE_MB, MAX_TEXT_FILE_MB, MAX_ZIP_MB
from voicebooth.listening.making.editing import edit_draft, require_draft
from voicebooth.listening.making.freezing import freeze, read_clip
from voicebooth.listening.making.sources import check_sources
from voicebooth.listening.making.uploads import (
    add_list,
    add_upload,
    locate_for_edit,
    locate_upload,
    sweep_uploads,
)
from voicebooth.listening.methods import Method
from voicebooth.listening.panel import listeners
from voicebooth.listening.plans.plan import Plan
from voicebooth.listening.plans.plan_input import parse_form_as
from voicebooth.listening.reports.report_html import render_html
from voicebooth.listening.review import Review, Sentence, review, sentences_of
from voicebooth.listening.store import StoredTest
from voicebooth.studio.lines.reading import LARGEST_LIST_MB
from voicebooth.studio.workers import WithImports, Workers

router = APIRouter(
    prefix="/api/listening", include_in_schema=False, dependencies=[Depends(require_owner)]
)


class ReportPage(BaseModel):
    html: str


class LiveReview(Review):
    """`waiting` is why there is no new clip yet, and is `None` unless clips are being made."""

    making: bool
    waiting: str | None


async def _background(request: Request, studio: TheStudio) -> Background:
    if not hasattr(request.app.state, "listening"):
        request.app.state.listening = Background(studio)
    background: Background = request.app.state.listening
    return background


def _test(test_id: str, store: TheStore) -> StoredTest:
    return store.get(test_id)


Making = Annotated[Background, Depends(_background)]
TheTest = Annotated[StoredTest, Depends(_test)]


@router.get("/choices")
async def choices(studio: TheStudio) -> FormChoices:
    return await asyncio.to_thread(FormChoices.of, studio, await model_choices(studio, OWNER))


@router.post("/lists")
async def upload_list(
    request: Request, store: TheStore, name: Annotated[str, Query(max_length=255)]
) -> ListOnForm:
    """`name` is the file's own, whose ending says whether it is a zip."""
    is_zip = name.lower().endswith(".zip")
    async with uploaded_file(request, MAX_ZIP_MB if is_zip else LARGEST_LIST_MB) as file:
        return await asyncio.to_thread(lambda: ListOnForm.of(add_list(store, file, is_zip), name))


@router.post("/uploads")
async def upload_zip(request: Request, store: TheStore) -> dict[str, str | list[str]]:
    async with uploaded_file(request, MAX_ZIP_MB) as file:
        folder, names = await asyncio.to_thread(add_upload, store, file)
    return {"folder": folder, "names": names}


@router.post("/report")
async def report_on_file(
    request: Request, title: Annotated[str, Query(max_length=255)], method: Method | None = None
) -> ReportPage:
    workers: Workers = request.app.state.studio.workers
    async with (
        uploaded_file(request, MAX_RATINGS_FILE_MB) as file,
        while_connected(request),
        workers.turn(OWNER) as run,
    ):
        ratings_file = await asyncio.to_thread(file.read)
        job = partial(results.report_on_file, ratings_file, title, method)
        found = await run(WithImports(("voicebooth.listening.reports.analysis",), job))
        return ReportPage(html=await run(partial(render_html, found)))


@router.get("/tests")
def list_tests(store: TheStore) -> list[results.Summary]:
    sweep_uploads(store)
    return results.summaries(store)


@router.post("/tests")
async def create(
    request: Request,
    studio: TheStudio,
    store: TheStore,
    making: Making,
) -> dict[str, str]:
    async with uploaded_file(request, MAX_TEXT_FILE_MB) as file:
        form = file.read()

    def add() -> StoredTest:
        plan = parse_form_as(Plan, form, partial(locate_upload, store))
        check_sources(studio, plan)
        return store.add(plan)

    test = await asyncio.to_thread(add)
    making.begin_test(test)
    return {"id": test.id}


@router.get("/tests/{test_id}")
def show(test_id: str, store: TheStore, making: Making) -> LiveReview:
    # Read first: if the work ends meanwhile, the page only asks once more.
    progress = making.progress.get(test_id)
    waiting = progress.stage if progress else None
    found = review(store, store.get(test_id))
    return LiveReview(**dict(found), making=waiting is not None, waiting=waiting)


@router.get("/tests/{test_id}/plan")
def plan_to_edit(test: TheTest, store: TheStore) -> dict[str, Any]:
    require_draft(test)
    return form_of(store, test.plan)


@router.put("/tests/{test_id}")
async def edit(
    request: Request, test: TheTest, studio: TheStudio, store: TheStore, making: Making
) -> dict[str, str]:
    require_draft(test)
    async with uploaded_file(request, MAX_TEXT_FILE_MB) as file:
        form = file.read()
    locate = partial(locate_for_edit, store, test.plan)
    plan = await asyncio.to_thread(parse_form_as, Plan, form, locate, test.plan.sentences)
    making.begin_test(await asyncio.to_thread(edit_draft, studio, store, test, plan))
    return {"id": test.id}


@router.post("/tests/{test_id}/leave-out")
def leave_out(item: str, test: TheTest, store: TheStore) -> None:
    store.set_left_out(test, [item], True)


@router.post("/tests/{test_id}/put-back")
def put_back(item: str, test: TheTest, store: TheStore) -> None:
    store.set_left_out(test, [item], False)


@router.post("/tests/{test_id}/make")
async def make(test: TheTest, making: Making, again: Literal["all"] | int | None = None) -> None:
    """Carry on, and with `again` also remake one flagged clip or all of them."""
    making.begin_test(test, lambda clip: again in ("all", clip.number))


@router.post("/tests/{test_id}/stop")
async def stop(test: TheTest, making: Making) -> None:
    await making.stop(test.id)


@router.get("/tests/{test_id}/clips")
def every_clip(test: TheTest, store: TheStore) -> list[Sentence]:
    return sentences_of(test, store.clips(test))


@router.get("/tests/{test_id}/clips/{number}")
def draft_clip(number: int, test: TheTest) -> Response:
    if not test.draft_path(number).exists():
        raise NotFound("This draft has no such clip.")
    return Response(read_clip(test.draft_path(number)).wav(), media_type="audio/wav")


@router.post("/tests/{test_id}/open")
def open_test(test: TheTest, store: TheStore, leave_out_failed: bool = False) -> None:
    if test.status == "draft":
        freeze(store, test, leave_out_failed)
    else:
        store.set_closed(test, False)


@router.post("/tests/{test_id}/close")
def close_test(test: TheTest, store: TheStore) -> None:
    store.set_closed(test, True)


@router.post("/tests/{test_id}/preview")
def preview(test: TheTest, store: TheStore) -> dict[str, str]:
    return {"link": listeners.preview_link(store, test)}


@router.get("/tests/{test_id}/report")
def report(test: TheTest, store: TheStore) -> ReportPage:
    found = results.report_of(store, test)
    return ReportPage(html=render_html(found, partial(store.frozen_clip, test)))


@router.get("/tests/{test_id}/ratings")
def ratings(test: TheTest, store: TheStore) -> Response:
    return Response(results.export_csv(store, test), media_type="text/csv")


@router.delete("/tests/{test_id}")
async def delete(test: TheTest, store: TheStore, making: Making) -> None:
    await making.stop(test.id)
    await asyncio.to_thread(store.delete, test)
