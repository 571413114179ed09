import re

import numpy as np
import pytest
from playwright.sync_api import expect

from presets import all_presets, languages
from tests.support.app import App
from tests.support.browser import Booth
from tests.support.served_models import TAB_OF
from tests.support.waiting import free_port

# Today's tabs keep their places, and any other model's comes before Piper.
FIRST = ("Breeze", "IndexTTS", "Voxtral", "Gepard")
TABS = {
    tab: [model for model in TAB_OF if TAB_OF[model] == tab] for tab in (*FIRST, *TAB_OF.values())
}


def test_the_page_asks_no_other_site_for_anything(booth, app):
    names = [*TABS, "Compare", "Library", "Pronunciations", "Listening tests", "Engines"]
    expect(booth.page.get_by_role("tab")).to_have_text(names)
    for name in names:
        booth.tab(name)
    fetched = booth.page.evaluate("performance.getEntriesByType('resource').map((e) => e.name)")
    assert fetched
    assert [url for url in fetched if not url.startswith(app.url)] == []


def test_every_example_speaks_in_one_click_and_fills_the_form(booth):
    for tab, models in TABS.items():
        booth.tab(tab)
        expect(booth.panel.locator(".vb-heading a")).to_contain_text(
            all_presets()[models[0]].licence.name
        )
        for example in (each for model in models for each in all_presets()[model].examples):
            order = booth.speak(button=example.title)
            booth.wait_for_sound()
            sent = order["settings"] | {"emotion": example.settings.get("emotion")}
            assert example.settings.items() <= sent.items()
            expect(booth.box("Text")).to_have_value(example.text)
            assert booth.speak()["settings"].items() >= order["settings"].items()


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
    sent = engines["indextts-2"].requests[0].body["extra_params"]["emo_vector"]
    assert sum(sent) == pytest.approx(0.8)
    expect(booth.panel.locator(".vb-vector b")).to_have_text([f"{value:.2f}" for value in sent])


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


def test_the_preview_marks_what_changes_and_the_take_says_what_was_applied(booth, app, engines):
    entry = {"word": "Siobhan", "say": "<b>Shivawn"}
    assert app.http.post("/v1/audio/pronunciations", json=entry).is_success
    preview = booth.panel.get_by_role("list", name="Preview of the segments")
    booth.tab("IndexTTS").choose("IndexTTS 2.5")
    booth.box("Text").fill("Tengo 3 gatos en la casa.")
    booth.button("Preview the split").click()
    expect(preview.locator("del")).to_have_text(["3"])
    expect(preview.locator("ins")).to_have_text(["tres"])
    expect(preview).to_contain_text("Spanish")
    booth.speak()
    expect(booth.player).to_contain_text("LanguageSpanish")

    booth.tab("Gepard").speak("Ask Siobhan.")
    expect(booth.player).to_contain_text("Said “Siobhan” as “<b>Shivawn”")
    booth.button("Preview the split").click()
    expect(preview.locator("del")).to_have_text(["Siobhan"])
    booth.panel.get_by_label("Reading", exact=True).click()
    booth.page.get_by_role("option", name="As typed").click()
    expect(preview).to_be_hidden()
    assert booth.speak()["settings"] == {"reading": "off"}
    expect(booth.player).not_to_contain_text("Shivawn")
    booth.wait_until_made()
    assert engines["gepard"].requests[-1].body["input"] == "Ask Siobhan."


def test_no_tab_is_wider_than_a_phone(browser, app):
    with Booth(browser, app.url, viewport={"width": 375, "height": 700}) as booth:
        for name in [*TABS, "Compare", "Library", "Pronunciations", "Listening tests", "Engines"]:
            booth.page.evaluate(
                "async (name) => (await import('./assets-vb/dom.js')).openTab(name)", name
            )
            expect(booth.page.locator("#vb-tabs button.selected").first).to_have_text(name)
            expect(booth.panel.locator(":is(button, .vb-state, h2):visible").first).to_be_visible()
            assert booth.page.evaluate("document.documentElement.scrollWidth") <= 375, name


def test_with_no_working_engine_it_opens_on_piper_and_other_tabs_say_why(browser, tmp_path):
    down = f"--engine=voxtral-tts=http://127.0.0.1:{free_port()}"
    with App(tmp_path, down) as app, Booth(browser, app.url) as booth:
        expect(booth.panel.get_by_role("heading", name="Piper")).to_be_visible()
        booth.speak("Hello there.")
        booth.wait_until_played()
        assert np.abs(booth.played().astype(int)).max() > 10_000
        expect(booth.tab("Voxtral").panel).to_contain_text("engine is down")
        expect(booth.tab("Breeze").panel).to_contain_text("--engine breeze-tts-2=URL")
        booth.speak()
        expect(booth.player).to_contain_text("no engine")
        assert len(booth.played()) == 0


def test_the_page_opens_when_piper_cannot_load_and_says_why(browser, tmp_path):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('DLL load failed')")
    with App(tmp_path) as app, Booth(browser, app.url) as booth:
        expect(booth.tab("Piper").panel).to_contain_text(
            "Piper cannot load on this machine: DLL load"
        )
        booth.speak()
        expect(booth.player).to_contain_text("Piper cannot load")
