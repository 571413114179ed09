"""The models that both test engines can serve, found in tests/models/, and how they can fail."""

import runpy
from enum import StrEnum
from pathlib import Path

from tests.support.model_facts import ServedModel

FAILURE_MESSAGE = "stand-in stage failed"


class Fault(StrEnum):
    """Put one of these words in the text. "Midway" is after the first chunk, if there are two."""

    REFUSE = "REFUSE"  # status 400
    FAIL_NOW = "FAILNOW"  # an error event, before any audio
    FAIL_MIDWAY = "FAILMID"  # an error event, midway
    DIE_MIDWAY = "DIEMID"  # the connection drops, midway
    END_MIDWAY = "ENDMID"  # the response ends in good order, midway, with no closing event
    STALL_NOW = "STALLNOW"  # no audio, ever
    STALL_MIDWAY = "STALLMID"  # no more audio, midway
    RUN_ON = "RUNON"  # speaks until the cap
    SILENT = "SILENT"  # zeros of the usual length

    @classmethod
    def named_in(cls, text):
        return next((fault for fault in cls if fault in text), None)

    def spans_sent(self, spans):
        if self in (Fault.FAIL_NOW, Fault.STALL_NOW):
            return []
        if self.name.endswith("MIDWAY"):
            return spans[:1] if len(spans) > 1 else []
        return spans


def facts_in(folder):
    """By model id, every `ServedModel` that a file of the folder defines."""
    values = (one for file in folder.glob("*.py") for one in runpy.run_path(str(file)).values())
    return dict(sorted({one.id: one for one in values if isinstance(one, ServedModel)}.items()))


MODELS = facts_in(Path(__file__).parents[1] / "models")
VOXTRAL_VOICES = MODELS["voxtral-tts"].voices
# Each model's tab, the built-in one's too.
TAB_OF = {model: served.tab for model, served in MODELS.items()} | {"piper": "Piper"}


def model_id_for(name, deploy_config=None):
    """Which model a command line means: a checkpoint is known only by its deploy config."""
    for model_id, model in MODELS.items():
        if name in (model_id, model.hub_id) or (deploy_config or "").endswith(model.deploy_config):
            return model_id
    raise SystemExit(f"No test engine for {name!r}. Known models: {', '.join(MODELS)}.")
