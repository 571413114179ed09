"""All that a model's file or a tab's file imports from Voicebooth.

docs/guides/add-a-model.md and add-a-control-or-tab.md show it in use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from voicebooth.core.audio import Audio
from voicebooth.core.engine_settings import EngineSettings
from voicebooth.core.errors import Conflict, Forbidden, InvalidInput, NotFound
from voicebooth.core.text import PRONUNCIATION_MARKUP, spoken_weights
from voicebooth.facts import emotions, example_voices, languages
from voicebooth.models import models_that, request_type
from voicebooth.models.request import (
    AnyCase,
    Clip,
    Number,
    OmniRequest,
    SpeechRequest,
    Whole,
    is_blank,
    slider,
    without_none,
)
from voicebooth.reading.language import is_mostly_chinese, is_written_in
from voicebooth.reading.pronunciations import Pronunciation, Pronunciations
from voicebooth.reading.spelling import SPELT_LANGUAGES
from voicebooth.reading.stage import Reading, read

if TYPE_CHECKING:
    from voicebooth.extend.for_tabs import *
else:
    # These bring Gradio, which a command that only speaks never loads.
    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.for_tabs"), name)
