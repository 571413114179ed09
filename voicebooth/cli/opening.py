"""Opening the studio from a command, which pays for its imports only then."""

from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from voicebooth.core.settings import Settings
    from voicebooth.studio.studio import Studio


def server_settings(server: str | None) -> "Settings | None":
    """The settings, if the flag or its variable names a server to use."""
    from voicebooth.core.settings import load_settings

    settings = load_settings(server=server)
    return settings if settings.server else None


def own_studio(**flags: Any) -> AbstractAsyncContextManager["Studio"]:
    from voicebooth.core.settings import load_settings
    from voicebooth.studio.studio import open_studio

    return open_studio(load_settings(**flags))
