"""From an evaluation to a test, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.listening import rig
from tests.listening.evaluated import evaluated
from voicebooth.studio.storage.database import Database

LINES = [{"id": item, "text": text} for text, item in rig.ITEMS.items()]


def handed_over(booth, app, **plan):
    stored = evaluated(Database(app.data_dir), LINES, **plan)
    booth.tab("Listening tests").button("Make it a listening test").click()
    return stored


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"method": "mushra", "reference": {"voice": "piper-lj"}}, "needs a true recording"),
        ({"question": "likeness"}, "needs a reference"),
    ],
)
def test_an_evaluation_that_does_not_suit_its_own_method_still_becomes_a_test(
    booth, app, plan, cause
):
    handed_over(booth, app, **plan)
    expect(booth.panel.get_by_text("CMOS · Walrus, Quokka · “Which version sounds")).to_be_visible()
    expect(booth.panel.get_by_text(cause)).to_be_visible()
    booth.button("Freeze and open").click()
    expect(booth.button("Copy link")).to_be_visible()


def test_a_draft_is_edited_and_keeps_its_clips_when_its_evaluation_has_gone(booth, app):
    stored = handed_over(booth, app, replaced={"s1": rig.CLIPPED})
    expect(booth.button("Freeze and open")).to_be_visible()
    app.http.delete(f"/api/listening/evaluations/{stored.id}").raise_for_status()

    booth.button("Edit").click()
    booth.box("Sentences").fill("s1|One.\ns2|Two.\ns3|Three.")
    booth.button("Save and make the clips").click()
    expect(booth.panel.get_by_text("“Walrus”: There is no folder")).to_be_visible()
    booth.box("Sentences").fill("s1|One.\ns2|Two.")
    booth.box("Title").fill("Outlived")
    booth.button("Save and make the clips").click()
    expect(booth.panel.get_by_role("heading", name="Outlived")).to_be_visible()

    booth.button("Make them all again").click()
    expect(booth.panel.get_by_text("There is no folder")).to_be_visible()
    booth.button("Freeze and open").click()
    expect(booth.button("Copy link")).to_be_visible()


def test_an_evaluation_that_is_deleted_elsewhere_offers_nothing_more(booth, app):
    stored = evaluated(Database(app.data_dir), LINES)
    expect(booth.tab("Listening tests").button("Run again")).to_be_visible()
    app.http.delete(f"/api/listening/evaluations/{stored.id}").raise_for_status()
    expect(booth.button("Run again")).to_have_count(0)
