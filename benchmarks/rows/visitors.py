"""More visitors with long texts than an engine can feed at once."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import aiohttp

from benchmarks.figures import Figure
from tests.api.asking import SPEECH, bearer, visitor_key
from tests.support.served_models import MODELS
from tests.support.texts import story
from voicebooth.core.audio import SAMPLE_BYTES

_MODEL = "gepard"
_VISITORS = 256
# These find the queue full, unless takes have ended by the time that the app reads their requests.
_LATECOMERS = 16
# Four segments or so, and a minute of speech.
_LETTERS = 900
_BYTES_PER_S = MODELS[_MODEL].sample_rate * SAMPLE_BYTES
# Like any player, the listener holds back a little, because the first chunks are tiny.
_HOLD_S = 0.5
_OWNERS_KEY = "the-owners-key"


@dataclass
class _Heard:
    status: int = 0
    retry_after: str | None = None
    is_whole: bool = False
    first_s: float = 0
    audio_s: float = 0
    # The least audio that was in hand when more came, and how far into the take that was.
    worst: tuple[float, float] = (_HOLD_S, 0)


def visitors(rig):
    rig.engines[_MODEL].restart()
    settings = {"public": True, "api_key": _OWNERS_KEY, "trusted_proxies": "127.0.0.0/8"}
    # Playwright, once started, occupies this thread's event loop.
    with rig.new_app(**settings) as app, ThreadPoolExecutor(1) as thread:
        began = time.perf_counter()
        owners, *heard = thread.submit(asyncio.run, _crowd(app.url)).result()
        took_s = time.perf_counter() - began
    begun = [one for one in heard if one.status == 200]
    refused = [one for one in heard if one.status == 429 and one.retry_after]
    assert len(begun) >= _VISITORS, f"Only {len(begun)} were admitted."
    what = f"takes cut off, of {len(heard)} visitors' {_LETTERS} characters on Gepard"
    lost = len(heard) - len(refused) - sum(one.is_whole for one in begun)
    detail = f"{len(begun)} began, and {len(refused)} got 429 before any audio"
    yield Figure(what, lost, "", "at most", 0, detail)
    dry = sum(one.worst[0] < 0 for one in begun)
    least_s, at_s = min(one.worst for one in begun)
    detail = (
        f"at worst {1000 * least_s:.0f} ms in hand, {at_s:.1f} s into a take; "
        f"{sum(one.audio_s for one in begun) / took_s:.0f} s of speech a second"
    )
    yield Figure("those that ran dry", dry, "", "at most", 0, detail)
    detail = (
        f"first sound after {owners.first_s:.1f} s, "
        f"and the last visitor's after {max(one.first_s for one in begun):.0f} s"
    )
    what = "the owner's takes in that crowd that were refused or cut off"
    yield Figure(what, int(not owners.is_whole), "", "at most", 0, detail)


async def _crowd(url):
    options = {"connector": aiohttp.TCPConnector(limit=0), "timeout": aiohttp.ClientTimeout()}
    async with aiohttp.ClientSession(url, **options) as session:
        # The first take loads what reads a text, which is not the queue's doing.
        await _listen(session, bearer(_OWNERS_KEY))
        crowd = [
            asyncio.create_task(_listen(session, bearer(visitor_key()) | _address(number)))
            for number in range(_VISITORS + _LATECOMERS)
        ]
        await asyncio.wait(crowd, return_when=asyncio.FIRST_COMPLETED)
        return await asyncio.gather(_listen(session, bearer(_OWNERS_KEY)), *crowd)


def _address(number):
    return {"X-Forwarded-For": f"2001:db8:{number:x}::1"}


async def _listen(session, headers):
    body = {"model": _MODEL, "input": story(_LETTERS), "response_format": "pcm", "store": False}
    heard, asked_at = _Heard(), time.perf_counter()
    async with session.post(SPEECH, json=body, headers=headers) as reply:
        heard.status, heard.retry_after = reply.status, reply.headers.get("Retry-After")
        try:
            async for data in reply.content.iter_any():
                at_s = time.perf_counter() - asked_at
                heard.first_s = heard.first_s or at_s
                in_hand_s = heard.first_s + _HOLD_S + heard.audio_s - at_s
                heard.worst = min(heard.worst, (in_hand_s, heard.audio_s))
                heard.audio_s += len(data) / _BYTES_PER_S
        except aiohttp.ClientPayloadError:
            return heard
    heard.is_whole = reply.ok
    return heard
