"""Sign-in links, and what is left of the owner after a sign-out."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support.app import App, attached
from tests.support.browser import Booth

KEY = "a+b/c=&d e%zz#f?g'é中-0123456789"
_STORED = "JSON.stringify([localStorage, sessionStorage])"
_THROUGH_THE_ADDRESS = """async (texts) => {
    const { fromAddress, putInAddress } = await import(new URL("assets-vb/address.js", location));
    return texts.map((text) => {
        putInAddress("one", text);
        putInAddress("other", text);
        return [fromAddress("one"), fromAddress("other"), fromAddress("key"), fromAddress("tab")];
    });
}"""


@pytest.fixture(scope="module")
def served(_stand_ins, tmp_path_factory):
    app = App(tmp_path_factory.mktemp("signing"), "--public", *attached(_stand_ins))
    app.data_dir.mkdir()
    (app.data_dir / "api-key").write_text(KEY, encoding="utf-8")
    with app:
        app.link = f"{app.url}/#key={quote(KEY, safe='')}"
        yield app


@pytest.fixture
def owner(browser, public_app):
    with Booth(browser, f"{public_app.url}/#key=first-key&tab=indextts") as booth:
        expect(booth.page.get_by_text("Signed in as the owner")).to_be_visible()
        yield booth


@pytest.fixture
def public_app(engines, tmp_path):
    with App(tmp_path, "--public", *attached(engines), api_key="first-key") as app:
        yield app


def change_the_key(app):
    app.stop()
    app.variables["api_key"] = "second-key"
    app.start()


def record_and_stay(booth):
    booth.page.on("dialog", lambda question: question.dismiss())
    booth.button("Record").click()
    finish = booth.panel.get_by_role("button", name="Finish recording")
    expect(finish).to_contain_text("0:02")
    return finish


@pytest.mark.parametrize("written", [KEY, quote(KEY, safe="")], ids=["as it is", "escaped"])
def test_a_link_signs_in_whatever_its_key_holds(browser, served, written):
    with Booth(browser, f"{served.url}/#key={written}&tab=gepard") as booth:
        expect(booth.page.get_by_text("Signed in as the owner")).to_be_visible()
        assert booth.page.url == f"{served.url}/#tab=gepard"


def test_the_link_that_is_printed_is_escaped(served):
    assert f"Sign in as the owner: {served.link}\n" in served.log


def test_any_text_comes_back_from_the_address(browser, served):
    texts = ["", " a b ", "1+1", "%", "%2B%20", "&key=x&tab=y", "#?=", "\r\n\t\0", "\ufeff中🙂"]
    with Booth(browser, f"{served.url}/#tab=gepard") as booth:
        found = booth.page.evaluate(_THROUGH_THE_ADDRESS, texts)
    assert found == [[text, text, None, "gepard"] for text in texts]


@pytest.mark.parametrize("where", ["here", "in another window"])
def test_a_window_that_stays_through_a_sign_out_keeps_its_recording_and_no_rights(
    owner, public_app, where
):
    other = owner.page if where == "here" else owner.context.new_page()
    if where != "here":
        other.goto(public_app.url)
    finish = record_and_stay(owner)
    with owner.page.expect_event("dialog"):
        other.get_by_role("button", name="Sign out").click()
    keys = []
    owner.page.on("request", lambda sent: keys.append(sent.headers.get("x-voicebooth-key")))
    finish.click()
    download = owner.panel.get_by_role("link", name="Download it")
    expect(download.or_(owner.button("Save as a voice"))).to_be_visible()
    assert "first-key" not in keys
    with owner.page.expect_download() as saving:
        download.click()
    assert saving.value.path().stat().st_size > 1000
    expect(owner.page.get_by_role("alert")).to_contain_text("You are signed out")
    owner.button("Discard it").click()
    owner.reload()
    expect(owner.page.get_by_role("button", name="Owner sign-in")).to_be_visible()


@pytest.mark.parametrize("is_away", [False, True], ids=["while it is open", "at the next visit"])
def test_a_changed_key_signs_out_says_so_once_and_leaves_no_draft(owner, public_app, is_away):
    owner.box("Text").fill("The owner's secret.")
    owner.page.wait_for_function(f"{_STORED}.includes('secret')")
    # An open page finds out and reloads by itself, which would cut short a reload of ours.
    address = owner.page.url
    if is_away:
        owner.page.goto("about:blank")
    change_the_key(public_app)
    if is_away:
        owner.page.goto(address, wait_until="commit")
    expect(owner.page.get_by_text("so you were signed out")).to_be_visible()
    expect(owner.box("Text")).not_to_have_value("")
    assert "secret" not in owner.box("Text").input_value() + owner.page.evaluate(_STORED)
    owner.reload()
    expect(owner.page.get_by_role("button", name="Owner sign-in")).to_be_visible()
    expect(owner.page.get_by_text("so you were signed out")).to_have_count(0)


def test_a_recording_that_meets_a_changed_key_can_be_downloaded(owner, public_app):
    finish = record_and_stay(owner)
    change_the_key(public_app)
    finish.click()
    expect(owner.panel.get_by_role("link", name="Download it")).to_be_visible()
