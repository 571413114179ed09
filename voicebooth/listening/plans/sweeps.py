"""A list where a system takes one value stands for a system with each of the values."""

import json
import math
from itertools import product
from typing import Any, get_args, get_origin

from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.listening.limits import MAX_NAME_CHARS, MAX_SCORED_SYSTEMS
from voicebooth.models import request_types

_OWN = ("model", "seed")


def swept(system: object) -> list[object]:
    """Several lists give every combination."""
    if not isinstance(system, dict):
        return [system]
    settings = system.get("settings") if isinstance(system.get("settings"), dict) else {}
    lists = {name: system[name] for name in _OWN if isinstance(system.get(name), list)}
    own = set(lists)
    lists |= {name: value for name, value in (settings or {}).items() if _is_sweep(name, value)}
    if not lists:
        return [system]
    base = str(system.get("name") or "").strip()
    for name in (name for name, values in lists.items() if not values):
        raise InvalidInput(
            f"“{base}” has an empty list for `{name}`. Give it values, or remove it."
        )
    if (count := math.prod(map(len, lists.values()))) > MAX_SCORED_SYSTEMS:
        raise TooLarge(
            f"The lists of “{base}” make {count:,} systems, and a plan can have "
            f"{MAX_SCORED_SYSTEMS}. Use fewer values."
        )
    choices = [dict(zip(lists, values, strict=True)) for values in product(*lists.values())]
    names = [_name(base, choice) for choice in choices]
    if len(set(names)) < len(names) or max(map(len, names)) > MAX_NAME_CHARS:
        names = [f"{name[: MAX_NAME_CHARS - 6]}… #{n}" for n, name in enumerate(names, 1)]
    return [
        system
        | {name: choice[name] for name in own}
        | {
            "name": label,
            "settings": (settings or {}) | {n: choice[n] for n in choice.keys() - own},
        }
        for label, choice in zip(names, choices, strict=True)
    ]


def _is_sweep(name: str, value: object) -> bool:
    """A setting that is itself a list, such as a vector, is swept by a list of lists."""
    if not isinstance(value, list):
        return False
    fields = [kind.model_fields[name] for kind in request_types().values() if kind.accepts(name)]
    kinds = [kind for field in fields for kind in (field.annotation, *get_args(field.annotation))]
    is_vector = any(get_origin(kind) in (tuple, list) for kind in kinds)
    return not is_vector or all(isinstance(each, list) for each in value)


def _name(base: str, choice: dict[str, Any]) -> str:
    def shown(value: object) -> str:
        return value if isinstance(value, str) else json.dumps(value).replace('"', "")

    values = ", ".join(
        shown(value) if name in ("model", "voice") else f"{name} {shown(value)}"
        for name, value in choice.items()
    )
    return f"{base} ({values})" if base else values
