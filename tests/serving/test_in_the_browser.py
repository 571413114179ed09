"""From a click in Chromium, through the app and the real engine, to Web Audio."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.browser import Booth
from tests.support.real_engine.launch import look_up
from tests.support.real_engine.toys import RUNS_ON
from tests.support.served_models import MODELS, TAB_OF
from tests.support.waiting import wait_until
from voicebooth.facts import get_preset

pytestmark = pytest.mark.engine

TEXT = "A private remark."
MODES = [(model, *mode) for model, served in MODELS.items() for mode in served.page_modes.items()]


@pytest.fixture(scope="module")
def booth(browser, real_engines):
    with Booth(browser, real_engines.app.url) as booth:
        yield booth


def open_model(booth, model):
    booth.tab(TAB_OF[model])
    if list(TAB_OF.values()).count(TAB_OF[model]) > 1:
        booth.choose(get_preset(model).title)


@pytest.mark.parametrize(("model", "mode", "signs"), MODES, ids=[f"{m[0]}-{m[1]}" for m in MODES])
def test_a_mode_plays_the_samples_that_the_engine_made(booth, engine, model, mode, signs):
    before = len(engine.requests)
    open_model(booth, model)
    if mode:
        booth.choose(mode)

    booth.speak(TEXT)
    booth.wait_until_played()

    (arrived,) = engine.requests[before:]
    assert arrived["text"] == TEXT
    assert {sign for sign, path in MODELS[model].signs.items() if look_up(arrived, path)} == signs
    assert np.std(booth.played()) > 100
    np.testing.assert_array_equal(booth.played(), engine.samples_sent(arrived))
    rates = booth.page.evaluate("tapped.map((note) => note.rate)")
    assert set(rates) == {MODELS[model].sample_rate}


@pytest.mark.parametrize("model", ["indextts-2"])
def test_an_emotion_that_is_changed_in_one_line_arrives_for_that_line_alone(booth, engine, model):
    open_model(booth, model)
    booth.choose("Speaker")
    booth.speak("The first line.\n\nThe second line.\n\nThe third line.")
    booth.button("Edit segment 2").click()
    before = len(engine.requests)
    booth.player.get_by_label("Emotion of segment 2").fill("angry")
    booth.player.get_by_label("Strength of segment 2").fill("0.4")
    booth.button("Update this line").click()
    expect(booth.button("Undo the update")).to_be_visible()
    (arrived,) = engine.requests[before:]
    assert arrived["text"] == "The second line."
    assert look_up(arrived, "information.emo_alpha.0") == 0.4
    assert np.argmax(look_up(arrived, "information.emo_vector.0")) == 1
    assert not any(
        look_up(each, "information.emo_vector") for each in engine.requests[before - 3 : before]
    )


@pytest.mark.parametrize("model", ["indextts-2.5"])
def test_the_speed_of_indextts_25_reaches_its_engine(booth, engine, model):
    open_model(booth, model)
    booth.slide("Speed", 2)
    booth.speak(TEXT)
    booth.wait_until_played()
    assert look_up(engine.requests[-1], "information.duration_factor.0") == 0.5


@pytest.mark.parametrize("model", ["breeze-tts-2"])
def test_the_log_holds_nothing_that_was_said(booth, real_engines, engine, model):
    open_model(booth, model)
    booth.speak(TEXT)
    booth.wait_until_made()
    log = "\n".join(real_engines.report(model)["log"])
    assert "Applied extra_params: [removed]" in log
    assert TEXT not in log


@pytest.mark.parametrize("model", ["breeze-tts-2"])
def test_stop_silences_the_page_and_aborts_the_request_in_the_engine(booth, engine, model):
    before = engine.aborts
    open_model(booth, model)
    booth.panel.get_by_text("Advanced").click()
    booth.panel.get_by_label("Seed").fill(str(RUNS_ON))
    booth.speak(TEXT * 4)
    booth.wait_for_sound()
    assert engine.aborts == before

    booth.button("Stop").click()

    wait_until(lambda: engine.aborts > before)
    wait_until(booth.is_silent)
    expect(booth.button("Speak")).to_be_enabled()
