"""`voicebooth listening`."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer, confirm

from voicebooth.cli.listening.making import create_from
from voicebooth.cli.listening.output import print_clips, print_link, print_report, print_review
from voicebooth.cli.opening import own_settings
from voicebooth.cli.options import Checkpoints, Engines
from voicebooth.cli.terminal import print_table
from voicebooth.core.errors import InvalidInput
from voicebooth.core.settings import load_settings
from voicebooth.listening import results
from voicebooth.listening.limits import MAX_RATINGS_FILE_MB
from voicebooth.listening.making.freezing import freeze
from voicebooth.listening.methods import ADVISED_ITEMS, Method
from voicebooth.listening.plans.plan import Plan
from voicebooth.listening.plans.plan_input import EXAMPLE_PLAN, load_as
from voicebooth.listening.reports.report_html import render_html
from voicebooth.listening.results import export_csv, summaries
from voicebooth.listening.review import review, sentences_of
from voicebooth.listening.scores.handover import Choice, plan_from
from voicebooth.listening.store import Store
from voicebooth.studio.lines.tables import read_file
from voicebooth.studio.storage.bucket.keeper import open_library
from voicebooth.studio.storage.files import protect_inputs, write_whole

app = Typer(help="Make blind listening tests, and report on them.", no_args_is_help=True)

TestId = Annotated[str, Argument(metavar="TEST", help="The test's id, as `list` shows it.")]


@app.command()
def example() -> None:
    """Print a plan that compares two Piper voices, to run as it is or to edit."""
    print(EXAMPLE_PLAN.read_text(encoding="utf-8"), end="")


@app.command()
def create(
    plan: Annotated[Path, Argument(help="A YAML plan; see `example`.")],
    again: Annotated[bool, Option("--again", help="Remake failed and doubtful clips.")] = False,
    engine: Engines = None,
    checkpoint: Checkpoints = None,
) -> None:
    """Make a plan's clips and, if all are sound, open the test. Run it again to resume."""
    asyncio.run(create_from(load_as(Plan, plan), again, engine=engine, checkpoint=checkpoint))


@app.command("from-evaluation")
def from_evaluation(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder that `evaluate` wrote.")],
    system: Annotated[
        list[str] | None, Option(metavar="NAME", help="A system to hear. Repeatable. [all]")
    ] = None,
    lines: Annotated[
        int, Option(min=1, help="How many to draw. For `emotion`, sentences.")
    ] = ADVISED_ITEMS,
    method: Annotated[Method | None, Option(case_sensitive=False, help="[the plan's]")] = None,
    question: Annotated[str | None, Option(help="What to ask. [the plan's]")] = None,
) -> None:
    """Make a test of the clips that an evaluation scored, with lines drawn at random."""
    choice = Choice(systems=system or [], lines=lines, method=method, question=question)
    asyncio.run(create_from(plan_from(folder, choice), again=False))


@app.command("open")
def open_test(
    test: TestId,
    leave_out_failed: Annotated[
        bool, Option("--leave-out-failed", help="Drop, for all, sentences that a system failed on.")
    ] = False,
    leave_out_doubtful: Annotated[
        bool, Option("--leave-out-doubtful", help="Drop, for all, sentences with a doubtful clip.")
    ] = False,
    leave_out: Annotated[
        list[str] | None, Option(metavar="ID", help="Drop this sentence for all. Can be repeated.")
    ] = None,
    put_back: Annotated[
        list[str] | None,
        Option(metavar="ID", help="Keep this sentence after all. Can be repeated."),
    ] = None,
) -> None:
    """Freeze a draft and open it to listeners, or reopen a closed test."""
    with _own_store() as store:
        found = store.get(test)
        doubtful = [clip.item for clip in store.clips(found) if clip.doubts and leave_out_doubtful]
        if leave_out or put_back or leave_out_doubtful:
            store.set_left_out(found, [*doubtful, *(leave_out or [])], True)
            store.set_left_out(found, put_back or [], False)
        if found.status == "draft":
            freeze(store, found, leave_out_failed)
            found = store.get(test)
            print_review(found, review(store, found))
        else:
            store.set_closed(found, False)
        print_link(found)


@app.command()
def close(test: TestId) -> None:
    """Take no more ratings."""
    with _own_store() as store:
        store.set_closed(store.get(test), True)


@app.command("list")
def list_tests() -> None:
    """List the tests."""
    with _own_store() as store:
        rows = [
            (test.id, test.method, test.status, f"{test.finished} of {test.listeners}", test.title)
            for test in summaries(store)
        ]
    print_table(("Test", "Method", "Status", "Finished", "Title"), rows)


@app.command()
def show(
    test: TestId,
    clips: Annotated[bool, Option("--clips", help="Also list every clip's file.")] = False,
) -> None:
    """Show a test's link, its flagged clips, and who has finished."""
    with _own_store() as store:
        found = store.get(test)
        print_review(found, review(store, found))
        if clips:
            print_clips(found, sentences_of(found, store.clips(found)))
        if found.status != "draft":
            print_link(found)


@app.command()
def export(
    test: TestId,
    output: Annotated[Path | None, Option("--output", "-o", help="Instead of stdout.")] = None,
) -> None:
    """Write every rating as CSV."""
    protect_inputs([output], [], load_settings().data_dir)
    with _own_store() as store:
        table = export_csv(store, store.get(test))
    if output:
        write_whole(output, table)
    else:
        sys.stdout.buffer.write(table)


@app.command()
def report(
    test: Annotated[str | None, Argument(metavar="[TEST]", help="The test's id.")] = None,
    ratings: Annotated[Path | None, Option(help="A CSV in our format or webMUSHRA's.")] = None,
    method: Annotated[
        Method | None, Option(case_sensitive=False, help="How the file's ratings were given.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print JSON instead of tables.")] = False,
    html: Annotated[Path | None, Option(help="Also write the report to this HTML file.")] = None,
) -> None:
    """Give the verdict on a test, or on ratings that were collected elsewhere."""
    protect_inputs([html], [ratings], load_settings().data_dir)
    if test and not (ratings or method):
        with _own_store() as store:
            found = store.get(test)
            result = results.report_of(store, found)
            page = html and render_html(result, partial(store.frozen_clip, found))
    elif ratings and not test:
        data = read_file(ratings, MAX_RATINGS_FILE_MB)
        result = results.report_on_file(data, ratings.stem, method)
        page = html and render_html(result)
    else:
        raise InvalidInput("Give either a test's id, or --ratings FILE with its --method.")
    if html:
        write_whole(html, str(page).encode())
    if json:
        print(result.model_dump_json(indent=2, ensure_ascii=True))
    else:
        print_report(result)


@app.command()
def remove(
    test: TestId, yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Delete a test, with its clips and ratings."""
    with _own_store() as store:
        found = store.get(test)
        if yes or confirm("Delete this test and all its ratings?", abort=True):
            store.delete(found)


@contextmanager
def _own_store() -> Iterator[Store]:
    with open_library(own_settings()) as database:
        yield Store(database)
