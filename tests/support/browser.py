"""Using the page in a real Chromium."""

import base64
import re
import shutil
import tempfile
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import soundfile
from playwright.sync_api import expect, sync_playwright

from voicebooth.facts import example_clip_path, example_voices

PATIENCE_MS = 60_000
# It builds no window around a page, and so opens one with far less work.
HEADLESS_SHELL = "chromium-headless-shell"
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
]
FEWER_PROCESSES = ["--in-process-gpu", "--enable-features=NetworkServiceInProcess2"]
_NEW_TAKE = re.compile(r"/api/takes(/\w+/again)?$")
_PLAYED = """() => tapped.map(({samples}) =>
    btoa(Array.from(new Uint8Array(samples.buffer), (b) => String.fromCharCode(b)).join("")))"""
_NONE_ASKED = "![...document.querySelectorAll('vb-player')].some((player) => player.asked)"
_idle_profiles = {}


@contextmanager
def chromium(*flags, preferred="chromium"):
    """The Chromium on PATH, or else Playwright's own."""
    expect.set_options(timeout=PATIENCE_MS)
    programs = (preferred, "chromium", "chromium-browser", HEADLESS_SHELL)
    path = next(filter(None, map(shutil.which, programs)), None)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        microphone = Path(folder, "microphone.wav")
        soundfile.write(
            microphone, *soundfile.read(example_clip_path(example_voices()["piper-lj"]))
        )
        arguments = [*FLAGS, f"--use-file-for-fake-audio-capture={microphone}", *flags]
        with playwright.chromium.launch(executable_path=path, args=arguments) as browser:
            yield browser


class _Profile:
    """A browser's context that one person after another gets, with only its HTTP cache kept.

    A third of a first load is the fetching of the page's scripts.
    """

    def __init__(self, browser, options, idle):
        self.context = browser.new_context(**options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.add_init_script(path=Path(__file__).with_name("audio_tap.js"))
        self._waits_in = idle
        self._origins = set()

    @classmethod
    def take(cls, browser, options):
        idle = _idle_profiles.setdefault((browser, repr(options)), [])
        return idle.pop() if idle else cls(browser, options, idle)

    def open_empty(self):
        page = self.context.new_page()
        if self._origins:
            self.context.clear_cookies()
            tools = self.context.new_cdp_session(page)
            for origin in self._origins:
                tools.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"})
            tools.detach()
        page.on("framenavigated", self._note_origin)
        return page

    def _note_origin(self, frame):
        if (address := urlsplit(frame.url)).netloc:
            self._origins.add(f"{address.scheme}://{address.netloc}")

    def give_back(self):
        for page in self.context.pages:
            page.close()
        self._waits_in.append(self)


class Booth:
    """One person's browser, with a tap on what it plays. `panel` is the tab that is open."""

    def __init__(self, browser, url, **options):
        # Without a GPU, an animation keeps a core busy.
        usual = {"viewport": {"width": 1280, "height": 900}, "reduced_motion": "reduce"}
        self._profile = _Profile.take(browser, usual | options)
        self._can_be_reused = True
        self.page = self._profile.open_empty()
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        self.page.goto(url)
        self.panel = self.page.locator("#vb-tabs > [role=tabpanel]:visible")
        self.player = self.panel.locator("vb-player")
        ready = self.panel.locator(".vb-state[data-state]")
        expect(ready.or_(self.page.get_by_label("Owner's key"))).to_be_visible()

    @property
    def context(self):
        """What a test may add to it cannot all be taken away, so nobody else gets it."""
        self._can_be_reused = False
        return self._profile.context

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()
        expect(self.page.get_by_role("tab", name=name, exact=True, selected=True)).to_be_visible()
        return self

    def button(self, name):
        return self.panel.get_by_role("button", name=name, exact=True)

    def box(self, label):
        return self.panel.get_by_role("textbox", name=label).first

    def choose(self, name):
        self.panel.get_by_role("radio", name=name, exact=True).check()

    def slide(self, label, value):
        box = self.panel.get_by_label(f"number input for {label}", exact=True)
        box.fill(str(value))
        box.blur()

    def speak(self, text=None, button="Speak"):
        """Press Speak, or an example, and return once the take has been asked for."""
        if text is not None:
            self.box("Text").fill(text)
        with self.page.expect_request(_NEW_TAKE) as asked:
            self.page.evaluate("tapped.length = 0")
            self.button(button).click()
        return asked.value.post_data_json

    def reload(self):
        self.page.reload()
        expect(self.panel).to_be_visible()

    def agree_to_delete(self):
        self.page.get_by_role("alertdialog").get_by_role("button", name="Delete").click()

    def upload(self, path):
        self.panel.locator("vb-clip:visible input[type=file]").first.set_input_files(path)

    def wait_for_reply(self):
        """Until the server has accepted a new take, the player keeps the old one."""
        self.page.wait_for_function(_NONE_ASKED)

    def wait_for_sound(self):
        self.wait_for_reply()
        self.page.wait_for_function("tapped.length > 0")

    def wait_until_made(self):
        self.wait_for_reply()
        expect(self.button("Another take")).to_be_visible()

    def wait_until_played(self):
        self.wait_until_made()
        self.wait_for_sound()
        expect(self.player).to_have_attribute("data-state", "paused")

    def played(self):
        """The 16-bit samples given to the speakers since the last `speak`."""
        pieces = [base64.b64decode(piece) for piece in self.page.evaluate(_PLAYED)]
        return np.frombuffer(b"".join(pieces), "<i2")

    def gaps(self):
        """The number of silent frames at each join between buffers that is not seamless."""
        spans = self.page.evaluate("tapped.map((n) => [n.frame, n.frame + n.samples.length])")
        return [after[0] - before[1] for before, after in pairwise(spans) if after[0] != before[1]]

    def download(self, label):
        if not self.button(label).is_visible():
            self.button("Download").click()
        with self.page.expect_download() as saving:
            self.button(label).click()
        return saving.value

    def is_silent(self):
        return self.page.evaluate("tapped.every((note) => note.stopped || note.ended)")

    def __enter__(self):
        return self

    def __exit__(self, error_type, *_):
        if self._can_be_reused and not error_type:
            self._profile.give_back()
        else:
            self.context.close()
        assert error_type or not self.errors, self.errors
