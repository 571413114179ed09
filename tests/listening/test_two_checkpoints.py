"""The guide to judging a checkpoint, on a described GPU with stand-ins and the real scorers.

With RETAKE_PICTURES=1, the guide's picture is taken again.
"""

import csv
import os
import re
import shlex
from datetime import date

import pytest
from playwright.sync_api import expect

from tests.runtime.gpu.described_machine import DescribedMachine
from tests.support.app import ROOT, App, run_command
from tests.support.browser import Booth
from voicebooth.facts import get_preset
from voicebooth.listening.store import Store
from voicebooth.studio.storage.database import Database

pytestmark = [pytest.mark.transcribe, pytest.mark.timeout(900)]

GUIDE = (ROOT / "docs/guides/checkpoints.md").read_text(encoding="utf-8")
PLAYING = (
    "(host) => [...host.querySelectorAll('audio')].filter((a) => !a.paused && a.currentTime).length"
)


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", GUIDE)


def test_the_guide_leads_from_two_checkpoints_to_a_report_and_a_history(tmp_path, browser):
    machine = DescribedMachine(tmp_path / "machine")
    for week, extra in (("week-11", ["emotive"]), ("week-12", [])):
        (tmp_path / "runs" / week).mkdir(parents=True)
        for name in (*get_preset("indextts-2").launch.layout.files, *extra):
            (tmp_path / "runs" / week / name).touch()
    (tmp_path / "lines.csv").write_text(*blocks("csv"))
    (tmp_path / "plan.yaml").write_text(*blocks("yaml"))
    add, evaluate, ask_listeners, remove = blocks("sh")
    app = App(tmp_path, **machine.environment)

    def run(lines, status=0):
        for line in lines.splitlines():
            words = shlex.split(line)[1:]
            done = run_command(app.data_dir, *words, cwd=tmp_path, **machine.environment)
            assert done.returncode == status, done.stderr
        return done

    with app, Booth(browser, app.url, viewport={"width": 1200, "height": 1000}) as booth:
        run(add)
        assert "Week 12 no longer responds to “angry”" in run(evaluate, status=3).stderr
        with (tmp_path / "week-12/scores.csv").open(encoding="utf-8-sig") as file:
            rows = [*csv.DictReader(file)]
        assert len(rows) == 48
        assert {row["category"] for row in rows} == {"travel", "home"}

        booth.tab("Listening tests")
        report = booth.panel.locator("article.report")
        expect(report.locator(".headline")).to_have_text(
            "Week 12 should not replace Week 11: it no longer responds to “happy” and “angry”."
        )
        expect(report.locator("header")).to_contain_text(str(date.today().year))
        expect(report.get_by_role("list", name="Systems")).to_contain_text(
            "IndexTTS2, checkpoint week-12, weights from …/runs/week-12 (fingerprint"
        )
        expect(report).to_contain_text("By category")
        expect(report).not_to_contain_text("not used")
        if os.environ.get("RETAKE_PICTURES"):
            area = report.bounding_box() | {"height": 1080}
            booth.page.screenshot(path=ROOT / "docs/images/control.png", clip=area, full_page=True)
        for point in (r"Week 11, angry: pitch \+[34]\.", r"Week 12, angry: pitch \+0\.0"):
            report.get_by_role("button", name=re.compile(point)).click()
            booth.page.wait_for_function(
                f"(host) => ({PLAYING})(host) === 1", arg=report.element_handle()
            )

        (tmp_path / "runs/week-12/emotive").touch()
        (tmp_path / "plan.yaml").write_text(blocks("yaml")[0] + "seed: 1\n")
        again = run(evaluate).stdout
        assert "their clips are the very same" in again
        booth.reload()
        history = booth.panel.locator("article.history")
        expect(history).to_contain_text("The last 2 runs")
        expect(
            history.get_by_role("img", name="Quality over time").locator("circle")
        ).to_have_count(4)

        run(ask_listeners)
        booth.button("Ask which emotion they hear").click()
        expect(booth.panel).to_contain_text("Which emotion do you hear")
        store = Store(Database(app.data_dir))
        for listed in app.http.get("api/listening/tests").json():
            plan = store.get(listed["id"]).plan
            assert (plan.choices[1:], len(plan.sentences)) == (["angry", "happy"], 12)
            assert plan.emotions["ferry--angry"] == "angry"
        booth.button("New test").click()
        booth.panel.get_by_text("A control check").click()
        booth.box("The emotions to try").fill("sad\nangry")
        booth.box("Sentences, one a line").fill("Only this one.")
        booth.button("Score them").click()
        expect(report.locator(".control")).to_contain_text("sad")
        run(remove)
        assert "week-11" not in app.http.get("v1/models").text
