"""Turns the engine settings into one entry for each name that can speak."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import httpx

from core.engine_settings import EngineSettings
from core.errors import InvalidInput, NotFound
from core.pairs import distinct_pairs
from presets import all_presets, get_preset
from presets.launch import Launch
from presets.schema import Preset

_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,39}")
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_KEY = re.compile(r"[!-~]+")


@dataclass(frozen=True)
class Entry:
    """A stock model or a checkpoint: attached at `url`, or to be launched from `weights`."""

    name: str
    model: str
    weights: str
    parallel: int
    estimate_gib: float = 0
    url: str | None = None
    key: str | None = field(default=None, repr=False)

    @property
    def preset(self) -> Preset:
        return get_preset(self.model)

    @property
    def launch(self) -> Launch:
        assert self.preset.launch
        return self.preset.launch

    @property
    def title(self) -> str:
        stock = self.preset.title
        return stock if self.name == self.model else f"{self.name} ({stock})"

    @property
    def needs_gpu(self) -> bool:
        """Whether it would be launched on this machine."""
        return bool(self.preset.launch) and not self.url


def read_catalog(settings: EngineSettings) -> dict[str, Entry]:
    entries = {model: _stock(preset) for model, preset in all_presets().items()}
    for name, source in distinct_pairs(
        settings.checkpoint, "--checkpoint", "NAME=MODEL:PATH_OR_URL"
    ):
        entries[name] = _checkpoint(name, source, entries)
    for name, url in distinct_pairs(settings.engine, "--engine", "MODEL=URL"):
        entries[name] = _attached(entries[resolve(name, entries)], url)
    for name, key in distinct_pairs(settings.engine_key, "VOICEBOOTH_ENGINE_KEY", "MODEL=KEY"):
        if name not in entries or not entries[name].url or not _KEY.fullmatch(key):
            raise InvalidInput(
                "VOICEBOOTH_ENGINE_KEY takes MODEL=KEY, where MODEL is attached with --engine "
                "and KEY is ASCII without spaces."
            )
        entries[name] = replace(entries[name], key=key)
    for entry, number in _numbers(settings.engine_parallel, "VOICEBOOTH_ENGINE_PARALLEL", entries):
        if not entry.url or not number.is_integer():
            raise InvalidInput(
                "VOICEBOOTH_ENGINE_PARALLEL takes a whole number for an attached engine, "
                f"not {entry.name}={number:g}. Attach it with --engine, or correct the number."
            )
        entries[entry.name] = replace(entry, parallel=int(number))
    for entry, number in _numbers(settings.budget_gib, "VOICEBOOTH_BUDGET_GIB", entries):
        entries[entry.name] = replace(entry, estimate_gib=number)
    return entries


def resolve(name: str, names: Collection[str]) -> str:
    """The proper spelling of a name that a person gave."""
    if (proper := name.strip().lower()) not in names:
        raise NotFound(
            f"There is no model called {name[:80]!r}. Choose from {', '.join(names)}.",
            param="model",
        )
    return proper


def resolve_all(listed: list[str], names: Collection[str]) -> list[str]:
    given = (name for item in listed for name in item.split(",") if name.strip())
    return list(dict.fromkeys(resolve(name, names) for name in given))


def _stock(preset: Preset) -> Entry:
    estimate_gib = preset.launch.budget_gib if preset.launch else 0
    return Entry(preset.id, preset.id, preset.hub_id, preset.parallel, estimate_gib)


def _numbers(
    items: list[str], setting: str, entries: dict[str, Entry]
) -> Iterator[tuple[Entry, float]]:
    for name, text in distinct_pairs(items, setting, "MODEL=NUMBER"):
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if not 0 < number < math.inf:
            raise InvalidInput(f"{setting} needs a number above 0 for {name}, not {text!r}.")
        yield entries[resolve(name, entries)], number


def _attached(entry: Entry, url: str) -> Entry:
    if not entry.preset.launch:
        raise InvalidInput(f"{entry.title} runs inside Voicebooth, so it takes no engine.")
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or (parsed.port or 0) > 65535:
        raise InvalidInput(
            f"--engine takes MODEL=URL, as in {entry.name}=http://localhost:8091. "
            f"{url!r} is not such a URL."
        )
    return replace(entry, url=url, parallel=entry.launch.attached_parallel or entry.parallel)


def _checkpoint(name: str, source: str, entries: dict[str, Entry]) -> Entry:
    model, _, place = (part.strip() for part in source.partition(":"))
    bases = [preset.id for preset in all_presets().values() if preset.launch]
    if not _NAME.fullmatch(name) or name in entries:
        raise InvalidInput(
            f"A checkpoint cannot be called {name!r}. Give it a name of its own, made of up to 40 "
            "letters, digits, dots and dashes."
        )
    if model.lower() not in bases or not place:
        raise InvalidInput(
            f"--checkpoint takes NAME=MODEL:PATH_OR_URL, where MODEL is one of {', '.join(bases)}."
        )
    entry = replace(entries[model.lower()], name=name)
    return _attached(entry, place) if "://" in place else replace(entry, weights=_weights(place))


def _weights(place: str) -> str:
    folder = Path(place).expanduser()
    if folder.is_dir():
        return str(folder.resolve())
    if folder.is_file():
        raise InvalidInput(f"The checkpoint {place} is a file. Give the folder that holds it.")
    if not _HUB_ID.fullmatch(place):
        raise InvalidInput(
            f"There is no folder {place}. Give a checkpoint as a folder, a hub id like "
            "team/model, or the URL of a running engine."
        )
    return place
