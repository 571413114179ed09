"""The page over a described GPU."""

import re

import pytest
from playwright.sync_api import expect

from tests.runtime.gpu.described_machine import T4, DescribedMachine
from tests.support.app import App, run_command
from tests.support.browser import Booth
from tests.support.waiting import wait_until


@pytest.fixture
def described(tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return DescribedMachine(tmp_path / "machine")


def test_the_owner_steers_the_engines_and_a_visitor_only_sees_their_state(
    described, browser, tmp_path
):
    described.describe(20, others_gib=2, scripts=[{"prints": "<b>from the log</b>"}])
    with (
        App(tmp_path, "--public", api_key="the-owners-key", **described.environment) as app,
        Booth(browser, f"{app.url}/#key=the-owners-key") as owner,
    ):
        row = owner.tab("Engines").panel.locator("[data-engine=gepard]")
        owner.button("Pin Gepard").click()
        expect(row).to_contain_text("3.5 GiB, measured")
        expect(owner.panel.get_by_role("img", name="14.5 GiB of 20.0 GiB free")).to_be_visible()
        expect(owner.panel).to_contain_text("Other programs 2.0 GiB")
        row.get_by_text("Recent log").click()
        expect(row.get_by_role("region")).to_contain_text("<b>from the log</b>")
        owner.button("Load Voxtral TTS").click()
        expect(owner.panel).to_contain_text("beside the pinned Gepard")

        with Booth(browser, app.url) as visitor:
            expect(visitor.tab("Voxtral").panel).to_contain_text("Try Gepard, which is ready")
            expect(visitor.panel.locator(".vb-state")).to_have_text("GPU busy")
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


def test_the_engines_tab_says_only_what_is_so(described, browser, tmp_path):
    described.describe(19, scripts=[{}, {}, {"flags": ["--real-time-factor", "0.15"]}])
    with App(tmp_path, **described.environment) as app, Booth(browser, app.url) as booth:
        rows = booth.tab("Engines").panel.locator("[data-engine]")
        gepard, voxtral = (rows.filter(has_text=re.compile(f"^{n}")) for n in ("Gepard", "Voxtral"))
        booth.button("Pin Gepard").click()
        expect(gepard.locator(".vb-state")).to_have_text("Ready")
        expect(rows.locator(".vb-state", has_text="No room")).to_have_count(1)
        expect(booth.panel).not_to_contain_text("Not working")

        # Breeze comes first and could load, but Gepard is the one that is ready.
        booth.tab("Voxtral").button("Go to a model that is ready").click()
        expect(booth.panel.get_by_role("heading", name="Gepard")).to_be_visible()

        booth.tab("Engines").button("Load Voxtral TTS").click()
        expect(voxtral.get_by_role("status")).to_contain_text("beside the pinned Gepard")
        booth.button("Pin Gepard").click()
        booth.tab("Voxtral").speak("Hello.")
        booth.wait_until_made()
        booth.tab("Engines")
        expect(voxtral.locator(".vb-state")).to_have_text("Ready")
        expect(voxtral).not_to_contain_text("pinned")

        booth.tab("Gepard").speak("\n\n".join(["The tide comes in, and goes out again. " * 5] * 13))
        booth.wait_for_sound()
        # By its second half, the button says Load.
        booth.tab("Engines").button("Unload Gepard").dblclick(delay=150)
        expect(gepard).to_contain_text(re.compile(r"Unloading.*\d speaking"))
        booth.tab("Gepard").wait_until_made()
        booth.tab("Engines")
        expect(gepard.locator(".vb-state")).to_have_text("Not loaded")
        assert [launch.model for launch in described.launches] == [
            "gepard",
            "voxtral-tts",
            "gepard",
        ]
        assert not described.running
        assert app.http.get("/api/takes").json()[0]["status"] == "finished"


def test_on_a_t4_the_owner_is_told_why_and_no_button_leads_nowhere(described, browser, tmp_path):
    described.describe(T4)
    variables = described.environment | {"HF_HUB_CACHE": tmp_path / "empty", "HF_HUB_OFFLINE": "1"}
    with (
        App(tmp_path, "--public", api_key="the-owners-key", **variables) as app,
        Booth(browser, f"{app.url}/#key=the-owners-key") as owner,
        Booth(browser, app.url) as visitor,
    ):
        expect(owner.tab("Gepard").panel).to_contain_text("the Tesla T4 has 7.5")
        expect(visitor.tab("Gepard").panel).to_contain_text("Gepard has no engine here.")
        expect(visitor.panel).not_to_contain_text("--engine")
        visitor.button("Go to a model that is ready").click()
        expect(visitor.panel.get_by_role("heading", name="Piper")).to_be_visible()

        # With no voice and no hub, Piper is not ready either.
        visitor.speak("Hello.")
        expect(visitor.player).to_contain_text("could not be fetched")
        with visitor.page.expect_response("**/api/engines"):
            visitor.tab("Gepard")
        expect(visitor.button("Go to a model that is ready")).to_be_hidden()
