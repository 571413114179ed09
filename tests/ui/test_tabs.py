import numpy as np
from playwright.sync_api import expect

from tests.support.app import App
from tests.support.browser import Booth
from tests.support.served_models import TAB_OF
from tests.support.waiting import free_port
from voicebooth.facts import all_presets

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
                "async (name) => (await import('./assets-vb/gradio.js')).openTab(name)", name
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
