"""What the page shows stays true as takes are stopped, resumed, remade and deleted."""

import re

import numpy as np
from playwright.sync_api import expect

from tests.support.browser import Booth
from tests.support.served_models import Fault
from tests.support.texts import story
from tests.support.uploads import upload_path
from tests.support.waiting import wait_until

FORTY = "\n\n".join(f"Line {word} of teh poem." for word in range(1, 41))
SMALL_WORDS = """() => [...document.querySelectorAll("body *")]
    .filter((e) => e.offsetParent && [...e.childNodes].some((n) => n.wholeText?.trim()))
    .filter((e) => parseFloat(getComputedStyle(e).fontSize) < 12).map((e) => e.textContent)"""


def row_of(booth, words):
    return booth.panel.locator("li[data-take]", has_text=words)


def test_a_take_is_picked_up_after_a_reload_and_stopped_from_any_tab(booth, app, engines):
    gepard = engines["gepard"]
    booth.tab("Gepard").speak("Quince. This one will STALLMID and so it never ends by itself.")
    expect(booth.player).to_contain_text(re.compile(r"Nothing has come from the engine for \d+ s"))
    expect(booth.panel.locator(".vb-state")).to_have_text("Not answering")
    # The shared app waits only 3 s for a page to come back, which a reload may exceed.
    stream = f"/api/takes/{app.http.get('/api/takes').json()[0]['id']}/stream"
    with app.http.stream("GET", stream), booth.page.expect_response(f"**{stream}?*"):
        booth.tab("Library").reload()
    expect(row_of(booth, "Quince")).to_contain_text("being made")
    booth.tab("Gepard")
    expect(booth.player).to_contain_text("Nothing has come from the engine")
    assert (gepard.in_flight, gepard.aborts) == (1, 0)

    booth.tab("Library").button("Stop").click()
    expect(row_of(booth, "Quince")).to_contain_text("incomplete")
    booth.tab("Gepard").download("WAV")
    expect(booth.player).to_contain_text("This take is incomplete.")
    expect(booth.panel.locator(".vb-state")).to_have_text("Ready")

    app.speak("gepard", "Medlar.")
    row_of(booth.tab("Library"), "Quince").get_by_label("Play this take").click()
    booth.button("Resume").click()
    wait_until(lambda: gepard.in_flight == 1)
    row_of(booth, "Medlar").get_by_label("Play this take").click()
    booth.wait_until_made()
    booth.button("Another take").click()
    expect(row_of(booth, "Medlar")).to_have_count(2)
    expect(row_of(booth, "Quince")).to_contain_text("being made")
    row_of(booth, "Quince").get_by_label("Delete this take").dblclick()
    expect(booth.page.get_by_role("alertdialog")).to_contain_text("Quince")
    assert gepard.in_flight == 1
    booth.agree_to_delete()
    expect(row_of(booth, "Quince")).to_have_count(0)
    expect(booth.tab("Gepard").player).to_have_attribute("data-state", "empty")


def test_a_long_cut_offers_resume_and_a_freeze_holds_no_later_take_back(booth, engines):
    gepard = engines["gepard"]
    gepard.next_faults.append(Fault.STALL_MIDWAY)
    booth.page.clock.install()
    booth.tab("Gepard").speak(story(60))
    booth.wait_for_sound()
    booth.page.route("**/stream?*", lambda call: call.abort())
    booth.page.evaluate("stop()")
    while not booth.button("Resume").is_visible():
        booth.page.clock.fast_forward(1000)
    expect(booth.player).to_contain_text("The connection was lost.")
    wait_until(lambda: gepard.aborts == 1)
    booth.page.unroute("**/stream?*")
    booth.button("Resume").click()
    booth.wait_until_made()
    expect(booth.button("Resume")).to_have_count(0)

    learnt = """async () => {
        const { Pace } = await import(new URL("assets-vb/player/pace.js", location));
        const [pace, { now }] = [new Pace("frozen", "Words."), performance];
        for (const [place, atS] of [0, 0.2, 0.4, 9.4, 9.6].entries()) {
            performance.now = () => 1000 * atS;
            pace.arrived(place, 1);
        }
        performance.now = now;
        pace.learn();
        return new Pace("frozen", "Words.").holdS;
    }"""
    assert booth.page.evaluate(learnt) == 0


