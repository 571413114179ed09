"""New visitors press each model's example, on a Space that has restarted with an empty disk."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import aiohttp

from benchmarks.figures import Figure
from benchmarks.pages import click_to_sound_s, new_page, wait_until_usable
from tests.api.asking import bearer, visitor_key
from tests.deploy.described_space import FIRST_EXAMPLES, DescribedSpace

_VISITORS = 100
_TARGET_MS = 1000


def showcase(rig):
    with DescribedSpace(rig.new_folder(), trusted_proxies="127.0.0.0/8") as space:
        space.wait_for_showcase()
        space.restart_with_an_empty_disk()
        launched = len(space.machine.launches)
        alone = [_in_a_browser(rig, space, *example) for example in FIRST_EXAMPLES.values()]
        yield _slowest("an example's press to sound, for a new visitor", alone)
        # Playwright occupies this thread's event loop.
        with ThreadPoolExecutor(1) as thread:
            crowds = [
                thread.submit(asyncio.run, _crowd(space.url, model, title)).result()
                for model, (_, title) in FIRST_EXAMPLES.items()
            ]
        yield _slowest(f"the same to first audio, for the last of {_VISITORS} at once", crowds)
        started = len(space.machine.launches) - launched
        yield Figure("engines started for those", started, "", "at most", 0, "on a described 24 GB")


def _slowest(what, times_s):
    detail = "each model: " + ", ".join(f"{1000 * each:.0f}" for each in times_s)
    return Figure(what, 1000 * max(times_s), "ms", "under", _TARGET_MS, detail)


def _in_a_browser(rig, space, tab, title):
    with new_page(rig.browser, f"{space.url}/#tab={tab.lower()}") as page:
        wait_until_usable(page)
        return click_to_sound_s(page, title)


async def _crowd(url, model, title):
    """Each sends the two requests that the page does, and reads the whole take."""

    async def press(number):
        headers = bearer(visitor_key()) | {"X-Forwarded-For": f"2001:db8:{number:x}::1"}
        async with session.get(f"/api/showcase/{model}", headers=headers) as reply:
            take = next(each["take"] for each in await reply.json() if each["name"] == title)
        heard_s = None
        async with session.get(f"/api/takes/{take}/stream", headers=headers) as reply:
            async for line in reply.content:
                if not heard_s and b'"pcm"' in line:
                    heard_s = time.perf_counter() - began
        return heard_s

    options = {"connector": aiohttp.TCPConnector(limit=0), "read_bufsize": 2**20}
    async with aiohttp.ClientSession(url, **options) as session:
        began = time.perf_counter()
        return max(await asyncio.gather(*map(press, range(_VISITORS))))
