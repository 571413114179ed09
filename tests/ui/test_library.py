import re

import av
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.app import App, attached
from tests.support.browser import Booth
from tests.support.takes import sent_clip
from tests.support.texts import story
from tests.support.uploads import upload_path
from voicebooth.studio.checks.words import word_error_rate

HOSTILE = "<script>alert(1)</script> <img src=x onerror=alert(1)> {{7*7}} ${1+1}"


def save_as(booth, opener, name):
    booth.button(opener).click()
    booth.box("Name for this voice").fill(name)
    booth.button("Save").click()
    expect(booth.panel).to_contain_text("is now on every tab that clones")


def test_a_damaged_take_says_so_in_its_row_and_its_player_and_resume_mends_it(booth, app):
    take_id = app.speak("gepard", "Okapi comes first. [pause 0.2s] Okapi comes last.")[0]["id"]
    (app.data_dir / f"takes/{take_id}/0-0.pcm").write_bytes(b"")
    booth.tab("Library").panel.get_by_label("Search").fill("okapi")
    rows = booth.panel.locator("li[data-take]")
    expect(rows).to_contain_text(["damaged"])
    expect(rows).to_have_count(1)
    booth.button("Play this take").click()
    expect(booth.panel).to_contain_text("The audio of segment 1 is missing or damaged")
    expect(booth.panel.locator("[data-doubtful]")).to_contain_text(["Okapi comes first."])
    booth.button("Resume").click()
    booth.wait_for_sound()
    expect(booth.panel).not_to_contain_text("damaged")


def test_a_take_is_found_starred_played_restored_and_deleted(booth, app, engines):
    settings = {"ref_audio": "piper-john", "emotion": "sad", "speed": "1.25", "temperature": 0.5}
    app.speak("indextts-2.5", f"Zebra {HOSTILE}", seed=77, **settings)
    app.speak("gepard", "Something else.")
    first_time = {request.text: request.body for request in engines["indextts-2.5"].requests}
    engines["indextts-2.5"].requests.clear()
    booth.tab("IndexTTS").box("Text").fill("My draft.")
    booth.tab("Library").panel.get_by_label("Search").fill("zebra")
    rows = booth.panel.get_by_role("list", name="Takes").locator("li[data-take]")
    expect(rows).to_contain_text([HOSTILE])
    expect(rows).to_have_count(1)
    booth.button("Star").click()
    expect(booth.button("Star")).to_have_attribute("aria-pressed", "true")
    booth.button("Play this take").click()
    booth.wait_for_sound()

    booth.button("Restore its settings").click()
    expect(booth.box("Text")).to_have_value(f"Zebra {HOSTILE}")
    expect(booth.panel.get_by_label("number input for Speed")).to_have_value("1.25")
    booth.speak()
    booth.wait_until_made()
    assert {r.text: r.body for r in engines["indextts-2.5"].requests} == first_time
    booth.button("Undo").click()
    expect(booth.box("Text")).to_have_value("My draft.")

    booth.tab("Library").panel.get_by_label("Starred").check()
    expect(rows).to_have_count(1)
    booth.button("Delete this take").click()
    booth.agree_to_delete()
    expect(booth.button("Play this take")).to_have_count(0)
    assert app.http.get("/api/takes?starred=true&search=zebra").json() == []


def test_a_cut_recording_loses_its_typed_transcript_and_is_heard_as_it_is_sent(booth, engines):
    booth.tab("Breeze").choose("Clone")
    booth.box("Transcript").fill("All fifty-four seconds.")
    booth.upload(upload_path("fifty-four-seconds.mp3"))
    expect(booth.panel).to_contain_text(re.compile("what you had typed: “All fifty-four seconds"))
    expect(booth.box("Transcript")).to_have_value("")
    booth.button("Speak").click()
    expect(booth.player).to_contain_text("“Transcript” is empty")

    booth.button("Choose another stretch").click()
    booth.panel.get_by_label("From (s)").fill("40")
    booth.panel.get_by_label("To (s)").fill("54")
    booth.button("Cut").click()
    expect(booth.panel.locator("vb-clip")).to_contain_text(re.compile(r"from (39|4\d)\.\d s of 5"))
    with booth.page.expect_response("**/audio?model=*") as heard:
        booth.button("Hear what the model will hear").click()
    booth.box("Transcript").fill("The last words.")
    booth.speak("Hello there.")
    booth.wait_until_made()
    [sent] = engines["breeze-tts-2"].requests
    assert sent.body["ref_text"] == "The last words."
    preview = booth.page.request.get(heard.value.url).body()
    assert sent_clip(sent.body["ref_audio"])[0].tobytes() == preview[44:]


