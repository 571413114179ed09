"""Opening the studio from a command."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Any, TypeVar

from voicebooth.cli.terminal import tell
from voicebooth.core.settings import Settings, load_settings, only_here
from voicebooth.studio.studio import Studio, open_studio
from voicebooth.studio.synthesis.opening import open_remote
from voicebooth.studio.synthesis.remote import RemoteSynthesizer

T = TypeVar("T")


def own_settings(**flags: Any) -> Settings:
    return only_here(load_settings(**flags))


def own_studio(**flags: Any) -> AbstractAsyncContextManager[Studio]:
    return open_studio(own_settings(**flags))


def here_or_there(
    here: Callable[[Studio], Awaitable[T]],
    there: Callable[[RemoteSynthesizer], Awaitable[T]],
    consent: bool = False,
    **flags: Any,
) -> T:
    """Work on this machine's library, or on the server that `say` would use."""

    async def run() -> T:
        if (settings := load_settings(**flags)).server:
            async with open_remote(settings, tell, consent=consent) as remote:
                return await there(remote)
        async with open_studio(settings) as studio:
            return await here(studio)

    return asyncio.run(run())