def test_a_segment_is_remade_or_edited_without_the_list_moving(booth, app, engines):
    gepard = engines["gepard"]
    booth.tab("Gepard").speak(FORTY)
    booth.wait_until_made()
    booth.button("Stop").click()
    remake, versions = booth.button("Remake segment 30"), booth.player.get_by_label("Version of")
    remake.scroll_into_view_if_needed()
    box = remake.bounding_box()
    for number in (2, 3):
        booth.page.mouse.click(box["x"] + 15, box["y"] + 15)
        expect(versions).to_have_value(f"Version {number}")
        expect(booth.player).not_to_contain_text(re.compile("Opening|Remaking"))
    assert [request.text for request in gepard.requests[40:]] == ["Line 30 of teh poem."] * 2
    expect(booth.player).to_contain_text("before remakes")

    booth.button("Edit segment 30").click()
    booth.box("Words of segment 30").fill("[pause never] The end.")
    booth.button("Update this line").click()
    expect(booth.player.get_by_text("gives no length")).to_be_in_viewport(ratio=0.9)
    booth.box("Words of segment 30").fill("The line, mended.")
    booth.page.keyboard.press("Control+Enter")
    expect(booth.button("The line, mended.")).to_be_visible()
    remake.click()
    expect(versions).to_have_value("Version 2")
    assert [request.text for request in gepard.requests[42:]] == ["The line, mended."] * 2
    assert "The line, mended." in booth.download("SRT captions").path().read_text()

    booth.tab("Library").button("Play this take").first.click()
    versions.select_option("Version 1")
    expect(booth.button("The line, mended.")).to_be_visible()
    booth.tab("Gepard")
    expect(versions).to_have_value("Version 1")
    gepard.first_chunk_s = 4
    with booth.page.expect_response("**/remake"):
        remake.click()
    with app.http.stream("GET", f"/api/takes/{app.http.get('/api/takes').json()[0]['id']}/stream"):
        booth.reload()
        expect(versions).to_have_value("Version 3")
    booth.page.evaluate("tapped.length = 0")
    booth.button("The line, mended.").click()
    booth.wait_for_sound()
    assert np.array_equal(booth.played()[1000:2000], gepard.requests[-1].samples[1000:2000])

    # A segment that is clicked while the changed take is still on its way.
    held = []
    booth.page.route("**/stream?*", lambda route: held.append(route), times=1)
    with booth.page.expect_request("**/stream?*"):
        versions.select_option("Version 2")
    booth.button("Line 2 of teh poem.").click()
    booth.page.evaluate("tapped.length = 0")
    held[0].continue_()
    booth.wait_for_sound()
    [second] = [request for request in gepard.requests if request.text == "Line 2 of teh poem."]
    assert np.array_equal(booth.played()[1000:2000], second.samples[1000:2000])


def test_recent_takes_tell_what_differed_and_only_one_thing_sounds(booth, engines):
    booth.tab("IndexTTS")
    for emotion in ("sad", "angry"):
        booth.button(emotion).click()
        booth.speak(story(90))
        booth.wait_until_made()
    recent = booth.panel.get_by_role("list", name="Recent takes").get_by_role("button")
    expect(recent).to_have_text([re.compile(r"^angryseed \d+"), re.compile(r"^sadseed \d+")])
    booth.box("Text").fill("Something else.")
    recent.last.click()
    expect(booth.player).to_have_attribute("data-state", "playing")
    sad = engines["indextts-2"].requests[0].body
    engines["indextts-2"].requests.clear()
    booth.button("Another take").click()
    expect(recent).to_have_count(3)
    again = next(r.body for r in engines["indextts-2"].requests if r.text == sad["input"])
    assert again["extra_params"] == sad["extra_params"]

    preview = booth.button("Hear what the model will hear").first
    preview.click()
    expect(booth.player).to_have_attribute("data-state", "paused")
    expect(preview).to_have_attribute("data-icon", "pause")
    booth.page.keyboard.press("Escape")
    assert preview.get_attribute("data-icon") == "play"

    waveform = booth.player.get_by_role("slider", name="Position")
    waveform.hover(position={"x": 2, "y": 20})
    booth.page.mouse.down()
    box = waveform.bounding_box()
    booth.page.mouse.move(box["x"] + box["width"] + 30, box["y"] + 80)
    expect(waveform).to_have_attribute("aria-valuenow", waveform.get_attribute("aria-valuemax"))
    booth.page.mouse.up()


