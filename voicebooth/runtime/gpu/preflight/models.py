"""Checks of one model: its card, its memory, its folder, and room for its weights."""

import math
import shutil
from collections.abc import Collection
from pathlib import Path

from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.gpu.cards import GIB, Card
from voicebooth.runtime.gpu.causes import GET_DISK
from voicebooth.runtime.gpu.host_memory import host_estimate_gib, least_host_gib, read_host_memory
from voicebooth.runtime.gpu.preflight.check import Check
from voicebooth.runtime.gpu.process.checkpoint_folder import missing_files
from voicebooth.runtime.gpu.process.download import cached


def check_model(entry: Entry, cards: Collection[Card]) -> Check:
    try:
        return _check_model(entry, cards)
    except OSError as error:
        return Check(entry.name, _unreadable(error), "fault")


def _unreadable(error: OSError) -> str:
    return f"{error.filename} cannot be read: {error.strerror}. Let this user in, or move it."


def _check_model(entry: Entry, cards: Collection[Card]) -> Check:
    lowest = entry.launch.lowest_capability
    if cards and not any(card.reaches(lowest) for card in cards):
        best = max(cards, key=lambda card: card.capability or 0)
        found = (
            f"It needs a GPU of compute capability {lowest}, and the {best.name} has "
            f"{best.capability}. Use a newer card, such as an L4, an A10G or an RTX 30."
        )
        return Check(entry.name, found, "fault")
    if Path(entry.weights).is_absolute() and not Path(entry.weights).is_dir():
        return Check(entry.name, f"The folder {entry.weights} has gone. Put it back.", "fault")
    if missing := missing_files(entry):
        found = (
            f"The folder {entry.weights} lacks {', '.join(missing)}. Copy what is missing from "
            f"huggingface.co/{entry.preset.hub_id}."
        )
        return Check(entry.name, found, "fault")
    needed_gib, free_gib = _to_download_gib(entry), _free_gib()
    if needed_gib > free_gib:
        found = (
            f"Its weights need about {needed_gib:.1f} GiB, and the disk of {_cache()} has "
            f"{free_gib:.1f} free. {GET_DISK}"
        )
        return Check(entry.name, found, "fault")
    found = f"About {needed_gib:.1f} GiB to download" if needed_gib else "On disk"
    return _memory_shortage(entry, cards) or Check(entry.name, found)


def _memory_shortage(entry: Entry, cards: Collection[Card]) -> Check | None:
    host_gib, wanted_gib = read_host_memory().total_gib, host_estimate_gib(entry)
    on_host = (
        f"Its processes need about {wanted_gib:g} GiB of the machine's memory, and can have "
        f"{host_gib:.1f}. Add memory, or raise the container's limit."
    )
    if host_gib < least_host_gib(entry):
        return Check(entry.name, on_host, "fault")
    warnings = [on_host] if host_gib < wanted_gib else []
    # Only a warning: what the model was measured to use may be less, and the planner knows that.
    if (most_gib := max((card.total_gib for card in cards), default=math.inf)) < entry.estimate_gib:
        warnings.append(
            f"It needs about {entry.estimate_gib:g} GiB of GPU memory, which no card here has."
        )
        if most_gib >= entry.least_gib:
            warnings.append(f"It is tried all the same, since it may fit in {entry.least_gib:g}.")
    return Check(entry.name, " ".join(warnings), "warning") if warnings else None


def check_weights_disk(entries: Collection[Entry]) -> Check:
    try:
        needed_gib, free_gib = sum(map(_to_download_gib, entries)), _free_gib()
    except OSError as error:
        return Check("Weights", _unreadable(error), "warning")
    found = f"{_cache()}, {free_gib:.1f} GiB free"
    if needed_gib <= free_gib:
        return Check("Weights", found)
    shortage = f"All the models together need about {needed_gib:.0f} GiB."
    return Check("Weights", f"{found}. {shortage} {GET_DISK}", "warning")


def _to_download_gib(entry: Entry) -> float:
    """The preset's estimate, less what is here already."""
    folder = Path(entry.weights)
    wanted: dict[str, tuple[str, ...] | None] = {**entry.launch.also_fetches}
    if not folder.is_absolute():
        wanted[entry.weights] = None
    if all(cached(repository, patterns) for repository, patterns in wanted.items()):
        return 0
    folders = [_cache() / f"models--{name.replace('/', '--')}" / "snapshots" for name in wanted]
    folders += [folder] if folder.is_absolute() else []
    files = (path for place in folders for path in place.rglob("*") if path.is_file())
    return max(0, entry.launch.download_gib - sum(path.stat().st_size for path in files) / GIB)


def _cache() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE).absolute()


def _free_gib() -> float:
    cache = _cache()
    disk = next(folder for folder in (cache, *cache.parents) if folder.exists())
    return shutil.disk_usage(disk).free / GIB
