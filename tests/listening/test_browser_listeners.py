"""Simulated listeners in Chromium, against a served app that is closed to visitors."""

import base64
import csv
import io
import json
import re
from contextlib import ExitStack

import numpy as np
import pyloudnorm
import pytest
import soundfile
from playwright.sync_api import expect

from tests.listening import rig
from tests.listening.browsing import Listener
from tests.support.app import App

pytestmark = pytest.mark.timeout(900)

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
HANDS = {"cmos": ["keys", "mouse", "touch"], "mos": ["keys"], "mushra": ["keys"]}
GIVEAWAYS = re.compile(rb"(?i)walrus|quokka|recorded|marsupial|anchor\d|\.flac|\.wav|\.zip|gradio")
TOKEN = re.compile(r"[0-9a-f]{16,}")


@pytest.fixture(scope="module")
def closed_app(tmp_path_factory):
    """With the lowest limits, which a listener's first requests would meet if they were counted."""
    limits = {"visitor_requests_per_min": 1, "visitor_open_requests": 1, "address_factor": 1}
    app = App(tmp_path_factory.mktemp("closed"), "--public", "--closed", api_key=rig.KEY, **limits)
    with app, app.client(rig.KEY) as app.owner:
        yield app


def link_of(app, test):
    return f"{app.url}/{test['link']}"


def exported(app, test):
    text = app.owner.get(f"api/listening/tests/{test['id']}/ratings").text
    return sorted(map(tuple, list(csv.reader(io.StringIO(text)))[1:]))


def trial_count(listener):
    listener.await_trial()
    return int(listener.page.locator("#progress").get_attribute("max")) + 1


@pytest.fixture(scope="module", params=HANDS)
def taken(request, browser, closed_app, tmp_path_factory):
    """A test of each method, taken by its listeners side by side, and all that they received."""
    method, folder = request.param, tmp_path_factory.mktemp("traffic")
    test = rig.open_test(closed_app.owner, method)
    with ExitStack() as stack:
        listeners = []
        for number, hands in enumerate(HANDS[method]):
            device = {} if hands == "mouse" else PHONE
            context = browser.new_context(record_har_path=folder / f"{number}.har", **device)
            stack.callback(context.close)
            link = link_of(closed_app, test)
            listeners.append(Listener(context, link, f"Simulated {number}", method, hands))
            listeners[-1].begin()
        for _ in range(trial_count(listeners[0])):
            for listener in listeners:
                listener.rate()
                assert listener.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
                listener.submit()
        for listener in listeners:
            listener.await_thanks()
    hars = [json.loads(path.read_bytes())["log"]["entries"] for path in sorted(folder.iterdir())]
    traffic = [[e for e in har if e["request"]["url"].startswith("http")] for har in hars]
    return test, listeners, traffic


def body_of(exchange):
    content = exchange["response"]["content"]
    text = content.get("text", "")
    return base64.b64decode(text) if content.get("encoding") == "base64" else text.encode()


def headers_of(exchange):
    return {header["name"].lower(): header["value"] for header in exchange["response"]["headers"]}


def is_sound(exchange):
    return exchange["response"]["content"]["mimeType"] == "audio/wav"


def test_every_rating_is_stored_once_against_the_system_that_was_heard(taken, closed_app):
    test, listeners, _ = taken
    assert exported(closed_app, test) == sorted(row for each in listeners for row in each.given)
    per_listener = {"cmos": 2, "mos": 4, "mushra": 10}[test["method"]]
    assert {len(listener.given) for listener in listeners} == {per_listener}


def test_listeners_behind_one_address_meet_no_limit(taken):
    assert {exchange["response"]["status"] for each in taken[2] for exchange in each} == {200}


def test_no_name_reaches_the_browser_and_nothing_of_the_app(taken, closed_app):
    _, listeners, traffic = taken
    for exchange in (exchange for each in traffic for exchange in each):
        assert exchange["request"]["url"].startswith(f"{closed_app.url}/listen/")
        assert body_of(exchange)
        told = [exchange["request"]["url"], exchange["response"]["headers"]]
        assert not GIVEAWAYS.search(json.dumps(told).encode() + body_of(exchange))
    assert not GIVEAWAYS.search("".join(s for each in listeners for s in each.screens).encode())


