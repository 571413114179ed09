"""Choosing between this machine's studio and a server's, as the settings say."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from voicebooth.core.errors import InvalidInput
from voicebooth.core.settings import Settings
from voicebooth.studio.studio import open_studio
from voicebooth.studio.synthesis.base import OnWait, Synthesizer
from voicebooth.studio.synthesis.connection import Connection
from voicebooth.studio.synthesis.local import LocalSynthesizer
from voicebooth.studio.synthesis.remote import RemoteSynthesizer


@asynccontextmanager
async def open_synthesizer(
    settings: Settings, on_wait: OnWait, *, consent: bool
) -> AsyncIterator[Synthesizer]:
    if settings.server:
        async with open_remote(settings, on_wait, consent=consent) as remote:
            yield remote
    else:
        async with open_studio(settings) as studio:
            yield LocalSynthesizer(studio, on_wait)


@asynccontextmanager
async def open_remote(
    settings: Settings, on_wait: OnWait, *, consent: bool
) -> AsyncIterator[RemoteSynthesizer]:
    if settings.engine or settings.checkpoint:
        raise InvalidInput(
            "With --server, the server's own engines and checkpoints speak. Leave out --engine and "
            "--checkpoint, or give --server='' to speak on this machine."
        )
    connection = Connection(settings, on_wait)
    async with connection.http:
        await connection.ask("GET", "api/me")
        yield RemoteSynthesizer(connection, consent)
