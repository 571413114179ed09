"""What visitors may bring as a voice, see of the owner's, and delete of their own."""

import socket

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

from tests.api.asking import (
    VOICE_FILE,
    VOICES,
    inline,
    post_voice,
    recording,
    refusal,
    save_voice,
    speak,
    upload,
    visitor_key,
)
from tests.api.test_visitors_in_the_browser import clone_an_upload, key_of
from tests.support.app import App, attached, run_command
from tests.support.browser import Booth

FILE_NAME = "Jane Doe at the clinic.flac"
TURNED_OFF = "takes no recordings from visitors"
_DROP = """(picker) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["sound"], "dropped.wav"));
    picker.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
}"""


@pytest.fixture(scope="module")
def strict(_stand_ins, tmp_path_factory):
    """It takes no uploads from visitors, and its owner shares the voice Narrator."""
    flags = ["--public", *attached(_stand_ins)]
    settings = {"api_key": "mine", "visitor_uploads": "false", "visitor_requests_per_min": 1000}
    with (
        App(tmp_path_factory.mktemp("strict"), *flags, **settings) as app,
        app.client("mine") as app.owner,
    ):
        sent = {"params": {"label": FILE_NAME}, "content": VOICE_FILE.read_bytes()}
        app.clip = app.owner.post("/api/clips", **sent).json()["id"]
        voice = {"clip": app.clip, "name": "Narrator", "transcript": "Words."}
        app.voice = app.owner.post("/api/voices", json=voice).json()["id"]
        app.owner.patch(f"/api/voices/{app.voice}", json={"shared": True}).raise_for_status()
        yield app


def test_a_shared_voice_is_marked_and_its_file_name_stays_with_the_owner(strict, tmp_path):
    with strict.client(visitor_key()) as visitor:
        take = speak(visitor, model="indextts-2", voice="Narrator").headers["x-voicebooth-take"]
        paths = ["/api/voices", f"/api/clips/{strict.voice}", VOICES, "/api/compare/choices"]
        answers = [visitor.get(path) for path in (*paths, "/api/takes", f"/api/takes/{take}")]
        answers.append(visitor.post(f"/api/clips/{strict.voice}/transcript"))
    for answer in answers:
        assert "Narrator" in answer.text
        assert "Jane" not in answer.text, answer.url
    assert "Narrator (shared)" in answers[3].text
    assert [voice["name"] for voice in answers[2].json()["data"] if voice["shared"]] == ["Narrator"]
    listed = run_command(tmp_path / "data", "voices", "list", "--server", strict.url).stdout
    assert "Shared by the owner" in listed
    assert strict.owner.get(f"/api/clips/{strict.voice}").json()["label"] == FILE_NAME


def test_a_clip_that_no_list_would_show_as_shared_cannot_be_shared(strict):
    refused = strict.owner.patch(f"/api/voices/{strict.clip}", json={"shared": True})
    assert "not a voice yet" in refusal(refused, 400)["message"]
    assert strict.http.get(f"/api/clips/{strict.clip}").status_code == 404


@pytest.mark.parametrize("key", [visitor_key(), None], ids=["with a key", "keyless"])
def test_with_uploads_off_no_route_takes_a_visitors_recording(strict, engines, key):
    sound = inline(recording(3))
    emotion = {"voice": "piper-lj", "extra_params": {"emo_audio": sound}}
    before = set(strict.data_dir.rglob("*.flac"))
    with strict.client(key) as visitor:
        answers = [
            upload(visitor),
            post_voice(visitor, "Mine"),
            visitor.post("/api/remote/clips?label=a&consent=true", content=recording(3)),
            speak(visitor, model="indextts-2", ref_audio=sound),
            speak(visitor, model="indextts-2", ref_audio=sound, consent=True, store=False),
            speak(visitor, model="indextts-2", consent=True, **emotion),
        ]
    for answer in answers:
        assert TURNED_OFF in refusal(answer, 403)["message"]
    assert set(strict.data_dir.rglob("*.flac")) == before
    assert not engines["indextts-2"].requests