def test_clips_differ_in_nothing_but_their_samples(taken):
    sounds = [exchange for each in taken[2] for exchange in each if is_sound(exchange)]
    assert {rig.recognise(body_of(sound)) for sound in sounds} >= {"Walrus", "Quokka", "noise"}

    def wrapping(sound):
        body = body_of(sound)
        samples_end = 44 + int.from_bytes(body[40:44], "little")
        headers = headers_of(sound) | {"date": "", "x-request-id": ""}
        assert not body[samples_end + 8 :].strip(b"\0")
        shape = re.sub(
            r"trials/\d+", "", TOKEN.sub(lambda t: "x" * len(t[0]), sound["request"]["url"])
        )
        return json.dumps(headers), len(body), body[:40], shape

    assert len(set(map(wrapping, sounds))) == 1
    # What does differ is drawn afresh for each request, even for the same sound.
    assert len({headers_of(sound)["x-request-id"] for sound in sounds}) == len(sounds)
    assert len({sound["request"]["url"].rpartition("/")[2] for sound in sounds}) == len(sounds)


def test_every_trial_is_described_and_drawn_alike_whatever_is_in_it(taken):
    _, listeners, traffic = taken
    answers = [
        json.loads(body_of(e)) for each in traffic for e in each if b'"trials"' in body_of(e)
    ]
    described, drawn = {}, {}
    for trial in (trial for answer in answers for trial in answer["trials"]):
        rest = trial | {"position": 0, "text": "", "practice": False}
        described.setdefault(len(trial["clips"]), set()).add(TOKEN.sub("", json.dumps(rest)))
    for screen in (screen for listener in listeners for screen in listener.screens):
        clips = screen[screen.index('<form id="rating"') :]
        drawn.setdefault(clips.count('class="player"'), set()).add(clips)
    assert {len(kinds) for kinds in (*described.values(), *drawn.values())} == {1}


def test_the_clips_that_were_played_are_within_half_a_loudness_unit(taken):
    sounds = [soundfile.read(io.BytesIO(s)) for s in {s for each in taken[1] for s in each.sounds}]
    levels = [pyloudnorm.Meter(rate_hz).integrated_loudness(sound) for sound, rate_hz in sounds]
    print(f"{len(levels)} clips span {np.ptp(levels):.4f} LU")
    assert np.ptp(levels) <= 0.5
    assert levels == pytest.approx([-23] * len(levels), abs=0.1)


def test_the_next_clips_are_loaded_before_a_rating_is_sent(taken):
    urls = [(e["request"]["method"], e["request"]["url"]) for e in taken[2][0]]
    first_rating = next(
        n for n, (verb, url) in enumerate(urls) if verb == "POST" and "trials" in url
    )
    assert any("/trials/2/" in url for _, url in urls[:first_rating])


def test_no_rating_is_lost_or_doubled_by_a_reload_a_lost_reply_or_a_killed_app(browser, closed_app):
    test = rig.open_test(closed_app.owner, "mos")
    with browser.new_context() as context:
        listener = Listener(context, link_of(closed_app, test), "Simulated", "mos")
        page = listener.page
        listener.begin()

        def lose_the_reply(route):
            route.fetch()
            route.abort()

        for position in range(trial_count(listener)):
            if position == 4:
                listener.await_trial()
                page.reload()
            listener.rate()
            if position in (1, 2):
                page.route(f"**/trials/{position}", lose_the_reply, times=1)
            if position == 5:
                closed_app.kill()
            listener.submit()
            if position == 5:
                expect(page.get_by_role("alert")).to_contain_text("Trying again")
                closed_app.start()
        listener.await_thanks()
        page.reload()
        listener.await_thanks()

    assert len(listener.given) == 4
    assert exported(closed_app, test) == sorted(listener.given)