def test_on_a_phone_no_label_is_tiny_and_an_error_is_in_view(browser, app):
    with Booth(
        browser, f"{app.url}/#tab=indextts", viewport={"width": 360, "height": 600}
    ) as booth:
        booth.button("sad").click()
        booth.speak(story(200))
        booth.wait_until_made()
        assert booth.page.evaluate(SMALL_WORDS) == []
        booth.box("Text").fill("[pause never]")
        booth.page.evaluate("scrollTo(0, 0)")
        booth.page.keyboard.press("Control+Enter")
        expect(booth.player.locator("[data-tone=error]")).to_be_in_viewport()


def test_a_renamed_voice_keeps_its_takes_and_no_namesake_takes_its_place(booth, app):
    def save(clip):
        return app.http.post("/api/voices", json={"clip": clip, "name": "Before"}).json()["id"]

    app.speak("indextts-2", "Loquat. [voice Before] Two.", ref_audio=save("piper-lj"))
    booth.tab("Library").button("Rename or edit Before").click()
    booth.box("Name of Before").fill("Afterwards")
    booth.button("Save").click()
    booth.panel.get_by_label("Search").fill("afterw")
    expect(booth.panel.locator("li[data-take]")).to_have_text([re.compile("Loquat.*Afterwards")])
    booth.button("Delete Afterwards").click()
    expect(booth.page.get_by_role("alertdialog")).to_contain_text("The 1 take made with it")
    booth.agree_to_delete()
    expect(booth.button("Delete Afterwards")).to_have_count(0)
    namesake = save("piper-john")
    booth.button("Play this take").click()
    booth.button("Remake segment 2").click()
    expect(booth.player).to_contain_text("The voice “Afterwards” that this take was made with")
    app.http.delete(f"/api/voices/{namesake}")
    booth.button("Restore its settings").click()
    expect(booth.panel).to_contain_text("“Afterwards” is no longer in your library.")


def test_the_library_keeps_its_place_and_a_voice_its_recording(booth, app):
    recording = upload_path("fifty-four-seconds.mp3").read_bytes()
    memo = app.http.post("/api/clips", content=recording).json()["id"]
    other = app.http.post(f"/api/clips/{memo}/stretch", json={"start_s": 20}).json()["id"]
    for clip, name in ((memo, "Early"), (other, "Late")):
        voice = app.http.post("/api/voices", json={"clip": clip, "name": name}).json()["id"]
    for number in range(32):
        app.speak("gepard", f"Damson {number}.")
    booth.tab("Library").button("Show older takes").click()
    row_of(booth, "Damson 0.").get_by_label("Restore its settings").click()
    expect(booth.box("Text")).to_have_value("Damson 0.")
    expect(row_of(booth.tab("Library"), "Damson 0.")).to_be_in_viewport()

    booth.button("Delete Early").click()
    booth.agree_to_delete()
    booth.tab("IndexTTS").panel.get_by_label("Voice to clone", exact=True).select_option(voice)
    booth.button("Choose another stretch").click()
    booth.panel.get_by_label("To (s)").fill("54")
    booth.button("Cut").click()
    expect(booth.panel).to_contain_text("at most, so it ends at a pause.")
    app.http.delete(f"/api/voices/{voice}")
