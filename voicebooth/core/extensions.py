"""Finding models and tabs: the product's own, and those added from outside.

`VOICEBOOTH_EXTENSIONS` lists folders that are laid out as the product's are, and all are loaded
alike. It is read from the environment alone, since it holds for the whole process.
"""

import os
import pkgutil
import sys
import traceback
from importlib import import_module
from pathlib import Path
from types import ModuleType

from voicebooth.core.errors import VoiceboothError

VARIABLE = "VOICEBOOTH_EXTENSIONS"
_PACKAGE = Path(__file__).parents[1]
# It holds `engines/`, `presets/` and `ui/`. A wheel has them inside the package.
BUILT_IN = _PACKAGE / "built_in" if (_PACKAGE / "built_in").is_dir() else _PACKAGE.parent


class BadExtension(VoiceboothError):
    """A model's or a tab's files cannot be used, so the app does not start."""


def folders_of(part: str) -> list[Path]:
    """The product's own `part`, such as `presets/models`, and then each extension's."""
    listed = (item.strip() for item in os.environ.get(VARIABLE, "").split(","))
    added = (Path(item).expanduser() for item in listed if item)
    roots = dict.fromkeys(root.resolve() for root in (BUILT_IN, *added))
    for root in roots:
        if not any((root / name).is_dir() for name in ("presets", "engines", "ui")):
            raise BadExtension(
                f"{VARIABLE} names {root}, which has no presets/models, engines/models or ui/tabs."
            )
    return [root / part for root in roots if (root / part).is_dir()]


def modules_in(part: str) -> list[ModuleType]:
    """Import every module of those folders. `_name.py` is left for its neighbours to import."""
    # A package of their own, since `ui` or `engines` may well be the name of one of the user's.
    package_name = f"voicebooth_{part.replace('/', '_')}"
    package = sys.modules.setdefault(package_name, ModuleType(package_name))
    package.__path__ = list(map(str, folders_of(part)))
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
