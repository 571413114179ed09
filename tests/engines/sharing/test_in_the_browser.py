"""The page over a described GPU."""

import pytest
from playwright.sync_api import expect

from tests.engines.sharing.described_machine import DescribedMachine
from tests.support.app import App, run_command
from tests.support.browser import Booth
from tests.support.real_engine.launch import RealEngine
from tests.support.waiting import wait_until

LOAD_MS = 280_000


@pytest.fixture
def described(tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return DescribedMachine(tmp_path / "machine")


@pytest.mark.engine
@pytest.mark.timeout(1200)
def test_real_engines_swap_on_a_small_card_and_stay_together_on_a_large_one(
    described, browser, tmp_path
):
    def speak(tab, title):
        text = f"A private remark for {tab}."
        booth.tab(tab).speak(text)
        expect(booth.player).to_contain_text(f"Loading {title}")
        expect(booth.button("Another take")).to_be_visible(timeout=LOAD_MS)
        booth.wait_for_sound()
        engine = RealEngine(described.folder / f"engine-{len(described.launches) - 1}")
        assert engine.requests[-1]["text"] == text
        return described.running

    described.describe(24, real=True)
    with App(tmp_path, **described.environment) as app, Booth(browser, app.url) as booth:
        booth.tab("Voxtral").tab("Gepard")
        assert not described.launches
        assert speak("Breeze", "Breeze-TTS-2") == ["breeze-tts-2"]
        assert speak("Voxtral", "Voxtral TTS") == ["voxtral-tts"]
        assert speak("Gepard", "Gepard") == ["gepard"]
        described.describe(80, real=True)
        assert speak("Breeze", "Breeze-TTS-2") == ["gepard", "breeze-tts-2"]
        assert speak("Voxtral", "Voxtral TTS") == ["gepard", "breeze-tts-2", "voxtral-tts"]
        logs = app.http.get("/api/engines").text
        assert "Applied extra_params: [removed]" in logs
        assert "private remark" not in logs
        app.kill()
        wait_until(lambda: not described.running)


def test_the_owner_steers_the_engines_and_a_visitor_only_sees_their_state(
    described, browser, tmp_path
):
    described.describe(24, others_gib=2, scripts=[{"prints": "<b>from the log</b>"}])
    with (
        App(tmp_path, "--public", api_key="the-owners-key", **described.environment) as app,
        Booth(browser, f"{app.url}/#key=the-owners-key") as owner,
    ):
        row = owner.tab("Engines").panel.locator("[data-engine=gepard]")
        owner.button("Pin Gepard").click()
        expect(row).to_contain_text("3.5 GiB, measured")
        expect(owner.panel.get_by_role("img", name="18.5 GiB of 24.0 GiB free")).to_be_visible()
        expect(owner.panel).to_contain_text("Other programs 2.0 GiB")
        row.get_by_text("Recent log").click()
        expect(row.get_by_role("region")).to_contain_text("<b>from the log</b>")
        owner.button("Load Voxtral TTS").click()
        expect(owner.panel).to_contain_text("beside the pinned Gepard")

        with Booth(browser, app.url) as visitor:
            expect(visitor.tab("Voxtral").panel).to_contain_text("Try Gepard, which is ready")
            rows = visitor.tab("Engines").panel.locator("[data-engine]")
            expect(rows.filter(has_text="GPU busy")).to_have_count(3)
            expect(visitor.panel.get_by_role("button")).to_have_count(0)
        seen = app.http.get("/api/engines")
        assert seen.json()["cards"] == []
        assert "from the log" not in seen.text
        refused = app.http.post("/api/engines/gepard", json={"action": "unload"})
        assert refused.status_code == 403

        words = ("say", "Hello.", "--model", "gepard", "-o", tmp_path / "beside.wav")
        assert run_command(app.data_dir, *words, **described.environment).returncode == 0
        assert [launch.is_gone for launch in described.launches] == [False]

        owner.button("Unload Gepard").click()
        expect(owner.button("Load Gepard")).to_be_visible()
        wait_until(lambda: not described.running)
