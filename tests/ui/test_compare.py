"""The Compare tab in Chromium."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.app import App
from tests.support.browser import Booth
from tests.support.stand_in import Fault
from tests.support.waiting import wait_until

TEXT = "The ferry leaves at a quarter past six."
TELLS = ["Gepard", "Voxtral", "<canvas", "LUFS", "First audio", "It ran on", " / "]

# Two clips rendered through the real deck, with a switch at one second. Each holds its own place:
# the first rises from 0.5 to 1 over 2 s, and the second falls from -0.5 to -1 over 4 s.
RENDER_A_SWITCH = """async () => {
  const { Deck } = await import("./assets-vb/compare/deck.js");
  const context = new OfflineAudioContext(1, 48000, 24000);
  const ramp = (length, sign) => {
    const buffer = context.createBuffer(1, length, 24000);
    buffer.copyToChannel(new Float32Array(length).map((_, i) => sign * (1 + i / length) / 2), 0);
    return buffer;
  };
  const deck = new Deck([ramp(48000, 1), ramp(96000, -1)], () => context, () => {});
  deck.play(0);
  context.suspend(1).then(() => { deck.play(1); context.resume(); });
  return [...(await context.startRendering()).getChannelData(0)];
}"""


class Comparing:
    def __init__(self, booth):
        self.booth = booth.tab("Compare")
        self.page, self.panel, self.button = booth.page, booth.panel, booth.button
        self.systems = self.panel.get_by_role("list", name="Systems").locator("> li")
        self.results = self.panel.get_by_role("region", name="Comparison")
        self.cards = self.results.locator(".vb-clips > li")
        self.names = self.cards.locator(".vb-switch .vb-words")
        expect(self.systems).to_have_count(2)

    def choose(self, *models):
        for place, model in enumerate(models):
            if place >= self.systems.count():
                self.button("Add a system").click()
            self.systems.nth(place).get_by_label("Model").select_option(model)

    def start(self, text=TEXT):
        self.booth.box("Text").fill(text)
        self.button("Compare").click()

    def compare(self, text=TEXT):
        with self.page.expect_response("**/api/compare/clips") as answer:
            self.start(text)
        expect(self.button("Compare")).to_be_enabled()
        return answer.value.json()

    def tells(self):
        markup = self.results.inner_html()
        return [tell for tell in TELLS if tell in markup]

    def hear(self, key):
        """The length in samples of the clip that a key plays."""
        self.page.keyboard.press(key)
        return self.page.evaluate("tapped.at(-1).samples.length")


@pytest.fixture
def tab(booth):
    return Comparing(booth)


def test_without_a_gpu_a_visitor_compares_at_the_first_click_and_only_their_own(browser, tmp_path):
    with App(tmp_path, "--public", api_key="owner") as app, Booth(browser, app.url) as booth:
        expect(booth.page.get_by_role("tab", name="Piper", selected=True)).to_be_visible()
        booth.tab("Gepard").speak()
        expect(booth.player).to_contain_text("Gepard has no engine here.")
        assert "run-gpu" not in booth.panel.inner_text()
        tab = Comparing(booth)
        booth.page.set_viewport_size({"width": 390, "height": 800})
        clips = tab.compare(booth.box("Text").input_value())
        expect(tab.names).to_have_text(["Piper · LJ", "Piper · John"])
        expect(tab.cards.locator("canvas")).to_have_count(2)
        expect(tab.cards.first).to_contain_text("Real-time factor")
        assert np.abs(booth.played()).max() > 3000
        assert booth.page.evaluate("document.documentElement.scrollWidth") <= 390
        expect(tab.button("Make it a listening test")).to_have_count(0)

        takes = {"takes": [clip["take"]["id"] for clip in clips]}
        with app.client("visitor-" + "x" * 20) as other:
            answer = other.post("/api/compare/clips", json=takes).json()
        assert [list(entry) for entry in answer] == [["error"], ["error"]]


def test_number_keys_switch_in_place_without_a_click_but_not_while_typing(tab):
    tab.choose("gepard", "voxtral-tts")
    clips = tab.compare()
    tab.results.get_by_label("Loop").check()
    assert tab.hear("2") == round(clips[1]["take"]["duration_s"] * 24000)
    expect(tab.cards.nth(1)).to_have_attribute("aria-current", "true")

    tab.booth.box("Text").press("1")
    expect(tab.cards.nth(1)).to_have_attribute("aria-current", "true")
    expect(tab.results).to_have_attribute("data-state", "playing")
    tab.page.keyboard.press("Escape")
    expect(tab.results).to_have_attribute("data-state", "paused")
    assert tab.booth.is_silent()

    heard = np.array(tab.page.evaluate(RENDER_A_SWITCH))
    # Half way through the first at the switch, and half a second into the rest of the second.
    assert heard[24480] == pytest.approx(0.75, abs=0.005)
    assert heard[36480] == pytest.approx(-0.75 - 0.5 / 8, abs=0.005)
    assert np.abs(np.diff(heard)).max() < 0.02


def test_hidden_names_are_shuffled_leave_no_tell_and_come_back_with_the_pick(tab):
    tab.choose("gepard", "voxtral-tts")
    hide = tab.panel.get_by_label("Hide names")
    hide.check()
    clips = tab.compare(f"{TEXT} RUNON")
    voxtral = min(60 * 24000, round(clips[1]["take"]["duration_s"] * 24000))
    expect(tab.names).to_have_text(["Clip 1", "Clip 2"])
    assert tab.tells() == []
    assert tab.hear("1") != tab.hear("2")

    orders = set()
    for _ in range(40):
        hide.uncheck()
        hide.check()
        orders.add(is_first := tab.hear("1") == voxtral)
        if len(orders) == 2:
            break
    assert orders == {True, False}
    tab.button(f"Pick clip {1 if is_first else 2}").click()
    expect(tab.cards.filter(has_text="Your pick")).to_contain_text("Voxtral")
    expect(tab.cards.first).to_contain_text("Voxtral" if is_first else "Gepard")
    assert tab.tells() == TELLS


def test_models_take_turns_and_a_failure_or_a_stop_loses_nothing(tab, engines):
    gepard, voxtral = engines["gepard"], engines["voxtral-tts"]
    tab.choose("gepard", "voxtral-tts", "gepard")
    voxtral.next_faults.extend([Fault.STALL_NOW])
    tab.start()
    wait_until(lambda: voxtral.requests)
    expect(tab.panel.get_by_text("3 of 3, Voxtral")).to_contain_text("Waiting for the first sound")
    assert [r.ended_at <= voxtral.requests[0].received_at for r in gepard.requests] == [True] * 2
    tab.page.keyboard.press("Escape")
    expect(tab.panel.get_by_text("Stopped. Compare again")).to_be_visible()
    wait_until(lambda: voxtral.requests[0].aborted)

    voxtral.next_faults.extend([Fault.REFUSE])
    tab.compare()
    expect(tab.names).to_have_text(["Gepard (1)", "Gepard (3)"])
    expect(tab.systems.nth(1).locator("[data-tone=error]")).to_be_visible()
    expect(tab.panel.get_by_text("No clip from Voxtral")).to_be_visible()

    tab.compare()
    expect(tab.cards).to_have_count(3)
    assert (len(gepard.requests), len(voxtral.requests)) == (2, 3)
    tab.compare()
    assert (len(gepard.requests), len(voxtral.requests)) == (4, 4)


def test_a_system_has_its_tabs_settings_and_becomes_part_of_a_test(tab, engines):
    tab.booth.tab("Gepard").box("Seed").fill("42")
    tab.page.wait_for_function("voicebooth.form('gepard').values.seed === '42'")
    tab.booth.tab("Compare")
    tab.choose("breeze-tts-2", "breeze-tts-2", "indextts-2.5", "gepard")
    tab.systems.nth(1).get_by_role("button", name="Open its tab").click()
    tab.booth.box("Description").fill("A <b>weary</b> sailor")
    tab.page.wait_for_function("voicebooth.form('breeze').values.instructions.includes('sailor')")
    tab.booth.tab("Compare")
    tab.systems.nth(1).get_by_role("button", name="Use the Breeze tab's new settings").click()
    expect(tab.systems.nth(1)).to_contain_text("A <b>weary</b> sailor")
    tab.systems.first.get_by_label("Voice").select_option(index=1)
    tab.compare()
    cloned, designed = (request.body for request in engines["breeze-tts-2"].requests)
    assert ("ref_audio" in cloned, "instructions" in cloned) == (True, False)
    assert designed["instructions"] == "A <b>weary</b> sailor"
    assert len(engines["indextts-2.5"].requests) == 1

    names = tab.names.all_inner_texts()
    tab.button("Make it a listening test").click()
    expect(tab.panel.get_by_label("Name", exact=True)).to_have_count(4)
    with tab.page.expect_response(lambda r: r.request.method == "POST") as answer:
        tab.booth.box("Sentences").fill(tab.booth.box("Sentences").input_value().split("\n")[0])
        tab.button("Make the clips").click()
    plan = answer.value.request.post_data_json
    assert answer.value.ok, answer.value.text()
    assert ([system["name"] for system in plan["systems"]], plan["sentences"]) == (names, TEXT)
    heard = [cloned["seed"], designed["seed"], engines["indextts-2.5"].requests[0].body["seed"], 42]
    assert [system.get("seed") for system in plan["systems"]] == heard
    assert "instructions=A <b>weary</b> sailor" in plan["systems"][1]["setting_lines"].split("\n")
    # The app is shared, and the test must not go on making clips.
    tab.page.request.delete(f"{answer.value.url}/{answer.value.json()['id']}")


def test_a_saved_take_of_another_text_says_so_and_limits_are_stated(app, tab, engines):
    saved = app.speak("gepard", "Something else entirely.")[-1]["take"]["id"]
    tab.choose("gepard", "A saved take")
    tab.start()
    expect(tab.panel.get_by_text("Choose a take for each")).to_be_visible()
    tab.systems.nth(1).get_by_label("Saved take").select_option(saved)
    tab.start("word " * 101)
    expect(tab.panel.get_by_text("505 characters, and a comparison holds 500")).to_be_visible()
    tab.start(" ")
    expect(tab.panel.get_by_text("Type a text")).to_be_visible()
    assert len(engines["gepard"].requests) == 1

    assert tab.compare()[1]["take"]["id"] == saved
    expect(tab.cards.nth(1)).to_contain_text("This take has another text: “Something else")
    typed = tab.booth.box("Text").input_value()
    tab.button("Use its text").click()
    tab.button("Undo").click()
    expect(tab.booth.box("Text")).to_have_value(typed)
    tab.button("Use its text").click()
    expect(tab.booth.box("Text")).to_have_value("Something else entirely.")
    tab.booth.box("Text").press("Control+Enter")
    expect(tab.cards.nth(1)).to_contain_text("The checks found nothing.")

    tab.choose(*["gepard"] * 6)
    expect(tab.button("Add a system")).to_be_disabled()
