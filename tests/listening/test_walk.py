"""The walk in docs/guides/listening-tests.md, with real Piper voices and simulated listeners.

With RETAKE_PICTURES=1, the page's pictures are taken again.
"""

import json
import os
import random
import re
import shlex
from pathlib import Path

import httpx
import numpy as np
import pyloudnorm
import pytest
import soundfile
from playwright.sync_api import expect

from tests.listening import rig
from tests.listening.browsing import Listener
from tests.support.app import App, run_command
from tests.support.browser import Booth
from tests.support.waiting import free_port
from voicebooth.listening.panel.listeners import clip_path
from voicebooth.listening.plans.assignment import NOISE
from voicebooth.listening.store import Store
from voicebooth.studio.storage.database import Database

DOCS = Path(__file__).parents[2] / "docs"
WALK = (DOCS / "guides" / "listening-tests.md").read_text(encoding="utf-8")
SCREEN = {"viewport": {"width": 1100, "height": 800}}
VERDICT = "John was rated clearly above LJ Speech."


def picture(element, name):
    assert f"(../images/{name}.png)" in WALK
    if os.environ.get("RETAKE_PICTURES"):
        element.screenshot(path=DOCS / "images" / f"{name}.png")


def run_block(app, block, test_id=""):
    """Run each line of a block from the page. Returns what the last one printed."""
    for line in block.replace("TEST", test_id).splitlines():
        command, _, target = line.partition(" > ")
        program, *arguments = shlex.split(command)
        done = run_command(app.data_dir, *arguments, cwd=app.data_dir.parent, port=app.port)
        assert (program, done.returncode) == ("voicebooth", 0), done.stderr
        if target:
            (app.data_dir.parent / target).write_text(done.stdout, encoding="utf-8")
    return done.stdout


def rate_over_http(link, store, test, name, rng):
    """A listener who leans towards John. It looks the answer up, which no browser could."""
    systems = {test.frozen_path(clip.number): clip.system for clip in store.clips(test)}
    liking = {NOISE: -20, "LJ Speech": 0, "John": 0.9 + rng.gauss(0, 0.4)}
    with httpx.Client(base_url=link, timeout=60) as client:
        token = client.post("listeners", json={"name": name}).json()["token"]
        trials = client.get(f"listeners/{token}").json()["trials"]
        while trials:
            position, clips = trials[0]["position"], trials[0]["clips"]
            a, b = (liking[systems[clip_path(store, test, token, position, c)]] for c in clips)
            scores = [max(-3, min(3, round(b - a + rng.gauss(0, 1))))]
            path = f"listeners/{token}/trials/{position}"
            trials = client.post(path, json={"scores": scores}).json()["trials"]


@pytest.mark.shipping
@pytest.mark.timeout(900)
def test_the_documented_walk_leads_from_nothing_to_a_verdict(tmp_path, browser):
    app = App(tmp_path)
    app.port = free_port()
    make, serve, read, elsewhere = re.findall(r"```sh\n(.*?)```", WALK, re.DOTALL)
    made = run_block(app, make)
    assert (
        re.search(r"```yaml\n(.*?)```", WALK, re.DOTALL)[1] in (tmp_path / "plan.yaml").read_text()
    )
    assert "can detect a difference of roughly" in made
    test_id = made.split()[1]
    # Piper cannot be seeded, so once in a while it makes a doubtful clip.
    if "Doubtful:" in made:
        print(made)
        made = run_block(app, re.search(r"`(voicebooth listening open TEST)`", WALK)[1], test_id)
    link = re.search(r"link: (\S+)", made)[1]

    store = Store(Database(tmp_path / "data"))
    test = store.get(test_id)
    sounds = [soundfile.read(test.frozen_path(clip.number)) for clip in store.clips(test)]
    levels = [pyloudnorm.Meter(rate_hz).integrated_loudness(sound) for sound, rate_hz in sounds]
    print(f"{len(levels)} clips span {np.ptp(levels):.4f} LU")
    assert np.ptp(levels) <= 0.5

    assert serve == "voicebooth serve\n"
    with app, Booth(browser, app.url, **SCREEN) as booth:
        context, page = booth.context, booth.tab("Listening tests").page
        expect(page.get_by_label("Listeners' link")).to_have_value(link)
        with context.expect_page() as opened:
            page.get_by_role("button", name="Preview").click()
        expect(opened.value.get_by_text("nothing that you rate here counts")).to_be_visible()

        listener = Listener(context, link, "Simulated", "cmos", "keys")
        listener.page.set_viewport_size({"width": 760, "height": 600})
        listener.begin()
        listener.listen()
        listener.choose([1])
        picture(listener.page.locator("main"), "listening-trial")

        rng = random.Random(0)
        for number in range(1, 11):
            rate_over_http(link, store, test, f"Simulated {number}", rng)
        page.bring_to_front()
        expect(page.get_by_text("10 listeners · 20 sentences")).to_be_visible()
        expect(page.get_by_text(VERDICT)).to_be_visible()
        picture(page.locator("vb-listening"), "listening-results")
        player = page.locator("vb-listening audio").first
        assert (
            player.evaluate("async (audio) => { await audio.play(); return audio.duration; }") > 1
        )

    run_block(app, read, test_id)
    assert VERDICT in (tmp_path / "report.html").read_text(encoding="utf-8")
    report = json.loads(run_block(app, elsewhere))
    assert (report["verdict"], report["ratings"], report["dropped_listeners"]) == (VERDICT, 200, [])


