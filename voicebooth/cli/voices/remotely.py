"""`voicebooth voices` on a server."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from voicebooth.cli.terminal import tell
from voicebooth.core.settings import Settings
from voicebooth.studio.synthesis.opening import open_remote
from voicebooth.studio.synthesis.remote import RemoteSynthesizer

T = TypeVar("T")


def add(
    settings: Settings, name: str, data: bytes, about: dict[str, str], consent: bool
) -> dict[str, Any]:
    async def save(remote: RemoteSynthesizer) -> dict[str, Any]:
        made = await remote.add_recording(data, **about)
        for note in made.notes:
            tell(note)
        voice = {"clip": made.clip_id, "name": name}
        return dict((await remote.server.ask("POST", "api/voices", json=voice)).json())

    return _run(settings, save, consent)


def listed(settings: Settings) -> list[dict[str, Any]]:
    return _run(settings, RemoteSynthesizer.voices)


def change(settings: Settings, name: str, method: str, body: dict[str, str] | None = None) -> None:
    async def ask(remote: RemoteSynthesizer) -> None:
        await remote.server.ask(method, f"api/voices/{await remote.voice_id(name)}", json=body)

    _run(settings, ask)


def _run(
    settings: Settings, work: Callable[[RemoteSynthesizer], Awaitable[T]], consent: bool = False
) -> T:
    async def run() -> T:
        async with open_remote(settings, tell, consent=consent) as remote:
            return await work(remote)

    return asyncio.run(run())
