"""What new visitors find on a Space that made its showcase, then restarted with an empty disk."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.api.asking import visitor_key
from tests.deploy.described_space import FIRST_EXAMPLES, DescribedSpace
from tests.support.browser import Booth
from tests.support.waiting import wait_until

BREEZE = "breeze-tts-2"
KEY = "the-owners-key-of-it"


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    with DescribedSpace(tmp_path_factory.mktemp("space"), api_key=KEY, models=BREEZE) as space:
        space.wait_for_showcase()
        # It made room for the others, and is loaded again for the first visitor.
        wait_until(lambda: [one.model for one in space.machine.launches].count(BREEZE) == 2, 60)
        del space.variables["models"]
        space.restart_with_an_empty_disk()
        yield space


def press(booth, name):
    booth.page.evaluate("tapped.length = 0")
    booth.button(name).click()
    booth.wait_for_sound()


def test_a_visitor_hears_all_five_and_no_engine_starts(space, browser):
    launched = len(space.machine.launches)
    with Booth(browser, space.url) as booth:
        for model, (tab, title) in FIRST_EXAMPLES.items():
            piece = next(
                p for p in space.http.get(f"api/showcase/{model}").json() if p["name"] == title
            )
            booth.tab(tab).box("Text").fill("My own words.")
            press(booth, title)
            expect(booth.box("Text")).to_have_value(piece["text"])
            heading = booth.panel.get_by_role("heading", level=2).inner_text()
            expect(booth.player).to_contain_text(f"Made earlier by {heading}.")
            stored = space.http.get(f"api/takes/{piece['take']}/samples?start=0&count=2000").content
            assert np.array_equal(booth.played()[:2000], np.frombuffer(stored, "<i2"))
            booth.button("Stop").click()
        expect(booth.player.get_by_role("button", name=re.compile("Remake|Another"))).to_have_count(
            0
        )
        assert booth.download("WAV").path().stat().st_size > 44
        booth.reload()
        expect(booth.player).to_contain_text("Made earlier by Gepard.")
        booth.tab("Voxtral").choose("French, male")
        press(booth, "Hear this sample")
        expect(booth.player).to_contain_text(booth.panel.locator(".vb-sample q").inner_text()[:20])
    assert len(space.machine.launches) == launched


@pytest.mark.parametrize("key", [visitor_key(), KEY], ids=["visitor", "owner"])
def test_nobody_can_change_a_stored_take_or_finds_it_in_their_library(space, key):
    client = space.client(key)
    path = f"api/takes/{client.get('api/showcase/gepard').json()[0]['take']}"
    assert client.get("api/takes").json() == []
    for method, end, body in [
        ("DELETE", "", None),
        ("PUT", "/name", {"name": "Mine"}),
        ("POST", "/update", {"text": "Other words."}),
        ("POST", "/segments/0/remake", None),
    ]:
        assert client.request(method, path + end, json=body).status_code == 404
    assert client.get(path).json()["status"] == "finished"


def test_compare_opens_with_every_model_and_plays_them_blind(space, browser):
    launched = len(space.machine.launches)
    with Booth(browser, space.url) as booth:
        clips = booth.tab("Compare").panel.get_by_role("list", name="Clips")
        expect(clips.get_by_role("button", name=re.compile("^Play "))).to_have_count(6)
        expect(clips).to_contain_text("IndexTTS 2.5")
        assert not booth.page.evaluate("tapped.length")
        press(booth, "Play blind")
        expect(clips).not_to_contain_text("Gepard")
        press(booth, "Dr. Reed read 12…")
        expect(booth.panel.locator("q")).to_contain_text("March 3rd")
        expect(clips).not_to_contain_text("Gepard")
        booth.button("Pick clip 2").click()
        expect(clips).to_contain_text("Gepard")
    assert len(space.machine.launches) == launched


def test_a_wait_is_told_once_and_a_refused_visitor_is_offered_a_stored_take(space, browser):
    slow = {"engine": ["/bin/sh", "-c", "sleep 600", "--"]}
    space.machine.describe(24, scripts=[{}] * len(space.machine.launches) + [slow])
    with Booth(browser, space.url) as first, Booth(browser, space.url) as second:
        first.tab("Voxtral").speak()
        expect(first.panel.locator(".vb-state")).to_have_text("Starting")
        expect(
            first.panel.get_by_text("Loading Voxtral TTS").locator("visible=true")
        ).to_have_count(1)

        second.tab("IndexTTS").speak()
        told = second.panel.get_by_text("come back in about 5 min").locator("visible=true")
        expect(second.button("Hear an example made earlier")).to_be_visible()
        expect(told).to_have_count(1)
        press(second, "Hear an example made earlier")
        expect(second.player).to_contain_text("Made earlier by IndexTTS2.")
