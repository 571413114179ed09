"""Finding models and tabs: those in the product's folders, and those added from outside.

`VOICEBOOTH_EXTENSIONS` lists folders that are laid out as the product is, so the same three files
work in either place. It is read from the environment alone, since it holds for the whole process.
"""

import os
import pkgutil
import traceback
from importlib import import_module
from pathlib import Path
from types import ModuleType

from core.errors import VoiceboothError

VARIABLE = "VOICEBOOTH_EXTENSIONS"


class BadExtension(VoiceboothError):
    """A model's or a tab's files cannot be used, so the app does not start."""


def outside_folders(part: str) -> list[Path]:
    """Each extension's own `part`, such as `presets/models`."""
    listed = (item.strip() for item in os.environ.get(VARIABLE, "").split(","))
    roots = dict.fromkeys(Path(item).expanduser().resolve() for item in listed if item)
    for root in roots:
        if not any((root / name).is_dir() for name in ("presets", "engines", "ui")):
            raise BadExtension(
                f"{VARIABLE} names {root}, which has no presets/models, engines/models or ui/tabs."
            )
    return [root / part for root in roots if (root / part).is_dir()]


def modules_in(package_name: str) -> list[ModuleType]:
    """Import every module of a package, with what extensions add to it. `_name.py` is left out."""
    package = import_module(package_name)
    added = map(str, outside_folders(package_name.replace(".", "/")))
    package.__path__[:] = dict.fromkeys([*package.__path__, *added])
    homes: dict[str, str] = {}
    for folder in package.__path__:
        for name in (found.name for found in pkgutil.iter_modules([folder])):
            if homes.setdefault(name, folder) != folder:
                raise BadExtension(f"{homes[name]} and {folder} both hold {name}.py. Rename one.")
    return [_load(package_name, name, homes[name]) for name in sorted(homes) if name[0] != "_"]


def _load(package_name: str, name: str, folder: str) -> ModuleType:
    try:
        return import_module(f"{package_name}.{name}")
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename.startswith(folder)]
        raise BadExtension(
            f"{Path(folder, name)}.py cannot be loaded{lines[-1] if lines else ''}: "
            f"{type(error).__name__}: {error}"
        ) from error
