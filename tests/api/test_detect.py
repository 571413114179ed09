"""Checking a file for the watermark, by its route and on the page."""

import pytest
from playwright.sync_api import expect

from tests.api.asking import recording, refusal
from tests.support.app import App
from tests.support.browser import Booth
from tests.support.marking import speech, with_mark
from voicebooth.core.audio import Audio

KEY = "the-owners-key"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("detect")
    (folder / "tmp").mkdir()
    limits = {"visitor_upload_mb": 1, "visitor_recording_s": 10, "TMPDIR": folder / "tmp"}
    with App(folder, "--public", api_key=KEY, **limits) as app:
        yield app


def test_a_visitors_limits_hold_and_nothing_is_kept(server):
    def check(content, key=None):
        return server.client(key).post("/api/detect", content=content)

    assert check(with_mark(speech()).wav()).json()["marked"]
    assert "1 MB" in refusal(check(recording(30)), 413)["message"]
    assert "longer than 10 s" in refusal(check(recording(12)), 413)["message"]
    assert not check(recording(30), KEY).json()["marked"]
    assert "not audio" in refusal(check(b""), 400)["message"]
    kept = server.data_dir.parent.rglob("*")
    assert [path for path in kept if path.name == "upload" or path.suffix == ".flac"] == []


def test_the_page_says_what_it_found(server, browser):
    answers = [
        ("<b>a.wav", with_mark(speech()), "<b>a.wav bears the mark"),
        ("b.wav", speech(), "b.wav shows no mark"),
        ("c.wav", Audio.silence(3, 8000), "too little sound"),
    ]
    with Booth(browser, server.url) as booth:
        place = booth.page.locator("vb-detect")
        for name, audio, answer in answers:
            with booth.page.expect_file_chooser() as chooser:
                place.get_by_role("button", name="Check a file for the watermark").click()
            chooser.value.set_files({"name": name, "mimeType": "audio/wav", "buffer": audio.wav()})
            expect(place.get_by_role("status")).to_contain_text(answer)
