"""Timing streamed responses. An HTTP library's own cost would be added to both sides of a ratio."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field


@dataclass
class Reply:
    # Seconds after the request at which each chunk began to come, and its bytes.
    chunks: list[tuple[float, bytes]] = field(default_factory=list)

    @property
    def first_s(self):
        return self.chunks[0][0]

    def events(self):
        """For server-sent events, which both servers send one to a chunk."""
        return [(at_s, json.loads(data.partition(b"data: ")[2])) for at_s, data in self.chunks]


async def _post_together(port, path, bodies):
    """Connect, then send every request at once, and read each to its end."""
    connections = [await asyncio.open_connection("127.0.0.1", port) for _ in bodies]
    requests = [_request(port, path, body) for body in bodies]
    began = time.perf_counter()
    for (_, writer), request in zip(connections, requests, strict=True):
        writer.write(request)
    try:
        return await asyncio.gather(*(_read(reader, began) for reader, _ in connections))
    finally:
        for _, writer in connections:
            writer.close()


def post(port, path, body):
    return together(port, path, [body])[0]


def together(port, path, bodies):
    # Playwright, once started, occupies this thread's event loop.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, _post_together(port, path, bodies)).result()


def _request(port, path, body):
    content = json.dumps(body).encode()
    head = (
        f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
    )
    return head.encode() + content


async def _read(reader, began):
    head, reply = await reader.readuntil(b"\r\n\r\n"), Reply()
    assert head.startswith(b"HTTP/1.1 200"), head + await reader.read(1000)
    while size := int(await reader.readline(), 16):
        at_s = time.perf_counter() - began
        reply.chunks.append((at_s, (await reader.readexactly(size + 2))[:-2]))
    return reply
