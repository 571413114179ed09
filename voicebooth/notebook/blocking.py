"""Waiting for a coroutine from plain code, even where a notebook's event loop is running."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """It gets a loop and a thread of its own. An interrupt stops it, and lets it tidy up."""
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()
    task = loop.create_task(work)

    def run() -> T:
        with runner:
            return loop.run_until_complete(task)

    with ThreadPoolExecutor(1, thread_name_prefix="voicebooth") as thread:
        try:
            return thread.submit(run).result()
        except KeyboardInterrupt:
            # The work may have ended meanwhile, and its loop have closed.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(task.cancel)
            raise
