"""Opening the studio from a command."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Any, TypeVar

from voicebooth.core.errors import InvalidInput

if TYPE_CHECKING:
    from voicebooth.core.settings import Settings
    from voicebooth.studio.studio import Studio
    from voicebooth.studio.synthesis.remote import RemoteSynthesizer

T = TypeVar("T")


def own_settings(**flags: Any) -> "Settings":
    """For a command that cannot work on a server's library, and must not seem to."""
    from voicebooth.core.settings import load_settings

    if (settings := load_settings(**flags)).server:
        raise InvalidInput(
            "This command works only on this machine's library, and VOICEBOOTH_SERVER names "
            "another. Run it on the server, or put VOICEBOOTH_SERVER= before it to work here."
        )
    return settings


def own_studio(**flags: Any) -> AbstractAsyncContextManager["Studio"]:
    from voicebooth.studio.studio import open_studio

    return open_studio(own_settings(**flags))


def here_or_there(
    here: Callable[["Studio"], Awaitable[T]],
    there: Callable[["RemoteSynthesizer"], Awaitable[T]],
    consent: bool = False,
    **flags: Any,
) -> T:
    """Work on this machine's library, or on the server that `say` would use."""
    from voicebooth.cli.terminal import tell
    from voicebooth.core.settings import load_settings
    from voicebooth.studio.studio import open_studio
    from voicebooth.studio.synthesis.opening import open_remote

    async def run() -> T:
        if (settings := load_settings(**flags)).server:
            async with open_remote(settings, tell, consent=consent) as remote:
                return await there(remote)
        async with open_studio(settings) as studio:
            return await here(studio)

    return asyncio.run(run())
