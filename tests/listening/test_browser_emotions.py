"""Tests about emotion, from the owner's form to the report, in Chromium. Each is a tone."""

import io
import re
import zipfile

from playwright.sync_api import expect

from tests.listening import rig
from tests.listening.browsing import Listener, rows_of, upload
from voicebooth.listening.results import report_on_file

PHONE = {"viewport": {"width": 390, "height": 750}, "has_touch": True, "is_mobile": True}
TONES = {"sad": "Walrus", "angry": "Quokka"}
ANSWERS = {"Walrus": "sad", "Quokka": "angry", "noise": "Only noise"}
LINES = "one_sad|[emotion sad] One.\none_angry|[emotion angry] One!"


def zip_of(tones):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for emotion, source in tones.items():
            archive.writestr(f"one_{emotion}.wav", rig.clip(**rig.SOURCES[source]))
    return buffer.getvalue()


def opened(booth, *choices):
    """Of its two systems, Flat sounds sad whatever it is asked for."""
    booth.tab("Listening tests").button("New test").click()
    systems = {"Lively": TONES, "Flat": dict.fromkeys(TONES, "Walrus")}
    for place, (name, tones) in enumerate(systems.items()):
        row = rows_of(booth).nth(place)
        row.get_by_label("Source").select_option(label="Clips made elsewhere (zip)")
        upload(row, f"{name}.zip", zip_of(tones))
        expect(row).to_contain_text(f"{name}.zip:")
    for choice in choices:
        booth.choose(choice)
    booth.box("Sentences").fill(LINES)
    booth.reload()
    booth.button("Make the clips").click()
    booth.button("Freeze and open").click()
    return booth.panel.get_by_label("Listeners' link").input_value()


def test_listeners_name_the_emotion_on_a_phone_and_by_keys_and_are_told_nothing(booth, browser):
    link = opened(booth, "Likeness", "Name the emotion")
    expect(booth.panel).to_contain_text("With 1 sentence there can be no verdict")
    for hands in ("touch", "keys"):
        with browser.new_context(**PHONE) as context:
            answers = []
            context.on("response", answers.append)
            listener = Listener(context, link, f"Simulated {hands}", "emotion", hands)
            page, told = listener.page, ""
            listener.begin()
            for position in range(8):
                (sound,) = listener.listen()
                assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
                listener.name_emotion(ANSWERS[rig.recognise(sound)])
                told += "".join(a.url + a.text() for a in answers if re.search(r"/\d+$", a.url))
                answers.clear()
                listener.submit()
                if position == 3:
                    listener.await_trial()
                    answers.clear()
                    page.reload()
            listener.await_thanks()
        assert '"emotion":null' in told
        assert not re.search("(?i)sad|angry|one[^ ]|lively|flat", told)
        assert len({screen[screen.index("<h1") :] for screen in listener.screens}) == 1

    report = booth.panel.locator("article.report")
    expect(report).to_contain_text("2 listeners")
    flat = report.get_by_role("region", name="Confusions of Flat").get_by_role("cell")
    expect(flat).to_have_text(["0%", "100%", "0%", "100%"])
    with booth.page.expect_download() as saved:
        booth.button("Save ratings (CSV)").click()
    data = saved.value.path().read_bytes()
    assert b'"Simulated keys","one_angry","One.","Flat","angry","sad"' in data
    again = report_on_file(data, "t", None)
    assert [(system.name, system.mean) for system in again.systems] == [
        ("Lively", 100),
        ("Flat", 50),
    ]
    assert (again.ratings, again.dropped_listeners) == (8, [])


def test_a_listener_who_gives_noise_an_emotion_is_screened_out(booth, app):
    link = opened(booth, "Name the emotion")
    token = app.http.post(f"{link}listeners", json={"name": "Simulated"}).json()["token"]
    trials = f"{link}listeners/{token}/trials"
    assert "from 0 to 2" in app.http.post(f"{trials}/0", json={"scores": [3]}).text
    for position in range(8):
        app.http.post(f"{trials}/{position}", json={"scores": [1]}).raise_for_status()
    expect(booth.panel.locator("article.report")).to_contain_text("failed 3 of 3 attention checks")


def test_in_cmos_on_emotion_the_listener_is_told_which_was_asked_for(booth, browser):
    link = opened(booth, "Emotion")
    with browser.new_context(**PHONE) as context:
        listener = Listener(context, link, "Simulated", "cmos", "touch")
        page = listener.page
        listener.begin()
        listener.await_trial()
        expect(page.locator("#trial h1")).to_contain_text("the emotion that was asked for")
        asked = {"One.": ("sad", "悲伤"), "One!": ("angry", "愤怒")}
        english, chinese = asked[page.locator("#sentence").inner_text()]
        expect(page.locator("#asked")).to_have_text(re.compile(f"Emotion asked for: ?{english}"))
        page.get_by_role("button", name="中文").tap()
        page.get_by_role("button", name="播放示例").tap()
        page.get_by_role("button", name="音量合适").tap()
        expect(page.locator("#asked b")).to_have_text(chinese)
