"""Each tab's own controls. These tests share one page, so none may depend on another's choices."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import Booth
from tests.support.waiting import wait_until
from voicebooth.facts import languages


@pytest.fixture(scope="module")
def _booth(browser, _app):
    with Booth(browser, _app.url) as booth:
        yield booth


@pytest.fixture
def booth(_booth, engines):
    yield _booth
    _booth.page.keyboard.press("Escape")
    wait_until(lambda: not any(engine.in_flight for engine in engines.values()))
    assert not _booth.errors


def test_breezes_guidance_follows_its_mode_and_hidden_controls_are_not_sent(booth):
    booth.tab("Breeze")
    for mode, names, guidance in [
        ("Clone", {"ref_audio", "ref_text"}, 1),
        ("Direct", {"ref_audio", "ref_text", "instructions"}, 4),
        ("Design", {"instructions"}, 4),
    ]:
        booth.choose(mode)
        settings = booth.speak()["settings"]
        assert settings.pop("guidance_scale") == guidance
        assert settings.keys() == names


def test_a_vocal_event_goes_in_at_the_caret(booth):
    text = booth.tab("Breeze").box("Text")
    text.fill("Well that was odd.")
    text.evaluate("(box) => box.setSelectionRange(4, 4)")
    booth.button("(laugh)").click()
    assert booth.speak()["text"] == "Well (laugh) that was odd."


def test_the_picture_shows_the_emotion_vector_that_the_engine_gets(booth, engines):
    booth.tab("IndexTTS").choose("Sliders")
    booth.button("wistful").click()
    expect(booth.panel.get_by_label("number input for Melancholic")).to_have_value("0.45")
    booth.slide("Angry", 1.2)
    booth.speak("Hello there.")
    booth.wait_until_made()
    params = engines["indextts-2"].requests[0].body["extra_params"]
    sent = params["emo_vector"]
    assert params["emo_alpha"] == 0.65
    expect(booth.panel.locator(".vb-vector")).to_contain_text(re.compile(r"of 0\.65\..* keeps 48%"))
    assert sum(sent) == pytest.approx(0.8)
    expect(booth.panel.locator(".vb-vector b")).to_have_text([f"{value:.2f}" for value in sent])


def test_a_restored_take_keeps_the_strength_of_its_vector_and_its_tags(booth, app):
    settings = {"ref_audio": "piper-lj", "emotion": "sad", "vector_alpha": 1}
    app.speak("indextts-2", "Oh dear. [emotion angry] Go away.", **settings)
    booth.tab("Library").button("Restore its settings").first.click()
    expect(booth.tab("IndexTTS").box("Text")).to_have_value(re.compile("Go away"))
    asked = booth.speak()["settings"]
    assert (asked["emo_alpha"], asked["vector_alpha"]) == (1, 1)
    booth.button("Good news").click()
    asked = booth.speak()["settings"]
    assert (asked["emo_alpha"], "vector_alpha" in asked) == (0.65, False)


def test_the_tab_says_that_indextts2_has_a_non_commercial_part(booth):
    about = booth.tab("IndexTTS").panel.locator(".vb-about")
    booth.choose("IndexTTS 2.5")
    expect(about).not_to_contain_text("MaskGCT")
    booth.choose("IndexTTS2")
    expect(about).to_contain_text(re.compile("MaskGCT.*non-commercial"))


def test_speed_and_language_are_offered_only_on_indextts_2_5(booth, engines):
    speed = booth.tab("IndexTTS").panel.get_by_label("number input for Speed")
    expect(speed).to_be_hidden()
    booth.choose("IndexTTS 2.5")
    booth.slide("Speed", 1.5)
    booth.speak("The train leaves from the second platform.")
    booth.wait_until_made()
    body = engines["indextts-2.5"].requests[0].body
    assert (body["speed"], body["extra_params"]["lang"]) == (1.5, "en")
    booth.choose("IndexTTS2")
    assert "speed" not in booth.speak()["settings"]


def test_a_voxtral_voice_brings_its_sample_but_never_replaces_ones_own_text(booth, engines):
    booth.tab("Voxtral").choose("German, male")
    expect(booth.box("Text")).to_have_value(languages()["de"].sample)
    booth.box("Text").fill("My own words.")
    booth.choose("Hindi, female")
    order = booth.speak()
    assert (order["text"], order["settings"]) == ("My own words.", {"voice": "hi_female"})
    assert booth.speak(button="Hear this sample")["text"] == languages()["hi"].sample
    booth.wait_until_made()
    with booth.page.expect_response("**/again"):
        booth.button("Another take").click()
    booth.wait_until_made()
    assert [r.text for r in engines["voxtral-tts"].requests[-2:]] == [languages()["hi"].sample] * 2
    booth.panel.get_by_text("Why can it not clone?").click()
    expect(booth.panel.get_by_text("without the encoder")).to_be_visible()


def test_a_markdown_file_is_opened_and_its_split_previewed(booth):
    markdown = b"\xef\xbb\xbf# Notes\r\n\r\nSee [the guide](https://example.com) <b>now</b>."
    file = {"name": "NOTES.MD", "mimeType": "text/markdown", "buffer": markdown}
    booth.tab("Gepard").panel.locator("input[type=file]").set_input_files(file)
    expect(booth.box("Text")).to_have_value(re.compile(r"Notes\s+See the guide now\."))
    expect(booth.panel.locator("vb-text-tools")).to_contain_text("Left out")
    booth.button("Preview the split").click()
    expect(booth.panel.locator("vb-text-tools .vb-words")).to_have_text(
        ["Notes", "See the guide now."]
    )


def test_an_idle_page_asks_for_no_frames(booth, browser):
    def frames():
        browser.start_tracing(page=booth.page, categories=["devtools.timeline"])
        booth.page.evaluate(
            "new Promise((done) => requestAnimationFrame(() => setTimeout(done, 300)))"
        )
        return browser.stop_tracing().count(b'"FireAnimationFrame"')

    booth.tab("Library")
    # The one frame is this test's own, and shows that frames are counted.
    wait_until(lambda: frames() == 1)
