"""Keeps unlikely answers of IndexTTS's own networks from killing its engine, in which this runs.

No setting of a request or a stage rules them out. vLLM finds this module through the entry point
in the folder beside it, and calls it for every model, so it imports nothing of IndexTTS's.
"""

from collections.abc import Callable
from typing import Any

import wrapt  # type: ignore[import-not-found, unused-ignore]

_PACKAGE = "vllm_omni.model_executor.models.indextts2"
_START_TOKEN = 8192
# What the engine takes any other answer that it cannot read for.
_CALM = [0.0] * 7 + [1.0]


def mend() -> None:
    wrapt.register_post_import_hook(_sample_only_codes, f"{_PACKAGE}.pipeline")
    wrapt.register_post_import_hook(_survive_any_emotion, f"{_PACKAGE}.indextts2_talker")


def _sample_only_codes(module: Any) -> None:
    """The second stage dies of a reading that stops at once, or that holds the start token."""
    for pipeline in (module.INDEXTTS2_PIPELINE, module.INDEXTTS25_PIPELINE):
        pipeline.stages[0].sampling_constraints.update(
            min_tokens=1, logit_bias={_START_TOKEN: -100}
        )


def _survive_any_emotion(module: Any) -> None:
    """The first stage dies if a description makes its emotion model answer with other JSON."""

    def or_calm(predict: Callable[..., Any], _: Any, args: Any, kwargs: Any) -> Any:
        try:
            return predict(*args, **kwargs)
        except (AttributeError, TypeError):
            return _CALM

    method = "IndexTTS2TalkerForConditionalGeneration._predict_emotion_from_text"
    wrapt.wrap_function_wrapper(module, method, or_calm)
