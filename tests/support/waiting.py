"""Waiting for a condition, so that tests hold on a busy machine."""

import asyncio
import socket
import time

POLL_S = 0.01


def wait_until(condition, timeout_s=30, poll_s=POLL_S):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"The condition was still false after {timeout_s} s."
        time.sleep(poll_s)
    return value


async def eventually(condition, timeout_s=30):
    """`wait_until`, leaving the event loop free."""
    async with asyncio.timeout(timeout_s):
        while not (value := condition()):
            await asyncio.sleep(POLL_S)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
