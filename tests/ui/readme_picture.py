"""Takes the README's picture: `python -m tests.ui.readme_picture`.

The engine is the stand-in, and the picture is taken before anything is spoken, so that it shows no
sound and no timing that could be taken for the model's.
"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.support.app import ROOT, App, attached
from tests.support.browser import Booth, chromium
from tests.support.stand_in import StandIn
from voicebooth.facts import example_clip_path, example_voices

PICTURE = ROOT / "docs" / "images" / "page.png"
SCREEN = {"width": 1200, "height": 800}


def fill_in(booth, recording):
    booth.tab("IndexTTS")
    booth.panel.locator("vb-clip:visible input[type=file]").set_input_files(recording)
    expect(booth.button("Save as a voice")).to_be_visible()
    booth.choose("Sliders")
    expect(booth.panel.locator(".vb-state")).to_have_text("Ready")


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        StandIn("indextts-2") as older,
        StandIn("indextts-2.5") as newer,
        App(folder, *attached({engine.model_id: engine for engine in (older, newer)})) as app,
        chromium() as browser,
        Booth(browser, app.url, viewport=SCREEN) as booth,
    ):
        clip = example_clip_path(example_voices()["piper-john"])
        fill_in(booth, shutil.copy(clip, Path(folder, f"john{clip.suffix}")))
        booth.page.screenshot(path=PICTURE, full_page=True, animations="disabled")


if __name__ == "__main__":
    main()
