"""Turns the engine settings into one entry for each name that can speak."""

import hashlib
import math
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from pathlib import Path

import httpx

from voicebooth.core.engine_settings import EngineSettings
from voicebooth.core.errors import InvalidInput, NotFound
from voicebooth.core.pairs import distinct_pairs
from voicebooth.facts import OUTSIDE, all_presets, get_preset
from voicebooth.facts.schema import Launch, Preset
from voicebooth.runtime.reports import Where

_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,39}")
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_KEY = re.compile(r"[!-~]+")
# Hidden files, and the logs that a training run goes on writing beside its weights.
_NOT_WEIGHTS = re.compile(r"(?:^|/)(?:\.|events\.out\.|wandb/)|\.log$")
_SHORTEST_NEAR_MISS, _ALIKE = 5, 0.82


@dataclass(frozen=True)
class Entry:
    """A stock model, a checkpoint or an outside server: at `url`, or launched from `weights`."""

    name: str
    model: str
    weights: str
    parallel: int
    estimate_gib: float = 0
    url: str | None = None
    key: str | None = field(default=None, repr=False)
    # What an outside server calls its model, where the owner has said.
    served: str | None = None
    estimate_is_owners: bool = False
    # The library lists it, so it can come and go while Voicebooth runs.
    is_added: bool = False

    @property
    def preset(self) -> Preset:
        return get_preset(self.model)

    @property
    def is_stock(self) -> bool:
        return self.name == self.model

    @property
    def launch(self) -> Launch:
        """The preset's, in the size that serves `parallel` requests."""
        launch = self.preset.launch
        assert launch
        if (larger := launch.with_room) and larger.parallel == self.parallel:
            replaced = {name: value for name, value in larger if name != "parallel"}
            return launch.model_copy(update=replaced)
        return launch

    @property
    def least_gib(self) -> float:
        """The least GPU memory in which it is tried."""
        return (not self.estimate_is_owners and self.launch.least_gib) or self.estimate_gib

    @property
    def title(self) -> str:
        stock = self.preset.title
        return stock if self.is_stock else f"{self.name} ({stock})"

    @property
    def needs_gpu(self) -> bool:
        """Whether it would be launched on this machine."""
        return bool(self.preset.launch) and not self.url

    @property
    def where(self) -> Where:
        if self.url:
            return "outside" if self.preset.outside else "attached"
        return "gpu" if self.needs_gpu else "cpu"

    @property
    def identity(self) -> str:
        """It changes when what speaks under this name does, and holds no key."""
        if self.url:
            place = httpx.URL(self.url).copy_with(userinfo=b"", query=None, fragment=None)
            address = str(place).rstrip("/").removesuffix("/v1")
            return f"{address} {self.served}" if self.served else address
        if not (folder := Path(self.weights)).is_absolute():
            return self.weights
        files = hashlib.sha256()
        for path in sorted(folder.rglob("*")):
            name = path.relative_to(folder).as_posix()
            with suppress(OSError):
                if path.is_file() and not _NOT_WEIGHTS.search(name):
                    stat = path.stat()
                    files.update(ascii((name, stat.st_size, stat.st_mtime_ns)).encode())
        return f"{folder} {files.hexdigest()}"

    @property
    def source(self) -> str:
        """What `checkpoint` makes it from."""
        return f"{self.model}:{self.url or self.weights}"

    @property
    def provenance(self) -> str:
        """The identity, in words for a report."""
        if self.url:
            return f"the server at {self.identity}"
        digest = self.identity.removeprefix(self.weights).strip()
        return f"{self.weights} (fingerprint {digest[:8]})" if digest else self.weights


