"""From a click in Chromium, through the app and the real serving code, to Web Audio."""

import numpy as np
import pytest
from playwright.sync_api import expect

from presets import get_preset
from tests.support.app import App, attached
from tests.support.browser import Booth
from tests.support.real_engine.launch import look_up
from tests.support.served_models import FAILURE_MESSAGE, MODELS, TAB_OF, Fault
from tests.support.waiting import wait_until

pytestmark = pytest.mark.engine

TEXT = "The ferry leaves at dawn."
MODES = [(model, *mode) for model, served in MODELS.items() for mode in served.page_modes.items()]


@pytest.fixture(scope="module")
def servers(real_engines):
    return {model: real_engines[model] for model in MODELS} | {
        "voxtral-tts": real_engines["voxtral-encoder"]
    }


@pytest.fixture(scope="module")
def booth(browser, servers, tmp_path_factory):
    with (
        App(tmp_path_factory.mktemp("app"), *attached(servers), voxtral_encoder=True) as app,
        Booth(browser, app.url) as booth,
    ):
        yield booth


def open_model(booth, model):
    booth.tab(TAB_OF[model])
    if list(TAB_OF.values()).count(TAB_OF[model]) > 1:
        booth.choose(get_preset(model).title)


def samples_sent(model, arrived, stretch=1):
    """The engine's tone is fixed by what reached it; test_behaviour.py finds it on the wire."""
    served, text = MODELS[model], arrived["text"]
    *_, (_, end) = served.chunk_spans(served.tokens_to_say(text), stretch)
    return served.sound(text, arrived["sampling"]["seed"], 0, end)


@pytest.mark.parametrize(("model", "mode", "signs"), MODES, ids=[f"{m[0]}-{m[1]}" for m in MODES])
def test_a_mode_plays_the_samples_that_the_server_sent(booth, servers, model, mode, signs):
    before = len(servers[model].requests)
    open_model(booth, model)
    if mode:
        booth.choose(mode)

    booth.speak(TEXT)
    booth.wait_until_played()

    (arrived,) = servers[model].requests[before:]
    assert arrived["text"] == TEXT
    assert {sign for sign, path in MODELS[model].signs.items() if look_up(arrived, path)} == signs
    np.testing.assert_array_equal(booth.played(), samples_sent(model, arrived))
    rates = booth.page.evaluate("tapped.map((note) => note.rate)")
    assert set(rates) == {MODELS[model].sample_rate}


def test_the_speed_of_indextts_25_changes_what_is_played(booth, servers):
    open_model(booth, "indextts-2.5")
    booth.slide("Speed", 2)
    booth.speak(TEXT)
    booth.wait_until_played()
    arrived = servers["indextts-2.5"].requests[-1]
    np.testing.assert_array_equal(booth.played(), samples_sent("indextts-2.5", arrived, 0.5))


def test_stop_silences_the_page_and_aborts_the_request_in_the_engine(booth, servers):
    engine = servers["gepard"]
    before = engine.aborts
    open_model(booth, "gepard")
    booth.speak(f"{TEXT} {Fault.STALL_MIDWAY}")
    booth.wait_for_sound()
    assert engine.aborts == before

    booth.button("Stop").click()

    wait_until(lambda: engine.aborts == before + 1)
    wait_until(booth.is_silent)


def test_audio_from_before_a_failure_is_played_and_the_failure_shown(booth, servers):
    open_model(booth, "gepard")
    booth.speak(f"{TEXT} {Fault.FAIL_MIDWAY}")
    expect(booth.panel).to_contain_text(FAILURE_MESSAGE)
    ((_, first_chunk_end), *_) = MODELS["gepard"].chunk_spans(1000)
    wait_until(lambda: len(booth.played()) >= first_chunk_end)
    sent = samples_sent("gepard", servers["gepard"].requests[-1])[:first_chunk_end]
    np.testing.assert_array_equal(booth.played(), sent)
