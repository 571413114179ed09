"""Pages in Chromium, with the probe in them."""

from contextlib import contextmanager
from pathlib import Path

from tests.support.browser import PATIENCE_MS

_PROBE = Path(__file__).with_name("probe.js")
_SETTLE_MS = 500
ENGINE_STATE = ".vb-state[data-state]"


@contextmanager
def new_page(browser, url):
    """In a profile of its own, so nothing is cached or remembered."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.goto(url, wait_until="commit")
        yield page


def wait_until_usable(page):
    """Our page has asked how its engine is, so its scripts and Speak work."""
    page.locator(f"{ENGINE_STATE}:visible").wait_for()
    button(page, "Speak").wait_for()


@contextmanager
def our_page(browser, app, tab, text):
    with new_page(browser, app.url) as page:
        wait_until_usable(page)
        page.get_by_role("tab", name=tab, exact=True).click()
        wait_until_usable(page)
        page.get_by_role("textbox", name="Text", exact=True).fill(text)
        yield page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def click_to_sound_s(page, name="Speak"):
    """The pointer arrives with the click, so a page gains nothing from seeing it come."""
    if not page.evaluate("'probe' in window"):
        page.evaluate(_PROBE.read_text(encoding="utf-8"))
    box = button(page, name).bounding_box()
    page.evaluate("probe.arm()")
    page.wait_for_timeout(_SETTLE_MS)
    # Not the locator's click, whose checks and waits run in the page while it is being timed.
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.wait_for_timeout(250)
    page.wait_for_function("probe.soundAt", polling=100)
    return page.evaluate("probe.soundAt - probe.clickAt") / 1000
