"""Doing many things a few at a time, and blocking things in a thread."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


async def in_thread(work: Callable[[], T]) -> T:
    """A thread cannot be stopped, so a cancelled caller waits for it before clearing up."""
    running = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        await asyncio.gather(running, return_exceptions=True)
        raise


async def side_by_side(most: int, work: Callable[[T], Awaitable[None]], items: Iterable[T]) -> None:
    """The first failure ends the rest, and is raised as itself."""
    queue = iter(items)

    async def each() -> None:
        for item in queue:
            await work(item)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(most):
                group.create_task(each())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
