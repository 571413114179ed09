"""A person who does anything at all, in a seeded order, with double clicks and a slow network."""

import random
import re
from contextlib import contextmanager, suppress

import pytest
from playwright.sync_api import TimeoutError as Gone
from playwright.sync_api import expect

from tests.support.app import App, attached
from tests.support.browser import Booth
from tests.support.texts import story
from tests.support.waiting import wait_until

FORMS = {"Breeze": "breeze", "IndexTTS": "indextts", "Gepard": "gepard"}
# These leave the page, or throw a draft away on purpose.
AVOIDED = re.compile(r"Upload|Open a file|Record|Discard|WAV|FLAC|MP3|Opus|captions|tracks|Copy as")
DRAFTS = "(name) => [voicebooth.form(name).values, ...voicebooth.form(name).earlier]"
SLOW_REPLIES = """{
    const quick = fetch;
    window.fetch = async (address, options) => {
        const reply = await quick(address, options);
        if (String(address).includes("/api/")) await new Promise((go) => setTimeout(go, 250));
        return reply;
    };
}"""


class Walker:
    def __init__(self, booth, seed):
        self.booth, self.page, self.draw = booth, booth.page, random.Random(seed)
        self.typed, self.has_compared = {}, False
        self.page.add_init_script(SLOW_REPLIES)
        self.reload()
        self.page.add_locator_handler(self.page.get_by_role("alertdialog"), self.answer)

    @property
    def tab(self):
        return self.page.get_by_role("tab", selected=True).inner_text()

    def step(self):
        moves = (self.click, self.type, self.speak, self.move, self.reload, self.cut)
        [move] = self.draw.choices(moves, (9, 3, 3, 2, 1, 1))
        print(self.tab, move.__name__)
        move()

    def answer(self):
        self.page.get_by_role("alertdialog").get_by_role("button").nth(
            self.draw.randrange(2)
        ).click()

    def press(self, button):
        # What was there a moment ago may have been redrawn.
        with suppress(Gone):
            button.click(click_count=2, timeout=1500)

    def click(self):
        buttons = self.booth.panel.locator("button:visible:enabled")
        names = buttons.evaluate_all("(all) => all.map((b) => b.ariaLabel ?? b.textContent)")
        if places := [place for place, name in enumerate(names) if not AVOIDED.search(name)]:
            place = self.draw.choice(places)
            print("  ", names[place])
            self.has_compared |= names[place] == "Compare"
            with self.once():
                self.press(buttons.nth(place))

    @contextmanager
    def once(self):
        """No press may ask for the same change twice."""
        asked = []

        # These change nothing, or may be asked for by a comparison that is still running.
        free = ("/stop", "/preview", "/segments", "/handlers") + ("/takes",) * self.has_compared

        def note(request):
            if request.method != "GET" and not request.url.endswith(free):
                asked.append((request.url, request.post_data))

        self.page.on("request", note)
        yield
        self.page.wait_for_timeout(100)
        self.page.remove_listener("request", note)
        assert len(asked) == len(set(asked)), asked

    def type(self):
        self.move(tab := self.draw.choice(list(FORMS)))
        self.typed[tab] = f"Draft {self.draw.getrandbits(20)}. {story(300)}"
        self.booth.box("Text").fill(self.typed[tab])

    def speak(self):
        if self.tab in FORMS:
            self.press(self.booth.button("Speak"))

    def move(self, tab=None):
        self.booth.tab(tab or self.draw.choice([*FORMS, "Library", "Library", "Compare"]))

    def reload(self):
        tab = self.tab
        self.booth.reload()
        expect(self.page.get_by_role("tab", name=tab, selected=True)).to_be_visible()
        self.page.wait_for_function("window.voicebooth")

    def cut(self):
        self.page.route("**/api/**", lambda call: call.abort())
        self.page.evaluate("stop()")
        self.click()
        self.page.unroute("**/api/**")


@pytest.mark.parametrize(
    ("seed", "steps"),
    [(0, 40), *(pytest.param(seed, 150, marks=pytest.mark.sweep) for seed in (1, 2))],
)
def test_no_script_fails_no_draft_is_lost_and_the_screen_agrees_with_the_server(
    browser, engines, tmp_path, seed, steps
):
    for engine in engines.values():
        engine.real_time_factor = 0.2
    with App(tmp_path, *attached(engines), unattended_s=3) as app, Booth(browser, app.url) as booth:
        walker = Walker(booth, seed)
        for _ in range(steps):
            walker.step()
        walker.move("Library")
        booth.button("Stop").click()
        booth.panel.get_by_label("Search").fill("")

        def is_agreed():
            listed = booth.panel.locator("li[data-take]").evaluate_all(
                "(rows) => rows.map((row) => [row.dataset.take, !row.querySelector('.vb-doubt')])"
            )
            takes = app.http.get("/api/takes").json()
            at_rest = all(take["status"] != "running" for take in takes)
            return at_rest and listed == [[t["id"], t["status"] == "finished"] for t in takes]

        wait_until(is_agreed)
        assert walker.typed
        assert any(engine.requests for engine in engines.values())
        for tab, typed in walker.typed.items():
            drafts = booth.page.evaluate(DRAFTS, FORMS[tab])
            expect(booth.tab(tab).box("Text")).to_have_value(drafts[0]["text"])
            # A tag may have been put into it.
            assert any(typed.partition(".")[0] in draft["text"] for draft in drafts)
