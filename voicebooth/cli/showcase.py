"""`voicebooth showcase`."""

import asyncio
from typing import Annotated

from typer import Option

from voicebooth.cli.opening import own_studio
from voicebooth.cli.options import Checkpoints, Engines
from voicebooth.cli.progress import Meter, showing_progress
from voicebooth.cli.terminal import tell
from voicebooth.core.errors import EngineUnavailable, VoiceboothError
from voicebooth.core.people import OWNER, SHOWCASE
from voicebooth.studio.showcase import make, to_make
from voicebooth.studio.studio import Studio

Models = Annotated[
    list[str] | None,
    Option("--model", metavar="ID", help="Only this model or checkpoint. Repeatable."),
]


def showcase(model: Models = None, engine: Engines = None, checkpoint: Checkpoints = None) -> None:
    """Make the examples, samples and comparisons that are missing, for visitors to hear at once."""

    async def run() -> None:
        async with own_studio(engine=engine, checkpoint=checkpoint) as studio:
            with showing_progress() as meter:
                failed = [n for n in _chosen(studio, model) if not await _made(studio, n, meter)]
        if failed:
            raise EngineUnavailable(
                f"The showcase of {', '.join(failed)} is not complete. What was made is kept."
            )

    asyncio.run(run())


def _chosen(studio: Studio, asked: list[str] | None) -> list[str]:
    pool = studio.pool
    if asked:
        return list(dict.fromkeys(pool.resolve(name, SHOWCASE) for name in asked))
    if absent := [pool.title(name) for name in pool.names() if not pool.has_engine(name)]:
        tell(f"Left out, with no engine here: {', '.join(absent)}.")
    return [name for name in pool.names(SHOWCASE) if pool.has_engine(name)]


async def _made(studio: Studio, name: str, meter: Meter) -> bool:
    title, pieces = studio.pool.title(name), to_make(studio, name)
    try:
        for done, piece in enumerate(pieces):
            meter.advance(title, done, len(pieces))
            await make(studio, piece, meter.wait)
    except VoiceboothError as error:
        status = await studio.pool.status(name, OWNER)
        tell(status.message if status.state in ("failed", "absent") else error.message)
        return False
    tell(f"{title}: made {len(pieces)}." if pieces else f"{title}: up to date.")
    return True