def read_catalog(settings: EngineSettings, added: Mapping[str, str] = {}) -> dict[str, Entry]:
    """`added` has the sources of the library's checkpoints. One that is unusable is left out."""
    entries = {model: _stock(preset) for model, preset in all_presets().items()}
    for name, source in distinct_pairs(
        settings.checkpoint, "--checkpoint", "NAME=MODEL:PATH_OR_URL"
    ):
        entries[name] = checkpoint(name, source, entries)
    for name, url in distinct_pairs(settings.engine, "--engine", "MODEL=URL"):
        entries[name] = _attached(entries[name], url) if name in entries else _outside(name, url)
    for name, source in added.items():
        with suppress(InvalidInput):
            entries[name] = replace(checkpoint(name, source, entries), is_added=True)
    for name, served in distinct_pairs(
        settings.engine_model, "VOICEBOOTH_ENGINE_MODEL", "NAME=MODEL"
    ):
        if name not in entries or not entries[name].preset.outside:
            raise InvalidInput(
                f"VOICEBOOTH_ENGINE_MODEL names {name[:80]!r}, which is not an outside server. "
                "Attach one with --engine NAME=URL, under a name of its own."
            )
        entries[name] = replace(entries[name], served=served)
    for name, key in distinct_pairs(settings.engine_key, "VOICEBOOTH_ENGINE_KEY", "MODEL=KEY"):
        if name not in entries or not entries[name].url or not _KEY.fullmatch(key):
            raise InvalidInput(
                "VOICEBOOTH_ENGINE_KEY takes MODEL=KEY, where MODEL is attached with --engine "
                "and KEY is ASCII without spaces."
            )
        if httpx.URL(str(entries[name].url)).userinfo:
            raise InvalidInput(f"{name} has a key, and a password in its URL. Keep one.")
        entries[name] = replace(entries[name], key=key)
    for entry, number in _numbers(settings.engine_parallel, "VOICEBOOTH_ENGINE_PARALLEL", entries):
        if not entry.url or not number.is_integer():
            raise InvalidInput(
                "VOICEBOOTH_ENGINE_PARALLEL takes a whole number for an attached engine, "
                f"not {entry.name}={number:g}. Attach it with --engine, or correct the number."
            )
        entries[entry.name] = replace(entry, parallel=int(number))
    for entry, number in _numbers(settings.budget_gib, "VOICEBOOTH_BUDGET_GIB", entries):
        entries[entry.name] = replace(entry, estimate_gib=number, estimate_is_owners=True)
    return entries


def resolve(name: str, names: Collection[str]) -> str:
    """The proper spelling of a name that a person gave."""
    if (proper := name.strip().lower()) not in names:
        raise no_such_model(name, names)
    return proper


def no_such_model(name: str, names: Collection[str], outside: Collection[str] = ()) -> NotFound:
    """The `outside` servers are named to the owner alone."""
    return NotFound(
        f"There is no model called {name[:80]!r}. Choose from {', '.join(names)}.",
        param="model",
        advice=f"Or choose an outside server: {', '.join(outside)}." if outside else "",
    )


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
    parallel = entry.launch.attached_parallel or entry.parallel
    return replace(entry, url=_checked_url(entry.name, url), parallel=parallel)


def _outside(name: str, url: str) -> Entry:
    if meant := [model for model in all_presets() if _is_near_miss(name, model)]:
        raise InvalidInput(
            f"There is no model called {name[:80]!r}. Write {' or '.join(meant)}, or give an "
            "outside server a name that is less like one of ours."
        )
    if not _NAME.fullmatch(name):
        raise InvalidInput(
            f"An outside server cannot be called {name[:80]!r}. Give it a name made of up to 40 "
            "letters, digits, dots and dashes."
        )
    return Entry(name, OUTSIDE, "", get_preset(OUTSIDE).parallel, url=_checked_url(name, url))


def _is_near_miss(name: str, model: str) -> bool:
    """An id that is cut short or misspelt. With other digits it is another version's name."""
    typed, proper = (re.sub(r"[\W_]", "", each) for each in (name, model))
    if len(typed) >= _SHORTEST_NEAR_MISS and proper.startswith(typed):
        return True
    has_same_digits = re.findall(r"\d", typed) == re.findall(r"\d", proper)
    return has_same_digits and SequenceMatcher(None, typed, proper).ratio() > _ALIKE


def _checked_url(name: str, url: str) -> str:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or (parsed.port or 0) > 65535:
        raise InvalidInput(
            f"--engine takes MODEL=URL, as in {name}=http://localhost:8091. "
            f"{url!r} is not such a URL."
        )
    return url


def checkpoint(name: str, source: str, entries: dict[str, Entry]) -> Entry:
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
    # Whatever server the model itself is attached to, the checkpoint is not there.
    base = entries[model.lower()]
    entry = replace(base, name=name, url=None, key=None, parallel=base.preset.parallel)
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
