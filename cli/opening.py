"""Opening the studio from a command, which pays for its imports only then."""

from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Any

from typer import Context

if TYPE_CHECKING:
    from studio.studio import Studio


def own_studio(**flags: Any) -> AbstractAsyncContextManager["Studio"]:
    from core.settings import load_settings
    from studio.studio import open_studio

    return open_studio(load_settings(**flags))


def hold_library(context: Context) -> None:
    """For commands that open the database themselves: restore it first, and save it afterwards."""
    from core.settings import load_settings

    if (settings := load_settings()).bucket_dir:
        from studio.bucket.keeper import open_library

        context.with_resource(open_library(settings))
