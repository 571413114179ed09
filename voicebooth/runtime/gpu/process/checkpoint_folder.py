"""Weights whose makers' layout does not say which model they are, or leaves a part out.

The engine is given a folder of links that mends both, so the weights' own folder is only read.
"""

import logging
import shutil
from pathlib import Path

from voicebooth.facts.schema import Layout
from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.gpu.process.download import cached

_log = logging.getLogger(__name__)


def missing_files(entry: Entry) -> list[str]:
    """What a local checkpoint lacks. Of a hub id nothing is known before its download."""
    folder, layout = Path(entry.weights), entry.launch.layout
    return _missing(folder, layout) if layout and folder.is_absolute() else []


def weights_to_serve(entry: Entry, state_dir: Path) -> str:
    """A fresh folder of links in `state_dir`; or `entry.weights`, if none is needed or possible."""
    if not (layout := entry.launch.layout) or not (source := _on_disk(entry, layout)):
        return entry.weights
    # The same path every time, since the engine keeps what it compiled by the model's path.
    links = state_dir.expanduser().absolute() / "weights" / entry.name / layout.folder_name
    try:
        _link(links, _borrowed(entry, layout) | {path.name: path for path in source.iterdir()})
    except OSError as error:
        _log.warning("The weights of %s could not be linked in %s: %s", entry.title, links, error)
        return entry.weights
    return str(links)


def _missing(folder: Path, layout: Layout) -> list[str]:
    # A config may give the files other names, so there the engine has the last word.
    if (folder / "config.json").exists():
        return []
    roots = [folder, *(folder / name for name in layout.subfolders)]
    return [name for name in layout.files if not any((root / name).exists() for root in roots)]


def _on_disk(entry: Entry, layout: Layout) -> Path | None:
    if Path(entry.weights).is_absolute():
        return Path(entry.weights)
    # Only from its hub id can the engine finish a download.
    snapshot = cached(entry.weights)
    return snapshot if snapshot and not _missing(snapshot, layout) else None


def _borrowed(entry: Entry, layout: Layout) -> dict[str, Path]:
    return {
        name: snapshot
        for name, repository in layout.borrows.items()
        if (snapshot := cached(repository, entry.launch.also_fetches[repository]))
    }


def _link(folder: Path, targets: dict[str, Path]) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    for name, target in targets.items():
        (folder / name).symlink_to(target)
