"""Adding and removing checkpoints on a running server."""

import pytest
from playwright.sync_api import expect

from tests.runtime.gpu.described_machine import DescribedMachine
from tests.support.app import App, attached, events_of, run_command
from tests.support.browser import Booth
from tests.support.stand_in import StandIn
from tests.support.waiting import wait_until

KEY = "the-owners-key-of-it"


@pytest.fixture
def described(tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.json").write_text("{}")
    return DescribedMachine(tmp_path / "machine")


def add(booth, name, model, place):
    form = booth.tab("Engines").panel.get_by_role("form", name="Add a checkpoint")
    form.get_by_label("Name").fill(name)
    form.get_by_label("Model").select_option(label=model)
    form.get_by_label("Folder, hub id or URL").fill(str(place))
    form.get_by_role("button", name="Add").click()


def test_the_owner_adds_one_on_the_page_speaks_with_it_and_removes_it(described, browser, tmp_path):
    with App(tmp_path, **described.environment) as app, Booth(browser, app.url) as booth:
        for place, why in (("/no/where", "There is no folder"), ("a/hub-id", "checkpoints add")):
            add(booth, "mine", "Gepard", place)
            expect(booth.panel).to_contain_text(why)
        add(booth, "Mine", "Gepard", tmp_path / "one")
        expect(booth.panel.locator("[data-engine=mine]")).to_contain_text(str(tmp_path / "one"))
        add(booth, "mine", "Gepard", tmp_path / "two")
        expect(booth.panel).to_contain_text("a name of its own")
        add(booth, "newer", "IndexTTS 2.5", tmp_path / "two")
        expect(booth.panel).to_contain_text("Added newer")
        app.stop()
        app.start()
        booth.reload()
        booth.tab("IndexTTS").choose("newer (IndexTTS 2.5)")
        expect(booth.panel.get_by_label("number input for Speed")).to_be_visible()
        booth.tab("Gepard").choose("mine (Gepard)")
        assert booth.speak()["model"] == "mine"
        booth.wait_until_made()
        assert str(tmp_path / "one") in described.launches[0].arguments

        booth.tab("Engines").button("Remove mine").click()
        booth.agree_to_delete()
        expect(booth.panel.locator("[data-engine=mine]")).to_have_count(0)
        booth.reload()
        assert booth.tab("Gepard").speak()["model"] == "gepard"
        booth.wait_until_made()
        wait_until(lambda: [launch.is_gone for launch in described.launches] == [True, False])


def test_a_command_gives_a_name_to_other_weights_under_a_running_server(described, tmp_path):
    def checkpoints(*words):
        return run_command(
            app.data_dir, "checkpoints", *words, cwd=tmp_path, **described.environment
        )

    with App(tmp_path, **described.environment) as app:
        for folder in ("one", "two"):
            assert checkpoints("add", "next", "gepard", folder).returncode == 0
            assert app.speak("next", "Hello.")[-1]["take"]["status"] == "finished"
            assert str(tmp_path / folder) in described.launches[-1].arguments
            assert folder in checkpoints("list").stdout
            assert checkpoints("remove", "NEXT").returncode == 0
        assert app.http.get("api/status/next").status_code == 404
        wait_until(lambda: not described.running)
        assert "No checkpoint called 'next'" in checkpoints("remove", "next").stderr


def test_only_the_owner_changes_them_and_never_under_a_take(engines, tmp_path):
    flags = "--public", *attached({"gepard": engines["gepard"]})
    with StandIn("gepard") as other, App(tmp_path, *flags, api_key=KEY) as app:
        words = ("checkpoints", "add", "far", "gepard", other.url, "--server", app.url)
        assert "Only the owner" in run_command(tmp_path / "client", *words).stderr
        assert run_command(tmp_path / "client", *words, server_key=KEY).returncode == 0
        assert app.http.delete("api/checkpoints/far").status_code == 403
        for path in ("", "api/engines", "api/remote/model?name=far", "api/checkpoints"):
            assert f":{other.port}" not in app.http.get(path).text
        order = {"model": "far", "text": "Hold on. STALLMID and on and on it goes, for a while."}
        owner = app.client(KEY)
        with owner.stream("POST", "api/takes", json=order) as response:
            events = events_of(response)
            take = next(events)
            assert next(event for event in events if event["type"] == "audio")
            assert owner.delete("api/checkpoints/far").status_code == 409
            owner.post(f"api/takes/{take['id']}/stop")
        assert owner.delete("api/checkpoints/far").status_code == 204
        assert (len(other.requests), len(engines["gepard"].requests)) == (1, 0)
        assert owner.get(f"api/takes/{take['id']}").json()["duration_s"] > 0


def test_new_weights_take_the_name_at_once_even_under_a_take(described, tmp_path):
    def run(*words, **settings):
        done = run_command(app.data_dir, *words, cwd=tmp_path, **described.environment, **settings)
        assert done.returncode == 0, done.stderr

    with App(tmp_path, **described.environment) as app:
        run("checkpoints", "add", "next", "gepard", "one")
        order = {"model": "next", "text": "Hold on. STALLMID and on and on it goes, for a while."}
        with app.http.stream("POST", "api/takes", json=order) as response:
            events = events_of(response)
            assert next(event for event in events if event["type"] == "audio")
            run("checkpoints", "remove", "next")
            run("checkpoints", "add", "next", "gepard", "two")
            assert app.speak("next", "Hello.")[-1]["take"]["status"] == "finished"
            assert [*events][-1]["take"]["status"] == "stopped"
        assert str(tmp_path / "two") in described.launches[-1].arguments
        run("doctor", "--model", "next", budget_gib="next=5")
