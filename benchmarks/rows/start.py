"""From the command to a page that can be used, in a browser with nothing cached."""

import time

from benchmarks.figures import at_most, interleave
from benchmarks.pages import button, new_page, wait_until_usable
from benchmarks.processes import Server


def start(rig):
    browser = rig.browser

    def timed(server, wait):
        began = time.perf_counter()
        with server, new_page(browser, server.url) as page:
            wait(page)
            return time.perf_counter() - began

    found = interleave(
        3,
        lambda: timed(rig.new_app(), wait_until_usable),
        lambda: timed(
            Server("benchmarks.baselines.empty"), lambda p: button(p, "Speak").wait_for()
        ),
        warm_up=0,
    )
    yield at_most(1.5, "start to a usable page, against an empty Gradio app", *found)
