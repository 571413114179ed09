"""The guide's model, added from outside the product's folders, speaks everywhere."""

import io
import re

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from tests.studio.sounds import speech
from tests.support.app import App, run_command
from tests.support.browser import Booth
from tests.support.served_models import MODELS, facts_in
from tests.support.stand_in import StandIn
from tests.support.waiting import wait_until
from tests.ui.test_compare import Comparing

MODEL = "voxcpm2"


@pytest.fixture(scope="module")
def extension(write_the_guides_model, tmp_path_factory):
    return write_the_guides_model(tmp_path_factory.mktemp("my-models"))


@pytest.fixture(scope="module")
def engine(extension):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(MODELS, MODEL, facts_in(extension / "tests/models")[MODEL])
        stand_in = StandIn(MODEL)
    with stand_in:
        yield stand_in


@pytest.fixture(scope="module")
def app(extension, engine, tmp_path_factory):
    flag = f"--engine={MODEL}={engine.url}"
    with App(tmp_path_factory.mktemp("app"), flag, extensions=extension) as app:
        yield app


def test_it_speaks_in_its_tab_with_and_without_a_transcript_and_in_compare(browser, app, engine):
    with Booth(browser, app.url) as booth:
        booth.tab("VoxCPM2").speak("Good morning.")
        booth.wait_until_played()
        np.testing.assert_array_equal(booth.played(), engine.requests[-1].samples)
        assert engine.requests[-1].body["ref_text"]

        booth.panel.locator("vb-clip input[type=file]").set_input_files(
            {"name": "memo.wav", "mimeType": "audio/wav", "buffer": speech().wav()}
        )
        expect(booth.box("Transcript")).to_have_value("")
        expect(booth.panel.locator("vb-clip")).to_contain_text("memo.wav")
        booth.speak("Good evening.")
        wait_until(lambda: engine.requests[-1].text == "Good evening.")
        assert {"ref_audio", "ref_text"} & engine.requests[-1].body.keys() == {"ref_audio"}

        compare = Comparing(booth)
        compare.choose(MODEL, "piper")
        assert [clip["take"]["model"] for clip in compare.compare()] == [MODEL, "piper"]


def test_the_api_lists_it_and_clones_from_a_clip_that_has_no_transcript(app, engine):
    listed = {model["id"]: model for model in app.http.get("/v1/models").json()["data"]}
    assert listed[MODEL]["fields"] == ["seed", "max_new_tokens", "ref_audio", "ref_text"]
    assert MODEL in app.http.get("/v1/audio/voices").json()["data"][0]["models"]

    body = {"model": MODEL, "input": "Hello.", "ref_audio": speech().data_url}
    reply = app.http.post("/v1/audio/speech", json=body | {"response_format": "wav"})
    assert soundfile.info(io.BytesIO(reply.raise_for_status().content)).samplerate == 48_000
    assert "ref_text" not in engine.requests[-1].body


def test_advice_on_other_models_now_names_it(app):
    order = {"model": "gepard", "text": "Hello.", "settings": {"voice": "piper-lj"}}
    assert "or VoxCPM2" in app.http.post("/api/takes", json=order).json()["error"]["message"]


def test_it_speaks_in_a_listening_test(app, engine):
    systems = [
        {"name": voice, "model": MODEL, "settings": {"voice": voice}}
        for voice in ("piper-lj", "piper-john")
    ]
    plan = {"method": "mos", "sentences": ["One is first.", "Two is next."], "systems": systems}
    made = app.http.post("/api/listening/tests", json=plan).raise_for_status().json()
    path = f"/api/listening/tests/{made['id']}"
    wait_until(lambda: not app.http.get(path).json()["making"], timeout_s=180)
    app.http.post(f"{path}/open").raise_for_status()
    assert sum(request.text == "Two is next." for request in engine.requests) == 2


def test_doctor_tries_each_of_its_modes(extension, engine, tmp_path):
    flags = (f"--model={MODEL}", f"--engine={MODEL}={engine.url}", "-o", tmp_path / "out")
    run = run_command(tmp_path / "data", "doctor", *flags, extensions=extension)
    assert run.returncode == 0, run.stderr
    assert re.findall(r"voxcpm2 +(own voice|clone) .* ok", run.stdout) == ["own voice", "clone"]