def test_a_bad_upload_names_its_cause_and_the_earlier_clip_stays(booth):
    booth.tab("IndexTTS")
    booth.upload(upload_path("telephone.wav"))
    expect(booth.panel).to_contain_text(re.compile("narrow", re.IGNORECASE))
    before = booth.speak()["settings"]["ref_audio"]
    booth.upload(upload_path("silent.flac"))
    expect(booth.panel.locator("vb-clip [data-tone=error]")).to_contain_text("silent")
    assert booth.speak()["settings"]["ref_audio"] == before != "piper-lj"
    booth.wait_until_made()


def test_a_designed_voice_is_saved_used_on_indextts_and_deleted(booth, engines):
    booth.tab("Breeze").speak(story(100))
    save_as(booth, "Save this voice", "<i>Night</i> owl")
    booth.tab("IndexTTS").panel.get_by_label("Voice to clone", exact=True).select_option(
        label="<i>Night</i> owl"
    )
    booth.speak("Hello there.")
    booth.wait_until_made()
    samples, rate_hz = sent_clip(engines["indextts-2"].requests[0].body["ref_audio"])
    designed = engines["breeze-tts-2"].requests[0].samples
    assert len(samples) / rate_hz == pytest.approx(len(designed) / 24_000, abs=0.5)
    booth.tab("Library")
    booth.button("Delete <i>Night</i> owl").click()
    booth.agree_to_delete()
    expect(booth.panel.get_by_role("list", name="Voices")).not_to_contain_text("owl")


def test_the_microphone_makes_a_clip(booth, engines):
    booth.tab("IndexTTS").button("Record").click()
    booth.panel.get_by_text(re.compile("Finish recording 0:(0[4-9]|[1-5])")).click()
    expect(booth.panel.locator("vb-clip option:checked").first).to_have_text("Your recording")
    booth.speak("Hello there.")
    booth.wait_until_made()
    samples, rate_hz = sent_clip(engines["indextts-2"].requests[0].body["ref_audio"])
    assert 2 < len(samples) / rate_hz < 10


@pytest.mark.transcribe
def test_a_phone_memo_becomes_a_voice_and_a_captioned_mp3(browser, engines, shared_data, tmp_path):
    with (
        App(tmp_path, *attached(engines), whisper_model="openai/whisper-base") as app,
        Booth(browser, app.url) as booth,
    ):
        booth.tab("Breeze").choose("Clone")
        booth.upload(shared_data / "speech/as-uploaded/voice-memo.m4a")
        expect(booth.panel.locator("vb-clip")).to_contain_text("Save as a voice")
        expect(booth.box("Transcript")).to_have_value(
            re.compile(r"^(?!The morning).{20}"), timeout=200_000
        )
        transcript = booth.box("Transcript").input_value()
        spoken = re.findall(r"\| p2\d\d \| (.*) \|", (shared_data / "README.md").read_text())
        assert min(word_error_rate(words, transcript) for words in spoken) < 0.15
        save_as(booth, "Save as a voice", "Memo")
        booth.speak("Good morning.")
        booth.wait_until_made()

        booth.tab("IndexTTS").panel.get_by_label("Voice to clone", exact=True).select_option("Memo")
        booth.speak(story(300))
        booth.button("Remake segment 2").click()
        expect(booth.player.get_by_label("Version of segment 2")).to_have_value("Version 2")
        breeze, index = (
            engines[model].requests[0].body for model in ("breeze-tts-2", "indextts-2")
        )
        assert breeze["ref_text"] == transcript
        assert np.array_equal(sent_clip(breeze["ref_audio"])[0], sent_clip(index["ref_audio"])[0])
        with av.open(booth.download("MP3").path()) as mp3:
            assert "IndexTTS2" in str(mp3.metadata)
            assert mp3.duration / av.time_base > 15
        captions = booth.download("SRT captions").path().read_text()
        assert " ".join(re.findall(r"(?m)^[A-Za-z].*", captions)).split() == story(300).split()

        booth.button("Check the reading").click()
        expect(booth.player).to_contain_text("Whisper heard other words", timeout=200_000)


def test_a_voice_is_saved_without_a_transcript_that_was_emptied(booth):
    booth.tab("Breeze").choose("Clone")
    booth.upload(upload_path("telephone.wav"))
    booth.box("Transcript").fill("")
    with booth.page.expect_request(
        lambda sent: sent.method == "POST" and sent.url.endswith("/api/voices")
    ) as asked:
        save_as(booth, "Save as a voice", "Wordless")
    assert asked.value.post_data_json.get("transcript") == ""
