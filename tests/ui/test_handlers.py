"""Python handlers on the page: those of the guide, and those of extension/ui/tabs/trials.py."""

import json
import re
import secrets
import select
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.app import ROOT, App, attached
from tests.support.browser import Booth
from tests.support.waiting import wait_until

GUIDE = (ROOT / "docs" / "guides" / "add-a-control-or-tab.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"^`(ui/\S+)`\n\n```python\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE))
KEY = "the-owners-key"
PER_MINUTE, OPEN_AT_ONCE = 40, 12


def following_the_guide(folder, *flags, **variables):
    """Its new tab goes in an extension. Its changed tab goes in a copy of the source."""
    for name in ("engines", "presets", "ui", "voicebooth"):
        shutil.copytree(ROOT / name, folder / name)
    for path, code in FILES.items():
        file = folder / path if (ROOT / path).exists() else folder / "mine" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(code, encoding="utf-8")
    extensions = f"{folder / 'mine'},{Path(__file__).with_name('extension')}"
    return App(folder, *flags, extensions=extensions, api_key=KEY, PYTHONPATH=folder, **variables)


@pytest.fixture(scope="module")
def served(_stand_ins, tmp_path_factory):
    with following_the_guide(
        tmp_path_factory.mktemp("handlers"),
        "--public",
        *attached(_stand_ins),
        root_path="kept",
        visitor_requests_per_min=PER_MINUTE,
        visitor_open_requests=OPEN_AT_ONCE,
        address_factor=100,
    ) as app:
        yield app


@pytest.fixture(scope="module")
def call(served):
    """Post what the page posts when the button with that label is pressed."""
    config = served.http.get("/config").json()
    labels = {each["id"]: each["props"].get("value") for each in config["components"]}
    events = [each for each in config["dependencies"] if each["backend_fn"] and each["targets"]]
    numbers = {str(labels.get(event["targets"][0][0])): event["id"] for event in events}
    states = {each["id"] for each in config["components"] if each["type"] == "state"}
    numbers["list"] = next(event["id"] for event in events if event["targets"][0][0] in states)

    def post(key, button, *data, session="page", **options):
        body = {"fn_index": numbers.get(button, button), "data": data, "session_hash": session}
        headers = {"X-Voicebooth-Key": key} if key else {}
        return served.http.post("/api/handlers", json=body | options, headers=headers)

    post.numbers = numbers
    return post


def visitor():
    return f"visitor-{secrets.token_hex(16)}"


def output(response):
    return response.json()[-1]["output"]


def toast(booth, text):
    return booth.page.get_by_test_id("toast-text").filter(has_text=text)


def press(booth, button, text):
    booth.box("Say").fill(text)
    booth.button(button).click()


def opened(browser, url):
    # Wide enough for every tab to be outside the overflow menu.
    return Booth(browser, url, viewport={"width": 1500, "height": 1400})


def test_the_guides_tab_tells_the_owner_and_a_visitor_of_their_own_takes(browser, served, engines):
    with (
        opened(browser, f"{served.url}/#key={KEY}") as owner,
        opened(browser, f"{served.url}/kept/") as guest,
    ):
        expect(owner.page.get_by_role("tab").last).to_have_text("Trials")
        expect(owner.tab("Totals").panel).to_contain_text("You are the owner.")
        expect(guest.tab("Totals").panel).to_contain_text("You are a visitor.")
        for booth, mine, theirs in ((owner, "Walrus", "Otter"), (guest, "Otter", "Walrus")):
            booth.tab("Gepard").speak(f"{mine} speaking.")
            booth.wait_until_made()
            booth.tab("Totals").button("Add up").click()
            expect(booth.box("Total")).to_have_value(re.compile(r"Takes: 1\. Seconds.*: \d"))
            booth.box("Words").fill(theirs)
            booth.button("Add up").click()
            expect(toast(booth, "None of your takes has those words.")).to_be_visible()
        fetched = guest.page.evaluate("performance.getEntriesByType('resource').map((e) => e.name)")
        assert [url for url in fetched if not url.startswith(f"{served.url}/kept/")] == []
        assert [url for url in fetched if "/gradio_api/" in url] == []


def test_the_guides_control_reaches_the_engine(browser, served, engines):
    with opened(browser, served.url) as booth:
        assert booth.tab("Gepard").speak("Hello.")["settings"] == {}
        booth.wait_until_made()
        booth.box("Most tokens").fill("321")
        booth.speak()
        wait_until(lambda: len(engines["gepard"].requests) == 2)
        assert engines["gepard"].requests[1].body["max_new_tokens"] == 321


def test_ordinary_events_work_and_errors_are_shown(browser, served):
    with opened(browser, served.url) as booth:
        expect(booth.tab("Trials").box("Loaded")).to_have_value("loaded")
        expect(booth.box("Computed")).to_have_value("made on load")
        press(booth, "Shout", "hello")
        expect(booth.box("Length")).to_have_value("5")
        expect(booth.box("After")).to_have_value("HELLO from a visitor!")
        expect(toast(booth, "Heard hello")).to_be_visible()
        for word, kept in (("one", "one"), ("two", "one two")):
            press(booth, "Keep", word)
            expect(booth.box("Kept")).to_have_value(kept)
        booth.choose("Right")
        expect(booth.box("Chosen")).to_have_value("Right")
        for kind, message in (
            ("gradio", "Gradio's own error."),
            ("ours", "The <disk> is busy."),
            ("other", "Voicebooth itself failed. Its log has the details."),
        ):
            press(booth, "Fail", kind)
            expect(toast(booth, message)).to_have_text(message)
        assert re.search(r"handler `fail`.*hidden detail", served.log, re.DOTALL)


def test_a_refusal_is_shown_and_the_page_goes_on(browser, served, call):
    with opened(browser, served.url) as booth:
        expect(booth.tab("Trials").box("Loaded")).to_have_value("loaded")
        press(booth, "Shout", "x" * 400_000)
        expect(toast(booth, "This request is over the limit").first).to_be_visible()
        press(booth, "Shout", "again")
        expect(booth.box("Loud")).to_have_value("AGAIN from a visitor")
        key = json.loads(booth.page.evaluate("localStorage['voicebooth:visitor-key']"))
        assert 429 in [call(key, "Shout", "").status_code for _ in range(PER_MINUTE)]
        booth.button("Shout").click()
        expect(toast(booth, f"A visitor can send {PER_MINUTE} requests").first).to_be_visible()


def test_a_running_handler_is_an_open_request(call):
    key = visitor()
    with ThreadPoolExecutor(OPEN_AT_ONCE) as pool:
        held = [pool.submit(call, key, "Hold", "wait") for _ in range(OPEN_AT_ONCE)]
        try:
            wait_until(lambda: output(call(KEY, "Hold", "count"))["data"] == [OPEN_AT_ONCE])
            assert "open at once" in call(key, "Shout", "").json()["error"]["message"]
        finally:
            call(KEY, "Hold", "open")
    assert all(each.result().is_success for each in held)


def test_only_the_owner_is_given_advice(call):
    assert "/srv/secret" in output(call(KEY, "Fail", "ours"))["error"]
    assert "/srv/secret" not in call(visitor(), "Fail", "ours").text


def test_people_who_name_the_same_session_share_nothing(call):
    people = {"ada": visitor(), "bo": visitor(), "owner": KEY}
    for name, key in people.items():
        call(key, "Keep", name, ["forged"])
    call(None, "Keep", "keyless", None)
    for name, key in people.items():
        assert output(call(key, "list", None))["data"] == [name]
        assert output(call(key, "list", None, session="another"))["data"] == [""]
    assert output(call(None, "list", None))["data"] == [""]
    assert len({output(call(key, "Session"))["data"][0] for key in people.values()}) == 3
    assert call("wrong", "Shout", "").status_code == 401


def test_a_value_shaped_like_a_file_is_refused_on_its_way_in_or_out(call):
    with socket.create_server(("127.0.0.1", 0)) as bait:
        for place in (f"http://127.0.0.1:{bait.getsockname()[1]}/a.wav", "serve.log"):
            file = {"path": place, "meta": {"_type": "gradio.FileData"}}
            for response in (
                call(visitor(), "Shout", [file]),
                call(visitor(), "Shout", "", event_data=file),
                call(visitor(), "Parse", json.dumps({"inner": file})),
            ):
                assert "neither take nor give a file" in output(response)["error"]
        assert not select.select([bait], [], [], 0)[0]
    assert output(call(visitor(), "Parse", '{"path": "a"}'))["data"] == [{"path": "a"}]


def test_handlers_and_speech_endpoints_are_kept_apart(served, call):
    listed = served.http.get("/gradio_api/info").json()["named_endpoints"]
    assert listed.keys() == {"/breeze", "/indextts", "/voxtral", "/gepard", "/piper"}
    config = served.http.get("/config").json()
    assert not config["connect_heartbeat"]
    speech = next(each["id"] for each in config["dependencies"] if each["api_name"] == "piper")
    assert call(KEY, speech, "Hello.").status_code == 404
    joining = {"fn_index": call.numbers["Shout"], "data": [""], "session_hash": "page"}
    for route in ("queue/join", "run/predict"):
        assert served.http.post(f"/gradio_api/{route}", json=joining).status_code == 404


def test_on_loopback_everyone_is_the_owner(browser, tmp_path):
    with following_the_guide(tmp_path) as app, opened(browser, app.url) as booth:
        expect(booth.tab("Totals").panel).to_contain_text("You are the owner.")


def test_closed_to_visitors_a_handler_serves_only_the_owner(browser, tmp_path):
    with (
        following_the_guide(tmp_path, "--public", closed=True) as app,
        opened(browser, app.url) as booth,
    ):
        expect(booth.page.locator("vb-header")).to_contain_text("closed to visitors")
        expect(booth.page.get_by_role("tab")).to_have_count(0)
        assert app.http.post("/api/handlers", json={}).status_code == 401
        booth.page.get_by_label("Owner's key").fill(KEY)
        with booth.page.expect_event("load"):
            booth.page.get_by_label("Owner's key").press("Enter")
        expect(booth.tab("Totals").panel).to_contain_text("You are the owner.")
