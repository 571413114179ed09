"""What the rows share. Each part is started when a row first asks for it."""

import tempfile
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from benchmarks.processes import PUBLISHED, Engine
from tests.support.app import App, attached
from tests.support.browser import chromium

SENTENCE = "The quick brown fox jumps over the lazy dog, and then runs far into the woods."
INDEXTTS_PARALLEL = 4
# Even headless, each new profile would spend a second drawing one, beside the page being timed.
_NO_ADDRESS_BAR = "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIReloadButton"


class Rig(ExitStack):
    def new_folder(self):
        return Path(self.enter_context(tempfile.TemporaryDirectory()))

    def new_app(self, **settings):
        """With the engines attached. It is not started."""
        parallel = f"indextts-2.5={INDEXTTS_PARALLEL}"
        return App(self.new_folder(), *attached(self.engines), engine_parallel=parallel, **settings)

    @cached_property
    def engines(self):
        return {model: self.enter_context(Engine(model)) for model in PUBLISHED}

    @cached_property
    def app(self):
        return self.enter_context(self.new_app())

    @cached_property
    def browser(self):
        return self.enter_context(chromium(_NO_ADDRESS_BAR))
