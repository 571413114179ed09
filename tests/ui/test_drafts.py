"""Nothing that was typed, chosen or recorded is lost, and what is sent is what is shown."""

import re

from playwright.sync_api import expect

from tests.api.asking import VOICE_FILE, save_voice
from tests.support.texts import story
from tests.support.uploads import upload_path

DRAFT = story(3000)
LIVE_MICROPHONES = """{
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    const tracks = [];
    navigator.mediaDevices.getUserMedia = async (wanted) => {
        const stream = await open(wanted);
        tracks.push(...stream.getTracks());
        return stream;
    };
    window.microphones = () => tracks.map((track) => track.readyState).join();
}"""


def slider(booth, label):
    return expect(booth.panel.get_by_label(f"number input for {label}", exact=True))


def reset(booth, label):
    booth.panel.locator(".block", has_text=label).last.get_by_test_id("reset-button").click()


def test_a_draft_outlasts_a_reload_and_whatever_replaces_it(booth, app, tmp_path):
    booth.tab("Compare").box("Text").fill("Compare this.")
    booth.panel.get_by_label("Model").first.select_option("gepard")
    booth.tab("Listening tests").button("New test").click()
    booth.box("Title").fill("My test")
    booth.tab("IndexTTS").box("Text").fill(DRAFT)
    booth.choose("IndexTTS 2.5")
    booth.button("sad").click()
    booth.slide("Speed", 1.25)
    sent = booth.speak()
    booth.button("Stop").click()
    booth.page.goto(f"{app.url}/health")
    booth.page.go_back()
    expect(booth.panel.locator(".vb-state")).to_have_text("Ready")
    expect(booth.box("Text")).to_have_value(DRAFT)
    assert booth.page.url.endswith("#tab=indextts")
    assert booth.speak() == sent
    reset(booth, "Speed")
    slider(booth, "Speed").to_have_value("1")

    for example in (
        booth.panel.get_by_role("group", name="Examples").get_by_role("button").all()[:2]
    ):
        example.click()
    (tmp_path / "a.txt").write_text("From a file.")
    booth.panel.get_by_label("Open a file").set_input_files(tmp_path / "a.txt")
    expect(booth.box("Text")).to_have_value("From a file.")
    booth.reload()
    booth.button("Undo").click()
    expect(booth.box("Text")).to_have_value(DRAFT)
    expect(booth.button("sad")).to_have_attribute("aria-pressed", "true")
    booth.button("Undo").click()
    expect(booth.box("Text")).to_have_value("From a file.")

    (tmp_path / "big.txt").write_text("a" * 2_000_000)
    booth.panel.get_by_label("Open a file").set_input_files(tmp_path / "big.txt")
    expect(booth.panel).to_contain_text("1 MB at most")
    expect(booth.tab("Compare").box("Text")).to_have_value("Compare this.")
    expect(booth.panel.get_by_label("Model").first).to_have_value("gepard")
    expect(booth.tab("Listening tests").box("Title")).to_have_value("My test")

    other = booth.context.new_page()
    other.goto(f"{app.url}/#tab=indextts")
    expect(other.locator(".vb-state[data-state]")).to_be_visible()
    booth.tab("IndexTTS").box("Text").fill("In the first window only.")
    other.reload()
    expect(other.get_by_role("textbox", name="Text").first).to_have_value("From a file.")


def test_each_clip_keeps_its_own_transcript_and_speak_sends_only_what_is_shown(booth, app):
    voice = save_voice(app.http, "Kept", "Stored words.").json()["id"]
    booth.tab("Breeze").choose("Clone")
    clips, transcript = booth.panel.get_by_label("Voice to clone", exact=True), booth.box("Transc")
    clips.select_option(voice)
    transcript.fill("Typed for the voice.")
    booth.upload(VOICE_FILE)
    expect(transcript).to_have_value("")
    transcript.fill("Typed for the upload.")
    booth.upload(upload_path("telephone.wav"))
    expect(transcript).to_have_value("")
    booth.reload()
    for name, words in ((VOICE_FILE.name, "upload"), ("Kept", "voice")):
        clips.select_option(label=name)
        expect(transcript).to_have_value(f"Typed for the {words}.")

    transcript.fill("")
    booth.tab("Gepard").tab("Breeze").button("Speak").click()
    expect(booth.player).to_contain_text("“Transcript” is empty.")
    booth.panel.get_by_role("button", name="Advanced").click()
    booth.slide("Guidance", 3)
    reset(booth, "Guidance")
    slider(booth, "Guidance").to_have_value("1")
    app.http.delete(f"/api/voices/{voice}")
    booth.tab("Gepard").tab("Breeze")
    expect(booth.panel).to_contain_text("“Kept” is no longer in your library.")

    booth.tab("Piper").panel.get_by_label("Voice", exact=True).fill("en_US-john-medium")
    with booth.page.expect_request("**/api/takes") as asked:
        booth.page.keyboard.press("Control+Enter")
    assert asked.value.post_data_json["settings"]["voice"] == "en_US-john-medium"


def test_the_microphone_opens_once_and_closes_when_its_tab_is_left(booth):
    booth.page.evaluate(LIVE_MICROPHONES)
    booth.tab("IndexTTS").button("Record").dblclick()
    booth.button("Speak").click()
    expect(booth.player).to_contain_text("Finish the recording first.")
    expect(booth.panel).to_contain_text(re.compile("Finish recording 0:0[3-9]"))
    assert booth.page.evaluate("microphones()") == "live"
    booth.tab("Gepard").page.wait_for_function("microphones() === 'ended'")
    chosen = booth.tab("IndexTTS").panel.locator("vb-clip option:checked").first
    expect(chosen).to_have_text("Your recording")

    booth.button("sad").click()
    booth.page.evaluate("voicebooth.form('indextts').values.happy = -1")
    booth.page.evaluate("voicebooth.form('indextts').speak()")
    expect(booth.player).to_contain_text("“Happy” is not valid")
