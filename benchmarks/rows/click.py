"""Click to first sound in Chromium."""

import json
import shutil
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks import baselines
from benchmarks.figures import CannotMeasure, at_most, interleave, sooner
from benchmarks.pages import button, click_to_sound_s, new_page, our_page
from benchmarks.processes import Server
from benchmarks.rig import SENTENCE
from tests.support.served_models import MODELS
from tests.support.texts import story
from tests.support.waiting import wait_until

_MODEL = "breeze-tts-2"
_RATE_HZ = MODELS[_MODEL].sample_rate
_SHORT = "Hello, and welcome to the booth."
# After so long, the last click's take has been made.
_MADE_MS = 900


def click(rig):
    """Each round opens a fresh page: its first click also has to wake the speakers."""
    engine = rig.engines[_MODEL]
    for voice, mode in (("plain", "Design"), ("cloned", "Clone")):
        ours, bare = interleave(
            7, partial(_ours, rig, mode), partial(_bare, rig, engine), warm_up=0
        )
        for which, place in (("first", 0), ("second", 1)):
            what = f"{which} click to sound, {voice} voice, against a bare page"
            yield at_most(1.25, what, [s[place] for s in ours], [s[place] for s in bare])


def stock(rig):
    if not shutil.which("ffmpeg"):
        raise CannotMeasure("stock gr.Audio needs ffmpeg on PATH, and there is none")
    engine = rig.engines[_MODEL]
    order = {"input": SENTENCE, "stream_format": "sse", "response_format": "pcm"}
    arguments = engine.url, str(_RATE_HZ), json.dumps(order)
    cache = str(rig.new_folder())
    with Server("benchmarks.baselines.stock", *arguments, GRADIO_TEMP_DIR=cache) as server:

        def ours():
            with our_page(rig.browser, rig.app, "Breeze", SENTENCE) as page:
                return _click_and_stop(page)

        def theirs():
            with new_page(rig.browser, server.url) as page:
                button(page, "Speak").wait_for()
                wait_s = click_to_sound_s(page)
                wait_until(lambda: not engine.record()["in_flight"], poll_s=0.2)
                return wait_s

        found = interleave(5, ours, theirs, warm_up=0)
    yield sooner(6, "first click to sound, against stock `gr.Audio`", *found)


def long_text(rig):
    with ExitStack() as stack:
        pages = [
            stack.enter_context(our_page(rig.browser, rig.app, "Breeze", text))
            for text in (story(100_000), SENTENCE)
        ]
        found = interleave(9, *(partial(_click_and_stop, page) for page in pages))
    yield at_most(1.25, "click to sound for 100,000 characters, against one sentence", *found)


def _ours(rig, mode):
    with our_page(rig.browser, rig.app, "Breeze", _SHORT) as page:
        page.get_by_role("radio", name=mode, exact=True).check()
        return _two_clicks(page)


def _bare(rig, engine):
    """It sends the very request that the app sent last, from the engine's own origin."""
    order = engine.record()["requests"][-1]["body"]
    with new_page(rig.browser, f"{engine.url}/v1/models") as page:
        page.wait_for_load_state()
        page.set_content(Path(baselines.__file__).with_name("bare.html").read_text("utf-8"))
        page.evaluate("(set) => Object.assign(window, set)", {"order": order, "rateHz": _RATE_HZ})
        return _two_clicks(page)


def _two_clicks(page):
    first_s = click_to_sound_s(page)
    page.wait_for_timeout(_MADE_MS)
    return first_s, click_to_sound_s(page)


def _click_and_stop(page):
    wait_s = click_to_sound_s(page)
    page.keyboard.press("Escape")
    button(page, "Another take").wait_for()
    return wait_s
