"""The owner's table of visitors' use, over a described GPU."""

from playwright.sync_api import expect

from tests.api.asking import refusal, speak, visitor_key
from tests.runtime.gpu.described_machine import DescribedMachine
from tests.support.app import App
from tests.support.browser import Booth


def test_the_owner_sees_who_was_served_and_who_met_a_busy_gpu(browser, tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    machine = DescribedMachine(tmp_path / "machine")
    machine.describe(19)
    with (
        App(tmp_path, "--public", api_key="mine", **machine.environment) as app,
        Booth(browser, f"{app.url}/#key=mine") as owner,
        app.client(visitor_key()) as ada,
    ):
        table = owner.tab("Engines").panel.get_by_role("table")
        expect(table).to_contain_text("No visitor has spoken yet.")
        for _ in range(2):
            speak(ada).raise_for_status()
        assert "GPU is busy" in refusal(speak(app.http, model="voxtral-tts"), 429)["message"]

        def shows_the_counts():
            gepard, voxtral = (table.locator("tbody tr").nth(n).locator("td") for n in (0, 1))
            expect(gepard).to_contain_text(["-", "gepard", "2", "1", " s", " s", "0", "0"])
            expect(voxtral).to_contain_text(["-", "voxtral-tts", "0", "1", "–", "–", "1", "0"])

        shows_the_counts()
        app.stop()
        app.start()
        owner.reload()
        shows_the_counts()