def test_a_clip_that_is_stopped_early_does_not_count_as_heard(browser, closed_app):
    test = rig.open_test(closed_app.owner, "mos")
    with browser.new_context() as context:
        listener = Listener(context, link_of(closed_app, test), "Simulated", "mos")
        listener.begin()
        listener.await_trial()
        listener.page.evaluate("window.earSpeed = 0.0625")
        player = listener.page.locator("#clips .player")
        for state in ("true", "false") * 3:
            player.click()
            expect(player).to_have_attribute("aria-pressed", state)
        listener.page.keyboard.press("3")
        expect(listener.page.get_by_role("radio").nth(2)).to_be_disabled()
        expect(listener.page.get_by_role("radio").nth(2)).not_to_be_checked()


def test_a_second_person_starts_at_the_same_browser(browser, closed_app):
    test = rig.open_test(closed_app.owner, "mos")
    with browser.new_context() as context:
        listener = Listener(context, link_of(closed_app, test), "Ann", "mos")
        listener.page.on("dialog", lambda dialog: dialog.accept())
        for name in ("Ann", "Bo"):
            listener.name = name
            listener.begin()
            expect(listener.page.locator("#who")).to_have_text(name)
            listener.page.get_by_role("button", name=f"Not {name}?").click()
            expect(listener.page.get_by_label("Your name")).to_be_visible()
            listener.page.reload()
        expect(listener.page.get_by_label("Your name")).to_be_visible()


def test_the_arrows_score_the_version_last_played_however_it_was_started(browser, closed_app):
    test = rig.open_test(closed_app.owner, "mushra")
    with browser.new_context() as context:
        listener = Listener(context, link_of(closed_app, test), "Simulated", "mushra", "keys")
        page = listener.page
        listener.begin()
        listener.listen()
        page.keyboard.press("ArrowRight")
        for key, arrows in (("a", 2), ("Space", 3), (None, 4)):
            page.keyboard.press(key) if key else page.locator("#clips .player").nth(3).click()
            for _ in range(arrows):
                page.keyboard.press("ArrowRight")
        assert page.locator("output").all_inner_texts() == ["52", "53", "–", "54", "51"]


def test_on_a_phone_a_tap_on_the_thumb_is_a_score(browser, closed_app):
    test = rig.open_test(closed_app.owner, "mushra")
    with browser.new_context(**PHONE) as context:
        listener = Listener(context, link_of(closed_app, test), "Simulated", "mushra", "touch")
        page = listener.page
        listener.begin()
        listener.await_trial()
        page.get_by_role("slider").first.tap(force=True)
        listener.listen()
        page.get_by_role("slider").nth(1).tap()
        expect(page.locator("output")).to_have_text(["–", "50", "–", "–", "–"])


def test_on_a_phone_the_words_of_the_scale_can_be_read(browser, closed_app):
    test = rig.open_test(closed_app.owner, "mushra")
    with browser.new_context(**PHONE) as context:
        listener = Listener(context, link_of(closed_app, test), "Simulated", "mushra", "touch")
        listener.begin()
        listener.await_trial()
        bands, slider = listener.page.locator(".bands"), listener.page.get_by_role("slider").first
        assert bands.evaluate("(bands) => parseFloat(getComputedStyle(bands).fontSize)") >= 12
        widths = [band.bounding_box()["width"] for band in bands.locator("span").all()]
        assert widths == pytest.approx([slider.bounding_box()["width"] / 5] * 5, abs=1.5)


def test_the_page_works_under_a_path_prefix_and_says_when_a_link_is_wrong(browser, closed_app):
    test = rig.open_test(closed_app.owner, "cmos")
    prefixed = f"{closed_app.url}/team/booth/"

    def proxy(route):
        if not route.request.url.startswith(prefixed):
            return route.abort()
        return route.fulfill(response=route.fetch(url=route.request.url.replace("/team/booth", "")))

    with browser.new_context() as context:
        context.route("http://**/*", proxy)
        listener = Listener(context, prefixed + test["link"], "Simulated", "cmos")
        listener.begin()
        listener.rate()
        listener.submit()
        listener.await_trial()
        listener.page.goto(f"{prefixed}listen/0123/")
        expect(listener.page.get_by_text("There is no test at this link")).to_be_visible()
        context.unroute_all(behavior="ignoreErrors")
