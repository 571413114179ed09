"""A program that we run under the guard, with its output going to a log."""

import asyncio
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from voicebooth.runtime.gpu.log import EngineLog
from voicebooth.runtime.gpu.process import guard

_READ_BYTES = 65536
_POLL_S = 0.05
_LAST_WORDS_S = 2


class Child:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._process = process
        # Every process that the program starts belongs to this session.
        self.session = process.pid

    @property
    def status(self) -> int | None:
        """The exit status, or None while it runs."""
        return self._process.poll()

    async def ended(self) -> int:
        while (status := self.status) is None:
            await asyncio.sleep(_POLL_S)
        return status


@asynccontextmanager
async def running(
    command: list[str], environment: dict[str, str] | None, log: EngineLog
) -> AsyncIterator[Child]:
    """When the block has ended, so has every process that the command started."""
    # Not asyncio's subprocess, which on closing would kill the guard and leave the engine.
    process = subprocess.Popen(
        [sys.executable, "-P", guard.__file__, *command],
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    copying = asyncio.create_task(_copy_output(process, log))
    try:
        yield Child(process)
    finally:
        ending = asyncio.create_task(_end(process, copying))
        try:
            await asyncio.shield(ending)
        except asyncio.CancelledError:
            await ending
            raise


async def _end(process: "subprocess.Popen[bytes]", copying: asyncio.Task[None]) -> None:
    assert process.stdin
    try:
        process.terminate()
        await Child(process).ended()
        # The guard has done this already, unless somebody killed the guard.
        await asyncio.to_thread(guard.kill_session, process.pid)
        with suppress(TimeoutError):
            await asyncio.wait_for(copying, _LAST_WORDS_S)
    finally:
        process.stdin.close()


async def _copy_output(process: "subprocess.Popen[bytes]", log: EngineLog) -> None:
    reader = asyncio.StreamReader()
    pipe, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), process.stdout
    )
    try:
        while output := await reader.read(_READ_BYTES):
            log.feed(output)
    finally:
        log.feed(b"\n")
        pipe.close()
