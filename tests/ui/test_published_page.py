"""The page as its publisher sets it up, and as a visitor first meets it."""

import re

import lxml.html
import pytest
from playwright.sync_api import expect

from tests.support.app import App, attached
from tests.support.browser import Booth
from voicebooth.facts import example_clip_path, example_voices

TITLE = 'Ada & Bo\'s <b>"booth"</b>'
INTRO = "Hear {our} voices </script>. " * 13
PHONE = {"viewport": {"width": 390, "height": 664}, "is_mobile": True, "has_touch": True}
COPYING = {"permissions": ["clipboard-read", "clipboard-write"]}


@pytest.fixture(scope="module")
def public(_stand_ins, tmp_path_factory):
    links = {"terms_url": "https://example.org/terms", "report_url": "mailto:abuse@example.org"}
    folder, flags = tmp_path_factory.mktemp("public"), ("--public", *attached(_stand_ins))
    with App(folder, *flags, title=TITLE, intro=INTRO, **links) as app:
        yield app


def test_a_links_preview_has_the_title_and_introduction_and_nothing_of_gradios(public):
    head = lxml.html.fromstring(public.http.get("/").text).head
    tags = head.xpath("meta[starts-with(@property, 'og:') or starts-with(@name, 'twitter:')]")
    assert sorted(tag.get("content") for tag in tags) == [TITLE, INTRO, "summary", "website"]
    assert head.findtext("title") == TITLE


def test_a_visitor_gets_an_english_page_with_the_publishers_words_and_links(public, browser):
    with Booth(browser, public.url, locale="zh-CN") as booth:
        page, footer = booth.page, booth.page.locator("vb-footer")
        expect(page).to_have_title(TITLE)
        expect(page.get_by_role("heading", level=1)).to_have_text(TITLE)
        expect(page.locator("html")).to_have_attribute("lang", "en")
        expect(footer.get_by_role("link", name="Terms")).to_have_attribute(
            "href", re.compile("/terms$")
        )
        expect(footer.get_by_role("link", name="Report misuse")).to_be_visible()
        expect(footer.get_by_role("button", name="Owner sign-in")).to_be_visible()
        expect(footer.get_by_role("button", name="Delete my data now")).to_be_visible()
        expect(page.get_by_role("tab", name="Engines")).to_have_count(0)
        booth.speak()
        booth.wait_until_made()
        expect(booth.player.get_by_text("Real-time factor")).to_be_hidden()
        booth.player.get_by_text("Figures").click()
        expect(booth.player.get_by_text("Real-time factor")).to_be_visible()


@pytest.mark.parametrize("tab", ["breeze", "indextts", "voxtral", "gepard", "piper"])
def test_on_a_phone_the_text_speak_and_emotions_are_on_the_first_screen(public, browser, tab):
    with Booth(browser, f"{public.url}/#tab={tab}", **PHONE) as booth:
        emotions = [booth.button("happy")] * (tab == "indextts")
        for control in (booth.box("Text"), booth.button("Speak"), *emotions):
            expect(control).to_be_in_viewport(ratio=1, timeout=5000)
        assert booth.page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, 390]


def shared(booth):
    booth.button("Share").click()
    expect(booth.panel.locator("vb-copy")).to_contain_text("Copied a link")
    return booth.page.evaluate("navigator.clipboard.readText()")


def test_a_shared_link_gives_somebody_else_the_same_order_and_speaks_nothing(
    public, browser, engines
):
    with Booth(browser, public.url, **COPYING) as booth:
        booth.tab("IndexTTS").choose("IndexTTS 2.5")
        booth.button("wistful").click()
        booth.slide("Speed", 1.3)
        order = booth.speak("1 + 1 = 100% & <b>#more</b>,\n你好")
        booth.wait_until_made()
        link = shared(booth)
    assert link.startswith(f"{public.url}/#tab=indextts&")
    heard = [exchange.body for exchange in engines["indextts-2.5"].requests]
    engines["indextts-2.5"].requests.clear()
    with Booth(browser, link) as other:
        expect(other.box("Text")).to_have_value(order["text"])
        assert not engines["indextts-2.5"].requests
        assert other.speak() == order | {"seed": heard[0]["seed"]}
        other.wait_until_made()
        assert [exchange.body for exchange in engines["indextts-2.5"].requests] == heard
        other.box("Text").fill("Changed since.")
        other.page.wait_for_function("voicebooth.form('indextts').values.text === 'Changed since.'")
        other.reload()
        expect(other.box("Text")).to_have_value("Changed since.")
        other.page.goto(link)
        expect(other.box("Text")).to_have_value(order["text"])
        other.button("Undo").click()
        expect(other.box("Text")).to_have_value("Changed since.")
        other.page.goto(link[:-9])
        expect(other.page.locator("vb-header")).to_contain_text("This link is cut short")


def test_neither_a_recording_nor_its_words_travel_in_a_link(public, browser):
    with Booth(browser, public.url, **COPYING) as booth:
        booth.choose("Clone")
        booth.upload(example_clip_path(example_voices()["piper-john"]))
        booth.button("Yes, I may use it").click()
        expect(booth.box("Transcript")).to_have_value("")
        booth.box("Transcript").fill("Secret")
        clip = booth.speak()["settings"]["ref_audio"]
        link = shared(booth)
        expect(booth.panel).to_contain_text("Your recording stays with you")
        key = booth.page.evaluate("JSON.parse(localStorage['voicebooth:visitor-key'])")
        public.client(key).post("api/voices", json={"clip": clip, "name": "My mum"})
        booth.box("Text").fill("[voice my mum] Hello.")
        expect(booth.panel).not_to_contain_text("Copied a link")
        shared(booth)
        expect(booth.panel).to_contain_text("Others do not have your voice “My mum”")
    assert clip not in link
    assert "Secret" not in link
    with Booth(browser, link) as other:
        expect(other.panel.get_by_role("radio", name="Clone", exact=True)).to_be_checked()
        assert other.speak()["settings"]["ref_audio"] == "piper-lj"
        other.wait_until_made()


def test_at_the_limit_on_reads_a_model_is_not_said_to_be_broken(browser, tmp_path):
    with (
        App(tmp_path, "--public", visitor_requests_per_min=3) as app,
        Booth(browser, f"{app.url}/#tab=piper") as booth,
    ):
        visitor = app.client(
            booth.page.evaluate("JSON.parse(localStorage['voicebooth:visitor-key'])")
        )
        assert 429 in [visitor.get("api/me").status_code for _ in range(31)]
        for _ in range(2):
            with booth.page.expect_response(lambda r: "api/status" in r.url and r.status == 429):
                pass
        assert booth.panel.locator(".vb-state").inner_text() == "Ready"


def test_an_example_that_is_slow_to_come_gives_way_to_what_was_spoken_since(public, browser):
    with Booth(browser, f"{public.url}/#tab=gepard") as booth:
        held = []
        booth.context.route("**/api/showcase/*", lambda route: held.append(route))
        booth.button("Weather").click()
        booth.speak("My own words.")
        booth.wait_until_made()
        with booth.page.expect_response("**/api/showcase/*"):
            held[0].continue_()
        booth.wait_until_played()
        expect(booth.box("Text")).to_have_value("My own words.")