@pytest.mark.parametrize("path", ["/api/clips", "/api/remote/clips", VOICES])
def test_the_refusal_does_not_wait_for_the_recording(strict, path):
    head = (
        f"POST {path}?label=a&consent=true HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n"
    )
    with socket.create_connection(("127.0.0.1", strict.port), timeout=30) as connection:
        connection.sendall(f"{head}Authorization: Bearer {visitor_key()}\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 403"


def test_gradios_client_and_the_command_are_told_why(strict, tmp_path):
    client = Client(strict.url, verbose=False, download_files=tmp_path)
    for field in ("ref_audio", "emo_audio"):
        with pytest.raises(AppError, match=TURNED_OFF):
            client.predict(
                "Hello.", **{field: handle_file(VOICE_FILE)}, consent=True, api_name="/indextts"
            )
    words = ("voices", "add", "Mine", VOICE_FILE, "--consent", "--server", strict.url)
    assert TURNED_OFF in run_command(tmp_path / "data", *words).stderr


def test_with_uploads_off_other_voices_and_the_owners_uploads_work(strict):
    with strict.client(visitor_key()) as visitor:
        for voice in ("piper-lj", "Narrator"):
            named = {"voice": voice, "extra_params": {"emo_audio": voice}}
            assert speak(visitor, model="indextts-2", **named).is_success
        take = speak(visitor, "A voice of the model's own, to keep.", model="piper")
        clip = visitor.post(f"/api/takes/{take.headers['x-voicebooth-take']}/clip").json()
        assert visitor.post("/api/voices", json={"clip": clip["id"], "name": "Kept"}).is_success
    assert speak(strict.owner, model="indextts-2", ref_audio=inline(recording(3))).is_success


def test_with_uploads_off_a_visitors_page_offers_only_the_voices_that_are_there(browser, strict):
    with Booth(browser, f"{strict.url}/#tab=indextts") as booth:
        picker = booth.panel.locator("vb-clip:visible")
        expect(picker.locator("option:checked")).to_contain_text("Narrator")
        expect(booth.page.locator("vb-clip input[type=file]")).to_have_count(0)
        expect(booth.button("Record").or_(booth.button("Upload"))).to_have_count(0)
        picker.evaluate(_DROP)
        assert booth.speak("Hello.")["settings"]["ref_audio"] == strict.voice
        booth.wait_until_made()
        expect(booth.button("Yes, I may use it")).to_have_count(0)
        voices = booth.tab("Library").panel.get_by_role("list", name="Voices")
        expect(voices).to_contain_text("Narrator (shared)")
    with Booth(browser, f"{strict.url}/#key=mine&tab=indextts") as booth:
        expect(booth.button("Record")).to_be_visible()


def test_a_visitor_whose_uploads_fill_their_disk_deletes_one_and_goes_on(
    browser, engines, tmp_path
):
    with (
        App(tmp_path, "--public", *attached(engines), visitor_disk_mb=2) as app,
        Booth(browser, app.url) as booth,
        app.client(key_of(booth)) as script,
    ):
        clone_an_upload(booth)
        booth.panel.get_by_label("Voice to clone", exact=True).select_option("piper-john")
        upload(script, recording(19)).raise_for_status()
        assert "Delete some first" in refusal(speak(script), 429)["message"]
        unsaved = booth.tab("Library").panel.get_by_role("list", name="Unsaved clips")
        expect(unsaved.get_by_role("listitem")).to_have_count(2)
        with app.client(visitor_key()) as other:
            assert other.get("/api/clips").json() == []
        for label, left in (("Recording", 1), (VOICE_FILE.name, 0)):
            booth.button(f"Delete {label}").click()
            booth.agree_to_delete()
            expect(unsaved.get_by_role("listitem")).to_have_count(left)
            assert speak(script).is_success
        expect(booth.tab("IndexTTS").panel.locator("vb-clip:visible")).not_to_contain_text(".flac")
        assert not list(app.data_dir.glob("clips/**/*.flac"))

        save_voice(script, "Kept")
        script.delete(f"/api/voices/{script.get('/api/clips').json()[0]['id']}")
        assert speak(script, model="indextts-2", voice="Kept").is_success


def test_a_keyless_script_at_the_limit_is_not_told_to_delete_what_it_cannot(engines, tmp_path):
    with App(tmp_path, "--public", *attached(engines), visitor_disk_mb=1) as app:
        upload(app.http, recording(19)).raise_for_status()
        assert "Delete" not in refusal(speak(app.http), 429)["message"]
