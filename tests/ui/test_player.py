import re

import av
import numpy as np
import soundfile
from playwright.sync_api import expect

from tests.support.browser import Booth
from tests.support.relay import Relay
from tests.support.stand_in import Fault
from tests.support.texts import story
from tests.support.waiting import wait_until

LINE = "The ferry leaves at dawn."


def figure(booth, name):
    return booth.player.locator(f"dt:text-is('{name}') + dd")


def test_the_samples_played_and_downloaded_are_the_samples_sent(booth, engines):
    booth.tab("Breeze").speak(LINE)
    booth.wait_until_played()
    [sent] = engines["breeze-tts-2"].requests
    assert np.array_equal(booth.played(), sent.samples)
    expect(figure(booth, "Seed")).to_have_text(str(sent.body["seed"]))
    expect(figure(booth, "First sound")).to_have_text(re.compile(r"\d (ms|s)$"))
    expect(figure(booth, "Real-time factor")).to_have_text(re.compile(r"\d\.\d\d"))
    wav = booth.download("WAV")
    assert re.fullmatch(r"breeze-tts-2-the-ferry-leaves-\w{6}\.wav", wav.suggested_filename)
    assert np.array_equal(soundfile.read(wav.path(), dtype="int16")[0], sent.samples)
    with av.open(booth.download("Opus").path()) as opus:
        assert opus.streams.audio[0].codec.canonical_name == "opus"

    booth.page.evaluate("tapped.length = 0")
    booth.button("Replay").click()
    booth.wait_until_played()
    assert np.array_equal(booth.played(), sent.samples)
    assert booth.gaps() == []


def test_another_take_draws_a_new_seed_even_when_one_is_typed(booth, engines):
    booth.tab("Gepard").box("Seed").fill("42")
    booth.speak(LINE)
    booth.wait_until_made()
    booth.speak(button="Another take")
    booth.wait_until_made()
    first, second = (request.body["seed"] for request in engines["gepard"].requests)
    assert first == 42 != second


def test_sound_begins_while_the_engine_works_and_stop_ends_both(booth, engines):
    engine = engines["voxtral-tts"]
    engine.real_time_factor = 0.9
    booth.tab("Voxtral").speak(story(3000))
    booth.wait_for_sound()
    assert engine.in_flight > 0
    booth.button("Stop").click()
    expect(booth.player).to_contain_text("Stopped. This take is incomplete.")
    assert booth.is_silent()
    wait_until(lambda: engine.in_flight == 0)
    assert engine.aborts > 0

    engine.real_time_factor = 0
    booth.button("Resume").click()
    expect(booth.player.locator("li:not([data-made])")).to_have_count(0)
    expect(booth.player).not_to_contain_text("incomplete")


def test_the_keyboard_speaks_and_stops(booth, engines):
    booth.tab("Gepard").box("Text").fill("This one will STALLMID and so it never ends by itself.")
    booth.page.keyboard.press("Control+Enter")
    booth.wait_for_sound()
    booth.page.keyboard.press("Escape")
    wait_until(lambda: engines["gepard"].aborts == 1)
    assert engines["gepard"].requests[0].text.endswith("itself.")


def test_a_failure_halfway_says_so_and_what_came_is_still_heard(booth, engines):
    engines["gepard"].next_faults.append(Fault.FAIL_MIDWAY)
    booth.tab("Gepard").speak(LINE)
    expect(booth.player).to_contain_text(re.compile("Gepard engine failed.*incomplete"))
    booth.wait_until_played()
    assert np.array_equal(booth.played(), engines["gepard"].requests[0].samples)
    assert "incomplete" in booth.download("FLAC").suggested_filename


def test_a_refusal_is_shown_and_the_text_is_kept(booth, engines):
    booth.tab("Gepard").speak("今天天气很好。")
    expect(booth.player).to_contain_text("Breeze")
    expect(booth.box("Text")).to_have_value("今天天气很好。")
    booth.box("Seed").fill("lucky")
    booth.button("Speak").click()
    expect(booth.player).to_contain_text("A seed is a whole number")
    assert engines["gepard"].requests == []


def test_a_long_take_is_paused_and_sought_without_being_held_in_memory(booth, app):
    booth.tab("Gepard").speak(story(9000))
    booth.wait_until_made()
    booth.button("Pause").click()
    assert booth.is_silent()
    booth.page.evaluate("tapped.length = 0")
    booth.player.locator("li .vb-plain").nth(25).click()
    booth.wait_for_sound()
    expect(booth.player.locator("li[aria-current]")).to_have_text(
        booth.player.locator("li").nth(25).text_content()
    )
    state = booth.player.evaluate(
        """({track}) => ({id: track.id, start: track.starts[25], length: track.length,
                          held: track.chunks.reduce((sum, {data}) => sum + data.length, 0)})"""
    )
    assert state["held"] < state["length"] / 4
    stored = app.http.get(f"/api/takes/{state['id']}/samples?start={state['start']}&count=20000")
    assert booth.played()[:20_000].tobytes() == stored.content

    position = booth.player.get_by_role("slider", name="Position")
    position.press("Home")
    expect(position).to_have_attribute("aria-valuenow", re.compile(r"^\d$"))


def test_the_page_picks_a_take_up_again_after_a_dropped_connection(browser, app, engines):
    engines["breeze-tts-2"].real_time_factor = 0.9
    with Relay(app.port) as relay, Booth(browser, relay.url) as booth:
        booth.tab("Breeze").speak(story(100))
        booth.wait_for_sound()
        with booth.page.expect_request(re.compile(r"/stream\?start=[1-9]")):
            relay.drop_connections()
        booth.wait_until_played()
        [sent] = engines["breeze-tts-2"].requests
        assert np.array_equal(booth.played(), sent.samples)


def test_closing_the_page_ends_the_engines_request(booth, engines):
    booth.tab("Gepard").speak("This one will STALLMID and so it never ends by itself.")
    booth.wait_for_sound()
    booth.page.close()
    wait_until(lambda: engines["gepard"].aborts == 1)


def test_a_doubtful_segment_is_marked_and_one_click_remakes_it(booth, engines):
    engines["gepard"].next_faults.extend([None, Fault.SILENT])
    booth.tab("Gepard").speak("The first line. [pause 0.5s] The second line.")
    doubtful = booth.player.locator("li[data-doubtful]")
    expect(doubtful).to_contain_text("The second line.")
    booth.button("Remake segment 2").click()
    versions = booth.player.get_by_label("Version of segment 2")
    expect(versions).to_have_value("Version 2")
    expect(doubtful).to_have_count(0)
    assert [request.text for request in engines["gepard"].requests][2:] == ["The second line."]
    versions.select_option("Version 1")
    expect(doubtful).to_have_count(1)
