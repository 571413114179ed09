"""From the command to a page that can be used, in a browser with nothing cached."""

import time

from benchmarks.figures import at_most, interleave
from benchmarks.pages import ENGINE_STATE, new_page
from benchmarks.processes import Server

_SHOWS_SPEAK_AND = """(also) => {
  const shown = (selector) =>
    [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  return shown(also).length && shown("button").some((each) => each.innerText.trim() === "Speak");
}"""


def start(rig):
    browser = rig.browser

    def timed(server, also):
        began = time.perf_counter()
        with server, new_page(browser, server.url) as page:
            # A locator's own wait would soon look only twice a second.
            page.wait_for_function(_SHOWS_SPEAK_AND, arg=also, polling=20)
            return time.perf_counter() - began

    found = interleave(
        7,
        lambda: timed(rig.new_app(), ENGINE_STATE),
        lambda: timed(Server("benchmarks.baselines.empty"), "body"),
        warm_up=0,
    )
    yield at_most(1.5, "start to a usable page, against an empty Gradio app", *found)
