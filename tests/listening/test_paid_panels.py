"""Simulated listeners who come with an id in their link, and the page in Chinese."""

import csv
import io
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.listening import rig
from tests.listening.browsing import Listener
from tests.support.waiting import wait_until
from voicebooth.core.errors import InvalidInput
from voicebooth.listening.panel.links import id_in
from voicebooth.listening.plans.plan import Plan

RETURN = "https://panel.example/submissions/complete?cc=C0FFEE42"


def plan_with(**keys):
    systems = [{"name": "x", "model": "piper"}]
    return Plan(method="mos", sentences=[{"id": "1", "text": "Hi."}], systems=systems, **keys)


@pytest.mark.parametrize(
    ("query", "required", "found"),
    [
        ("lang=zh", None, None),
        ("STUDY_ID=9&PROLIFIC_PID=5f3c", None, "5f3c"),
        ("assignmentId=3X&workerid=A1B2", None, "A1B2"),
        ("listener=%E6%9D%8E+%E9%9B%B7", None, "李 雷"),
        ("PROLIFIC_PID={{%PROLIFIC_PID%}}&PROLIFIC_PID=5f3c", None, "5f3c"),
        ("PROLIFIC_PID=5f3c&sona=77", "sona", "77"),
    ],
)
def test_the_id_is_read_from_the_link(query, required, found):
    assert id_in(query, plan_with(listener_id=required)) == found


@pytest.mark.parametrize(
    ("query", "required", "message"),
    [
        ("PROLIFIC_PID={{%PROLIFIC_PID%}}", None, "placeholder"),
        ("PROLIFIC_PID=%7B%7B%25PROLIFIC_PID%25%7D%7D", None, "placeholder"),
        ("workerId=${workerId}", None, "placeholder"),
        ("PROLIFIC_PID=PROLIFIC_PID", None, "placeholder"),
        ("PROLIFIC_PID=", None, "does not hold your id"),
        ("PROLIFIC_PID=5f3c", "sona", "does not hold your id"),
        ("assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE", None, "Accept the task first"),
        (f"listener={'a' * 129}", None, "over 128 characters"),
        ("listener=a%00b", None, "signs that an id cannot have"),
    ],
)
def test_a_link_with_no_usable_id_is_refused(query, required, message):
    with pytest.raises(InvalidInput, match=message):
        id_in(query, plan_with(listener_id=required))


@pytest.mark.parametrize(
    "completion", ["javascript:alert(1)", "ftp://a.example/x", "a.example/done?cc=1", "https://"]
)
def test_a_completion_is_a_code_or_a_whole_web_address(completion):
    with pytest.raises(ValueError, match="starts with https://"):
        plan_with(completion=completion)


def opened(app, **keys):
    """A test of one clip. Returns the listeners' link and the owner's path."""
    folder = app.owner.post("api/listening/uploads", content=rig.zip_of("Walrus", 1)).json()
    plan = {
        "method": "mos",
        "sentences": {"s1": "[pause 1s] One."},
        "systems": [{"name": "Walrus", "folder": folder["folder"]}],
    }
    made = app.owner.post("api/listening/tests", json=plan | keys).raise_for_status()
    path = f"api/listening/tests/{made.json()['id']}"
    wait_until(lambda: not app.owner.get(path).json()["making"], timeout_s=180)
    app.owner.post(f"{path}/open").raise_for_status()
    return f"{app.url}/{app.owner.get(path).json()['link']}", path


def names_in(app, path):
    return [listener["name"] for listener in app.owner.get(path).json()["listeners"]]


def test_an_id_has_one_entry_and_gets_the_code_only_at_the_end(closed_app):
    link, path = opened(closed_app, completion="DONE:42")
    with closed_app.client() as anybody, ThreadPoolExecutor(6) as pool:

        def join(query, **body):
            return anybody.post(f"{link}listeners?{query}", json=body).json()["token"]

        typed = join("", name="p1")
        (token,) = set(pool.map(join, ["listener=p1"] * 6))
        assert token == join("workerId=P1") != typed
        assert names_in(closed_app, path) == ["p1 (2)", "p1"]

        told = [anybody.get(f"{link}about?listener=p1"), anybody.get(f"{link}listeners/{token}")]
        while trials := told[-1].json()["trials"]:
            assert trials[0]["text"] == "One."
            rating = f"{link}listeners/{token}/trials/{trials[0]['position']}"
            told.append(anybody.post(rating, json={"scores": [1]}))
        assert ["DONE:42" in answer.text for answer in told] == [False] * 6 + [True]
        assert told[-1].json()["completion"] == {"code": "DONE:42", "address": ""}
        assert "DONE:42" not in anybody.get(f"{link}listeners/{typed}").text


