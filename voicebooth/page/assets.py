"""Serving the page's own scripts and styles."""

from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from voicebooth.core.extensions import BUILT_IN

STATIC = BUILT_IN / "ui" / "static"


class StaticAssets(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # Checked on each load, so that an upgrade never runs old scripts against new routes.
        response.headers["Cache-Control"] = "no-cache"
        if path.endswith(".js"):
            # Windows may call it text/plain, which a browser refuses to run as a module.
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


def asset_tags(folder: str) -> str:
    """Every stylesheet, and the entry script. Addresses are relative, to work under a prefix."""
    sheets = sorted(path.relative_to(STATIC).as_posix() for path in STATIC.rglob("*.css"))
    links = "".join(f'<link rel="stylesheet" href="{folder}/{sheet}">' for sheet in sheets)
    return f'{links}<script type="module" src="{folder}/main.js"></script>'
