"""A simulated listener in a real browser, who knows the clips only by what the page plays.

At the end is what an owner's tests share.
"""

import base64

from playwright.sync_api import expect

from tests.listening import rig
from tests.support.browser import PATIENCE_MS

# Keeps hold of each sound that is played, and plays it faster so that the tests are quick.
EAR = """
const blobs = new Map(), makeUrl = URL.createObjectURL, play = HTMLMediaElement.prototype.play;
URL.createObjectURL = (blob) => { const url = makeUrl(blob); blobs.set(url, blob); return url; };
HTMLMediaElement.prototype.play = function () {
  window.lastPlayed = blobs.get(this.src);
  this.playbackRate = window.earSpeed ?? 4;
  return play.call(this);
};
"""
ONCE_HEARD = """async (player) => {
  while (!player.textContent.includes("heard")) await new Promise((go) => setTimeout(go, 10));
  const bytes = new Uint8Array(await window.lastPlayed.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}"""


class Listener:
    """`hands` is "mouse", "touch" or "keys". `given` lists the rows that the export should hold."""

    def __init__(self, context, link, name, method, hands="mouse"):
        self.name, self.method, self.hands = name, method, hands
        self.given, self.sounds, self.screens = [], [], []
        self.position = 0
        context.add_init_script(EAR)
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.goto(link)

    def begin(self):
        page = self.page
        page.get_by_label("Your name").fill(self.name)
        self._press(page.get_by_role("button", name="Start", exact=True), "Enter")
        sample = page.get_by_role("button", name="Play the sample")
        ready = page.get_by_role("button", name="The volume is right")
        expect(sample).to_be_visible()
        expect(ready).to_be_disabled()
        self._press(sample, "Space")
        expect(ready).to_be_enabled()
        self._press(ready, "Enter")

    def await_trial(self):
        count = f"{self.position} of" if self.position else "Practice"
        expect(self.page.locator("#count")).to_contain_text(count)

    def listen(self):
        """Play every clip, checking that rating stays locked until the last has been heard."""
        self.await_trial()
        self.screens.append(self.page.locator("#trial").evaluate("(trial) => trial.outerHTML"))
        sounds = []
        for player in self.page.locator("#trial .player").all():
            expect(self.page.locator("#rating input").first).to_be_disabled()
            label = player.locator(".label").inner_text()
            self._press(player, label[0].lower())
            sound = base64.b64decode(player.evaluate(ONCE_HEARD))
            sounds += [sound] * (label != "Reference")
        self.sounds += sounds
        return sounds

    def choose(self, scores):
        expect(self.page.get_by_role("button", name="Next")).to_be_disabled()
        if self.method == "mushra":
            for slider, score in zip(self.page.get_by_role("slider").all(), scores, strict=True):
                self._slide(slider, score)
        else:
            place = scores[0] + (3 if self.method == "cmos" else -1)
            self._press(self.page.get_by_role("radio").nth(place), str(place + 1))

    def name_emotion(self, answer):
        choice = self.page.locator(".choice", has_text=answer)
        self._press(choice, choice.locator("b").inner_text())

    def rate(self):
        """Everything up to Next."""
        heard = [rig.recognise(sound) for sound in self.listen()]
        self.choose(rig.scores_for(self.method, heard))
        if self.position and "noise" not in heard:
            item = rig.ITEMS[self.page.locator("#sentence").inner_text()]
            self.given += rig.expected_rows(self.method, self.name, item, heard)

    def submit(self):
        button = self.page.get_by_role("button", name="Next")
        if self.hands == "mouse":
            button.dblclick()
        else:
            self._press(button, "Enter")
        self.position += 1

    def await_thanks(self):
        expect(self.page.get_by_role("heading", name="Thank you")).to_be_visible()

    def _press(self, control, key):
        if self.hands == "keys":
            self.page.keyboard.press(key)
        elif self.hands == "touch":
            control.tap()
        else:
            control.click()

    def _slide(self, slider, score):
        if self.hands != "keys":
            slider.fill(str(score))
            return
        slider.focus()
        start, step = ("End", "PageDown") if score > 50 else ("Home", "PageUp")
        for key in [start] + [step] * (min(score, 100 - score) // 10):
            self.page.keyboard.press(key)


def rows_of(booth):
    return booth.panel.get_by_role("list", name="Systems").get_by_role("listitem")


def upload(holder, name, data):
    file = {"name": name, "mimeType": "", "buffer": data}
    holder.locator("input[type=file]").set_input_files(file)
