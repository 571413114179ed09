"""A press acts once, a message goes with its cause, and what is shown is what is stored."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.app import App
from tests.support.browser import Booth
from tests.support.served_models import Fault
from tests.support.texts import story
from tests.support.uploads import upload_path
from tests.support.waiting import wait_until

POSITION = "document.querySelector('#vb-gepard vb-player').playback.position"


@pytest.fixture(autouse=True)
def _leave_the_shared_library_as_it_was(app):
    before = voices(app)
    yield
    for name, voice in voices(app).items():
        if name not in before:
            app.http.delete(f"/api/voices/{voice['id']}")
    app.http.delete("/v1/audio/pronunciations", params={"word": "Aoife"})


def held_back(booth, pattern):
    """The next such request waits in the list that is returned."""
    held = []
    booth.page.route(pattern, lambda route: held.append(route), times=1)
    return held


def release(booth, held):
    while not held:
        booth.page.wait_for_timeout(20)
    held[0].continue_()


def voices(app):
    return {voice["name"]: voice for voice in app.http.get("/api/voices").json()}


def errors(booth):
    return booth.panel.locator("[data-tone=error]:visible")


def test_a_clip_is_cut_once_saved_as_it_was_at_the_press_and_replaced(booth, app):
    booth.tab("IndexTTS").upload(upload_path("not-audio.wav"))
    expect(errors(booth)).to_have_count(1)
    booth.speak("The old clip will do.")
    expect(errors(booth)).to_have_count(0)
    booth.upload(upload_path("fifty-four-seconds.mp3"))
    menu = booth.panel.get_by_label("Voice to clone", exact=True)

    booth.button("Choose another stretch").click()
    booth.panel.get_by_label("From (s)").fill("20")
    held = held_back(booth, "**/stretch")
    booth.button("Cut").dblclick()
    booth.button("Cut").click()
    release(booth, held)
    expect(booth.panel).to_contain_text(re.compile(r", from 20\.\d s of"))
    expect(menu.get_by_role("option", name="fifty-four")).to_have_count(2)

    booth.button("Save as a voice").click()
    booth.box("Name for this voice").fill("Rowan")
    held = held_back(booth, "**/api/voices")
    booth.button("Save").click()
    menu.select_option("piper-john")
    release(booth, held)
    wait_until(lambda: booth.page.wait_for_timeout(20) or "Rowan" in voices(app))
    assert round(voices(app)["Rowan"]["start_s"]) == 20
    expect(menu).to_have_value("piper-john")

    menu.select_option(label="Rowan")
    booth.button("Choose another stretch").click()
    booth.panel.get_by_label("From (s)").fill("30")
    booth.button("Cut").click()
    booth.button("Save as a voice").click()
    booth.box("Name for this voice").fill("Rowan")
    booth.button("Save").click()
    booth.button("Replace “Rowan”").click()
    expect(booth.panel).to_contain_text("Saved. “Rowan”")
    assert round(voices(app)["Rowan"]["start_s"]) in (30, 31)


def test_a_refused_speak_says_so_and_leaves_the_take_that_is_there(booth, engines):
    engines["gepard"].next_faults.append(Fault.STALL_MIDWAY)
    booth.tab("Gepard").speak(story(60))
    booth.wait_for_sound()
    for text, cause in (("", "nothing to speak"), ("[pause never] Go.", "no length")):
        booth.speak(text)
        expect(errors(booth)).to_contain_text(cause)
    booth.box("Seed").fill("many")
    expect(errors(booth)).to_have_count(0)
    booth.button("Speak").click()
    expect(errors(booth)).to_contain_text("A seed is a whole number")
    expect(booth.player).to_have_attribute("data-state", "playing")
    assert (engines["gepard"].in_flight, engines["gepard"].aborts) == (1, 0)
    booth.button("Stop").click()

    booth.tab("Breeze").choose("Direct")
    for label in ("Description", "Transcript"):
        booth.box(label).fill("")
        booth.button("Speak").click()
        expect(errors(booth)).to_contain_text(f"“{label}” is empty")
        booth.box(label).fill("Some words.")
        expect(errors(booth)).to_have_count(0)
    assert engines["breeze-tts-2"].requests == []


def test_an_early_click_keeps_its_tab_and_an_engines_error_goes_when_it_is_back(browser, tmp_path):
    with App(tmp_path) as app, Booth(browser, app.url) as booth:
        held = held_back(booth, "**/forms/engine-state.js")
        booth.page.goto("about:blank")
        booth.page.goto(app.url, wait_until="commit")
        booth.tab("Voxtral")
        release(booth, held)
        booth.button("Go to a model that is ready").wait_for()
        booth.speak("Hello.")
        expect(errors(booth).locator("code").first).to_be_visible()
        expect(errors(booth)).not_to_contain_text("`")
        expect(booth.page.get_by_role("tab", selected=True)).to_have_text("Voxtral")
        ready = {"state": "ready", "message": "Ready."}
        booth.page.route("**/api/status/*", lambda route: route.fulfill(json=ready))
        expect(errors(booth)).to_have_count(0)


def test_corrections_in_other_tabs_reach_the_form_the_preview_and_the_offer(booth, app, engines):
    app.http.post(
        "/api/voices", json={"clip": "piper-lj", "name": "Hawthorn", "transcript": "Old."}
    )
    booth.tab("Breeze").choose("Clone")
    booth.panel.locator("vb-clip select").select_option(label="Hawthorn")
    booth.speak("[voice Hawthorn] Ask Aoife.")
    booth.wait_until_made()
    booth.tab("Library").reload()
    booth.button("Rename or edit Hawthorn").click()
    booth.box("Transcript of Hawthorn").fill("New.")
    booth.box("Name of Hawthorn").fill("Sloe")
    booth.reload()
    booth.button("Save").click()
    expect(booth.button("Delete Sloe")).to_be_visible()
    expect(booth.tab("Breeze").box("Transcript")).to_have_value("New.")
    booth.tab("Library").button("Restore its settings").first.click()
    expect(booth.box("Text")).to_have_value("[voice Sloe] Ask Aoife.")

    booth.button("Preview the split").click()
    preview = booth.panel.get_by_label("Preview of the segments")
    expect(preview).to_contain_text("Ask Aoife.")
    booth.tab("Pronunciations").box("Word").fill("Aiofe")
    booth.box("Say it as").fill("Eefa")
    booth.button("Add").click()
    booth.panel.get_by_role("radio", name="Aiofe").click()
    expect(booth.box("Word")).to_have_value("Aiofe")
    booth.box("Word").fill("Aoife")
    booth.button("Save").click()
    expect(booth.panel).to_contain_text("That replaces “Aiofe”")
    assert [
        e["word"] for e in app.http.get("/v1/audio/pronunciations?search=Eefa").json()["data"]
    ] == ["Aoife"]
    booth.tab("Breeze")
    expect(preview).to_contain_text("Eefa")
    expect(booth.player).to_contain_text("Update makes 1 line")


def test_a_cut_in_the_network_leaves_the_row_true_and_the_playback_in_its_place(
    booth, app, engines
):
    gepard = engines["gepard"]
    booth.tab("Gepard").speak(f"{story(200)}\n\nThe end.")
    booth.wait_until_made()
    gepard.first_chunk_s = 1
    with booth.page.expect_response("**/remake"):
        booth.button("Remake segment 1").click()
    booth.page.evaluate("stop()")
    expect(booth.player.get_by_label("Version of segment 1")).to_have_value("Version 2")

    gepard.first_chunk_s = 0
    gepard.next_faults.extend([None, Fault.STALL_MIDWAY])
    booth.speak(f"{story(150)}\n\nThe end is long in coming, and never comes at all.")
    booth.wait_for_sound()
    wait_until(lambda: gepard.in_flight == 1 and len(gepard.next_faults) == 0)
    # A take is listed only a moment after its first sound.
    wait_until(lambda: app.http.get("/api/takes").json()[0]["status"] == "running")
    # The shared app waits only 3 s for a page to come back, which a reload may exceed.
    with app.http.stream("GET", f"/api/takes/{app.http.get('/api/takes').json()[0]['id']}/stream"):
        booth.reload()
        expect(booth.player).to_contain_text(re.compile("Making segment|Nothing has come"))
    booth.button("Play").click()
    booth.player.get_by_role("slider", name="Position").press("ArrowRight")
    place = booth.page.evaluate(POSITION)
    with booth.page.expect_response("**/stream?*"):
        booth.page.evaluate("stop()")
    expect(booth.player).not_to_contain_text("Reconnecting")
    booth.page.wait_for_timeout(200)
    assert booth.page.evaluate(POSITION) > place > 40_000
    booth.button("Stop").click()


def test_recent_takes_show_what_differs_stay_under_the_pointer_and_are_copied(booth):
    booth.context.grant_permissions(["clipboard-read", "clipboard-write"])
    booth.tab("Breeze").panel.get_by_text("Advanced").click()
    voice = "A warm, low, middle-aged man's voice, close to the microphone, and very"
    for manner, guidance, text in (("slow", 3, "One.\n\n" * 12), ("brisk", 5, "Two.")):
        booth.box("Description").fill(f"{voice} {manner}.")
        booth.slide("Guidance", guidance)
        booth.speak(text)
        expect(booth.player.get_by_label("Remake segment")).to_have_count(len(text.split()))
    rows = booth.panel.get_by_role("list", name="Recent takes").get_by_role("button")
    expect(rows).to_have_text(
        [re.compile(f"very {n}.* · Guidance {g}") for n, g in (("brisk", 5), ("slow", 3))]
    )
    booth.button("Copy as curl").click()
    expect(booth.panel).to_contain_text("Copied.")
    body = (
        booth.page.evaluate("navigator.clipboard.readText()")
        .split("\n", 3)[3]
        .removesuffix("JSON\n")
    )
    expect(rows.first).to_contain_text(f"seed {json.loads(body)['seed']}")

    for row, count in ((rows.last, 12), (rows.first, 1)):
        row.hover()
        before = row.bounding_box()["y"]
        row.click()
        expect(booth.player.get_by_label("Remake segment")).to_have_count(count)
        assert abs(row.bounding_box()["y"] - before) < 2

    words = "(settings) => Object.values(voicebooth.form('indextts').inWords(settings))"
    shown = booth.page.evaluate(words, {"lang": "ja", "balance_emotion": False})
    assert shown == ["Language: Japanese", "Balance the sliders: off"]
