"""The request type of each model, found in `engines/models/` and in extensions."""

from collections.abc import Callable
from functools import cache

from voicebooth.core.extensions import BadExtension, modules_in
from voicebooth.facts import OUTSIDE, all_presets, get_preset
from voicebooth.models.outside import OutsideRequest
from voicebooth.models.request import SpeechRequest

Kind = type[SpeechRequest]


@cache
def request_types() -> dict[str, Kind]:
    """Raises unless every preset has one request type, and every request type its preset."""
    kinds: dict[str, Kind] = {}
    for module in modules_in("engines/models"):
        for kind in vars(module).values():
            is_request = isinstance(kind, type) and issubclass(kind, SpeechRequest)
            if not (is_request and kind.__module__ == module.__name__ and "model" in vars(kind)):
                continue
            if (rival := kinds.setdefault(kind.model, kind)) is not kind:
                raise BadExtension(
                    f"{rival.__name__} and {kind.__name__} are both for {kind.model}. Keep one."
                )
    for model in sorted(all_presets().keys() - kinds.keys()):
        raise BadExtension(
            f"The preset {model} has no request type. Add a class to engines/models/ whose "
            f"`model` is {model!r}."
        )
    for kind in kinds.values():
        if fault := kind.disagreement():
            raise BadExtension(f"{kind.__name__} does not agree with its preset: {fault}.")
    return kinds


def request_type(model: str) -> Kind:
    """By the model's id, or `NotFound`. That of outside servers is not listed among the models."""
    return OutsideRequest if model == OUTSIDE else request_types()[get_preset(model).id]


def setting_name(typed: str) -> str:
    """Ours are in lower case however they are typed. An outside server's may have capitals."""
    ours = typed.lower().replace("-", "_")
    return ours if any(kind.accepts(ours) for kind in request_types().values()) else typed


def models_that(can: Callable[[Kind], bool]) -> str:
    """Their titles for a piece of advice, as in "A, B or C"."""
    titles = [kind.preset().title for kind in request_types().values() if can(kind)]
    *others, last = titles or ["none"]
    return f"{', '.join(others)} or {last}" if others else last
