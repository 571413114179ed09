"""Opening the studio from a command, which pays for its imports only then."""

from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from studio.studio import Studio


def own_studio(**flags: Any) -> AbstractAsyncContextManager["Studio"]:
    from core.settings import load_settings
    from studio.studio import open_studio

    return open_studio(load_settings(**flags))
