"""A second, real Voicebooth as an outside server, for the owner and for visitors."""

import re

import pytest
import soundfile
from gradio_client import Client
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

from tests.api.asking import speak, visitor_key
from tests.support.app import App, run_command
from tests.support.browser import Booth
from tests.support.outside_server import OutsideServer
from tests.ui.test_compare import TEXT, Comparing

KEY = "the-owners-key"
JOHN = "en_US-john-medium"


@pytest.fixture(scope="module")
def paid():
    with OutsideServer() as server:
        yield server


@pytest.fixture(scope="module")
def front(_app, paid, tmp_path_factory):
    """A public server. `team` is the shared Voicebooth, where Piper speaks."""
    flags = ("--public", f"--engine=paid={paid.url}", f"--engine=team={_app.url}/v1")
    front = App(tmp_path_factory.mktemp("front"), *flags, api_key=KEY, model_aliases="best=paid")
    with front, front.client(KEY) as front.owner:
        yield front


def test_a_visitor_can_neither_see_it_nor_spend_it(front, paid):
    take = front.speak("paid", "Hello.", front.owner, voice="nova")[-1]["take"]["id"]
    assert speak(front.owner, model="best", voice="alloy", extra_params={"pitch": 2}).is_success
    assert paid.spoken[-1].items() >= {"voice": "alloy", "pitch": 2}.items()
    assert speak(front.owner, model=None).headers["X-Voicebooth-Model"] == "piper"
    lists = ("/v1/models", "/v1/audio/voices", "/api/engines", "/api/compare/choices")
    assert all("paid" in front.owner.get(path).text for path in lists)
    paid.asked.clear()

    with front.client(visitor_key()) as visitor:
        for path in (*lists, "/", "/config", "/gradio_api/info", "/v1/models/other"):
            shown = visitor.get(path).text
            assert not [word for word in ('"paid"', " paid", '"best"', paid.url) if word in shown]
        unknown = speak(visitor, model="other").text
        for name in ("paid", " PAID", "best"):
            assert speak(visitor, model=name).text.lower() == (
                unknown.replace("other", name.strip()).lower()
            )
        refused = [
            visitor.post("/api/takes", json={"model": "paid", "text": "Hello."}),
            *map(visitor.get, ("/api/status/paid", "/v1/models/paid", "/v1/models/best")),
            visitor.get("/v1/audio/voices?model=paid"),
            *(
                visitor.post(f"/api/takes/{take}/{verb}", json={})
                for verb in ("again", "resume", "segments/0/remake")
            ),
        ]
        assert {answer.status_code for answer in refused} == {404}
    with pytest.raises(AppError, match="no model called 'paid'") as refusal:
        Client(front.url, verbose=False).predict("Hello.", model="paid", api_name="/piper")
    assert "team" not in str(refusal.value)
    assert paid.asked == []


def test_commands_speak_through_a_voicebooth_that_has_a_key(front, paid, tmp_path):
    def run(*arguments, **settings):
        usual = {"engine": f"far={front.url}", "engine_key": f"far={KEY}"}
        return run_command(tmp_path / "data", *arguments, cwd=tmp_path, **usual | settings)

    said = run("say", TEXT, "--model=far", f"--voice={JOHN}", "--set=speed=1.2", "-o", "far.flac")
    assert said.returncode == 0, said.stderr
    with soundfile.SoundFile(tmp_path / "far.flac") as file:
        assert (file.samplerate, file.artist) == (48000, "far (Outside server) (synthetic speech)")
        there = front.owner.get("/api/takes").json()[0]
        assert (there["opening"], there["engine"]) == (TEXT, "piper")
        assert file.frames / 48000 == pytest.approx(there["duration_s"], abs=0.01)

    as_engine = {"engine": f"gepard={front.url}", "engine_key": ""}
    assert "--server URL" in run("say", TEXT, "--model=gepard", "-o", "a.wav", **as_engine).stderr

    paid.asked.clear()
    spending = {"engine": f"paid={paid.url}", "engine_key": ""}
    assert "give --model paid" in run("doctor", **spending).stdout
    assert paid.spoken == []
    assert run("doctor", "--model=paid", **spending).returncode == 0
    assert [(body["voice"], "seed" in body) for body in paid.spoken] == [("alloy", False)] * 2


def test_the_owner_compares_it_and_makes_that_a_listening_test(front, paid, browser):
    with Booth(browser, f"{front.url}/#key={KEY}") as booth:
        tab = Comparing(booth)
        tab.choose("team", "piper")
        row = tab.systems.first
        expect(row.locator(f"datalist [value={JOHN}]")).to_have_count(1)
        row.get_by_label("Voice name").fill(JOHN)
        row.get_by_label("Settings, one").fill("faster")
        tab.start()
        expect(tab.panel.get_by_text("“faster” is not one")).to_be_visible()
        row.get_by_label("Settings, one").fill("speed = 1.2")
        booth.reload()
        clip = Comparing(booth).compare()[0]["take"]
        assert clip["settings"] == {"voice": JOHN, "speed": "1.2"}
        expect(tab.names).to_have_text([f"team (Outside server) · {JOHN}", "Piper · LJ"])

        tab.button("Make it a listening test").click()
        expect(booth.box("Sentences")).to_have_value(re.compile(re.escape(TEXT)))
        booth.box("Sentences").fill(TEXT)
        tab.button("Make the clips").click()
        expect(booth.panel.get_by_role("button", name="Freeze and open")).to_be_enabled()

        booth.tab("Engines")
        expect(booth.panel.locator("[data-engine=team]")).to_contain_text("the model tts-1")
        booth.tab("Library")
        take = booth.panel.locator(f"[data-take='{clip['id']}']")
        expect(take).to_contain_text("team (Outside server)")
        take.get_by_label("Play this take").click()
        booth.wait_until_made()
        booth.speak(button="Another take")
        booth.wait_for_sound()
        booth.wait_until_made()
        assert booth.download("WAV").suggested_filename.startswith("team-the-ferry")
        take.get_by_label("Restore its settings").click()
        expect(tab.systems.nth(2).get_by_label("Voice name")).to_have_value(JOHN)
        expect(tab.systems.nth(2).get_by_label("Settings, one")).to_have_value("speed=1.2")


def test_both_pickers_open_a_stored_draft_and_take_a_typed_voice(front, browser):
    typed = {"voice": "nova", "lines": "speed=1.2"}
    compared = {
        "source": "paid",
        "voice": "",
        "copied": {"settings": {}},
        "take": "",
        "typed": typed,
    }
    planned = {"name": "Paid", "model": "paid", "settings": {}, "lines": "voice=nova\nspeed=1.2"}
    drafts = {
        "compare": {"text": TEXT, "systems": [compared]},
        "test": {"values": {}, "systems": [planned]},
    }
    with Booth(browser, f"{front.url}/#key={KEY}") as booth:
        for name, kept in drafts.items():
            keep = "async (args) => (await import('./assets-vb/drafts.js')).keepDraft(...args)"
            booth.page.evaluate(keep, [name, kept])
        booth.reload()
        row = Comparing(booth).systems.first
        expect(row.get_by_label("Voice name")).to_have_value("nova")
        expect(row.get_by_label("Settings, one")).to_have_value("speed=1.2")

        booth.tab("Listening tests")
        expect(row.get_by_label("Settings, one")).to_have_value(planned["lines"])
        row.get_by_label("Voice name").fill("coral")
        [system] = booth.panel.get_by_role("form").evaluate("(form) => form.plan().systems")
        assert (system["settings"], system["setting_lines"]) == ({"voice": "coral"}, "speed=1.2")