@pytest.fixture
def tab(browser, closed_app):
    with Booth(browser, f"{closed_app.url}/#key={rig.KEY}", **SCREEN) as booth:
        yield booth.page


def test_a_test_is_made_from_the_form_with_zips_and_its_results_are_saved(tab, closed_app):
    tab.get_by_role("tab", name="Listening tests").click()
    opening_view = tab.wait_for_selector("vb-listening .vb-card")
    tab.get_by_role("button", name="New test").click()
    opening_view.wait_for_element_state("hidden")
    form = tab.get_by_role("form", name="New test")
    form.get_by_label("Title").fill("Which Piper voice sounds more natural?")
    picture(tab.locator("vb-listening"), "listening-form")
    rows = form.get_by_role("list", name="Systems").get_by_role("listitem").all()
    for row, name, lacks in zip(rows, ("Walrus", "Quokka"), ({}, {"s3": None}), strict=True):
        row.get_by_label("Source").select_option(label="Clips made elsewhere (zip)")
        upload = {"name": f"{name}.zip", "mimeType": "", "buffer": rig.zip_of(name, 3, **lacks)}
        row.locator("input[type=file]").set_input_files(upload)
        expect(row.get_by_label("Name", exact=True)).to_have_value(name)
    form.get_by_role("button", name="Make the clips").click()
    expect(form.get_by_text("Do your clips say the sentences in the box?")).to_be_visible()
    form.get_by_label("My clips say these sentences").check()
    form.get_by_role("button", name="Make the clips").click()
    expect(form.get_by_text("No file is named after a sentence")).to_be_visible()
    form.get_by_role("button", name="Empty the box").click()
    form.get_by_role("button", name="Make the clips").click()

    expect(tab.get_by_text("Failed: Quokka, sentence s3.")).to_be_visible()
    expect(tab.get_by_text("they were not checked for being cut short")).to_be_visible()
    expect(tab.get_by_text("a listener gets 5 trials")).to_be_visible()
    tab.get_by_role("button", name="Leave out failed sentences and open").click()
    with httpx.Client(base_url=tab.get_by_label("Listeners' link").input_value()) as client:
        token = client.post("listeners", json={"name": "<b>Ann</b>"}).json()["token"]
        for position in range(2):
            client.post(f"listeners/{token}/trials/{position}", json={"scores": [1]})
    expect(tab.get_by_role("list", name="Listeners")).to_have_text("<b>Ann</b>1 of 5")
    tab.get_by_role("button", name="Close the test").click()
    expect(tab.get_by_text("1 listener who did not finish are included")).to_be_visible()

    with tab.expect_download() as download:
        tab.get_by_role("button", name="Save ratings").click()
    ratings = download.value.path().read_bytes()
    assert ratings.count(b"<b>Ann</b>") == 1
    tab.get_by_role("button", name="Delete this test").dblclick()
    expect(tab.get_by_role("alertdialog")).to_contain_text("the ratings of 1 listener")
    tab.get_by_role("button", name="Keep").click()
    upload = {"name": "elsewhere.csv", "mimeType": "text/csv", "buffer": ratings}
    tab.locator("vb-listening nav input[type=file]").set_input_files(upload)
    expect(tab.get_by_role("heading", name="elsewhere.csv")).to_be_visible()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Save report").click()
    assert b"No verdict" in download.value.path().read_bytes()