def english_on(page):
    return set(re.findall("[A-Za-z]{3,}", page.title() + page.locator("main").inner_text()))


def test_a_panels_listener_takes_the_test_in_two_browsers_and_two_languages(browser, closed_app):
    link, path = opened(closed_app, listener_id="PROLIFIC_PID", completion=RETURN)
    own = f"{link.rstrip('/')}?PROLIFIC_PID=5f3c&STUDY_ID=9"
    assert closed_app.owner.post(f"{link}listeners", json={"name": "Ann"}).status_code == 400

    with browser.new_context(locale="zh-CN") as first, browser.new_context() as second:
        page = Listener(first, link + "?PROLIFIC_PID={{%PROLIFIC_PID%}}", "", "mos").page
        expect(page.get_by_text("占位符")).to_be_visible()
        page.goto(own)
        expect(page.get_by_role("button", name="开始")).to_be_focused()
        expect(page.locator("html")).to_have_attribute("lang", "zh-Hans")
        expect(page.get_by_role("textbox")).to_have_count(0)
        assert english_on(page) == {"English"}
        page.keyboard.press("Enter")
        page.get_by_role("button", name="播放示例").click()
        assert english_on(page) == {"English"}
        page.get_by_role("button", name="音量合适").click()
        expect(page.get_by_role("heading", name="这段语音听起来有多自然")).to_be_visible()
        assert english_on(page) == {"English", "One"}
        page.keyboard.press("p")
        page.get_by_role("radio", name="一般").click()
        page.get_by_role("button", name="下一题").click()
        expect(page.locator("#count")).to_have_text("第 1 题，共 4 题")
        page.get_by_role("button", name="English").click()
        expect(page.locator("#count")).to_have_text("1 of 4")

        listener = Listener(second, own, "5f3c", "mos")
        for listener.position in range(1, 5):
            listener.rate()
            assert "C0FFEE42" not in listener.page.content()
            listener.submit()
        listener.await_thanks()
        listener.page.goto(f"{link}?PROLIFIC_PID=77aa")
        listener.page.get_by_role("button", name="Start").click()
        expect(listener.page.get_by_role("heading", name="Set your volume")).to_be_visible()

        closed_app.owner.post(f"{path}/close").raise_for_status()
        listener.page.reload()
        expect(listener.page.get_by_role("heading", name="This test is closed")).to_be_visible()
        page.reload()
        expect(page.get_by_role("link", name="Confirm")).to_have_attribute("href", RETURN)
        expect(page.locator("#code")).to_have_text("C0FFEE42")
        page.goto(f"{closed_app.url}/{closed_app.owner.post(f'{path}/preview').json()['link']}")
        expect(page.get_by_role("heading", name="调节音量")).to_be_visible()

    assert names_in(closed_app, path) == ["5f3c", "77aa"]
    exported = csv.reader(io.StringIO(closed_app.owner.get(f"{path}/ratings").text))
    assert list(map(tuple, exported))[1:] == listener.given == [("5f3c", "s1", "Walrus", "2")]


def test_the_plans_language_beats_the_browsers_and_an_own_question_stays(browser, closed_app):
    question = "How natural does this speech sound?"
    link, _ = opened(closed_app, language="zh", question=question)
    with browser.new_context(locale="en-GB") as context:
        page = Listener(context, link, "", "mos").page
        page.get_by_label("您的姓名").fill(" ")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("请输入 1 至 60 个字符的姓名。")
        expect(page.locator("#welcome .question")).to_have_text(question)
        page.get_by_role("button", name="English").click()
        expect(page.get_by_label("Your name")).to_be_visible()
