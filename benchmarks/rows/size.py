"""The Library tab, a test's report and the reading of a text, at ten times the usual size."""

import sqlite3
import time
from contextlib import ExitStack, closing
from functools import partial

from benchmarks.figures import at_most, interleave
from benchmarks.pages import our_page
from benchmarks.rig import SENTENCE
from tests.listening import simulated
from voicebooth.listening.methods import Method

_OPEN_LIBRARY = """async (tab) => {
  const list = () => document.querySelector('vb-library [aria-label="Takes"]');
  list()?.replaceChildren();
  const began = performance.now();
  tab.click();
  while (!(list()?.children.length > 1)) await new Promise((resolve) => setTimeout(resolve, 1));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return (performance.now() - began) / 1000;
}"""
_RATINGS_EACH = 40
# Prose, and then what could send a pattern back over the same characters.
_REPEATED = (
    "Mr. Hale paid $12.50 on 3 May, at 9:05 pm. ",
    "Pagó 21 euros el 3 de mayo a las 13:45. ",
    "这座塔有1300年历史，高85.5米。",
    *("a.", "ab@c", "word 1-", "word *[<", "I. V. ", "word 9,"),
)


def library(rig):
    with ExitStack() as stack:
        pages = []
        for takes in (10_000, 1000):
            app = stack.enter_context(rig.new_app())
            _fill_library(app, takes)
            pages.append(stack.enter_context(our_page(rig.browser, app, "Gepard", SENTENCE)))
        found = interleave(11, *(partial(_open_library_s, page) for page in pages))
    yield at_most(1.5, "the Library tab with 10,000 takes, against 1,000", *found)


def report(rig):
    reports = (partial(_report_s, rig.app, _ratings(count)) for count in (20_000, 2000))
    yield at_most(
        12, "a report on 20,000 simulated ratings, against 2,000", *interleave(3, *reports)
    )


def reading(rig):
    figures = []
    for piece in _REPEATED:
        texts = ((piece * length)[:length] for length in (20_000, 2000))
        times = interleave(3, *(partial(_preview_s, rig.app, text) for text in texts))
        figures.append(at_most(12, "reading 20,000 characters, against 2,000 (worst text)", *times))
    yield max(figures, key=lambda figure: figure.value)


def _preview_s(app, text):
    order = {"model": "indextts-2.5", "text": text}
    began = time.perf_counter()
    app.http.post("/api/text/segments", json=order).raise_for_status()
    return time.perf_counter() - began


def _fill_library(app, count):
    """One real take, and copies of its rows."""
    take_id = app.speak("gepard", SENTENCE)[0]["id"]
    with closing(sqlite3.connect(app.data_dir / "voicebooth.db")) as db, db:
        for table in ("takes", "segments", "versions"):
            _, *row = db.execute(f"SELECT * FROM {table}").fetchone()
            copies = ((f"{take_id}{number}", *row) for number in range(1, count))
            db.executemany(f"INSERT INTO {table} VALUES (?{', ?' * len(row)})", copies)
        db.execute("UPDATE takes SET created_at = created_at - 60 * rowid")


def _open_library_s(page):
    page.get_by_role("tab", name="Gepard", exact=True).click()
    page.wait_for_timeout(200)
    return page.get_by_role("tab", name="Library", exact=True).evaluate(_OPEN_LIBRARY)


def _ratings(count):
    listeners = count // _RATINGS_EACH
    frame = simulated.ratings(Method.MOS, [0, 0.1, 0.2, 0.4], listeners, 40, _RATINGS_EACH).frame
    assert len(frame) == count
    return frame.astype({"score": int}).to_csv(index=False).encode()


def _report_s(app, ratings):
    began = time.perf_counter()
    app.http.post("/api/listening/report?title=Simulated", content=ratings).raise_for_status()
    return time.perf_counter() - began
