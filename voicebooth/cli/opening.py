"""Opening the studio from a command."""

from contextlib import AbstractAsyncContextManager
from typing import Any

from voicebooth.core.settings import Settings, load_settings
from voicebooth.studio.studio import Studio, open_studio


def server_settings(server: str | None) -> Settings | None:
    """The settings, if the flag or its variable names a server to use."""
    settings = load_settings(server=server)
    return settings if settings.server else None


def own_studio(**flags: Any) -> AbstractAsyncContextManager[Studio]:
    return open_studio(load_settings(**flags))
