"""The order in which requests that come together are served."""

import asyncio

from voicebooth.api.access import Gate
from voicebooth.api.middleware.stagger import StaggerRequests
from voicebooth.core.settings import Settings

SPEECH = {"type": "http", "method": "POST", "path": "/v1/audio/speech", "headers": []}


async def test_the_first_of_a_crowd_reaches_its_engine_before_the_last_is_read(tmp_path):
    steps, all_there = [], asyncio.Barrier(32)

    async def app(*_):
        steps.append("read")
        for _ in range(4):
            await asyncio.sleep(0)
        steps.append("sent")
        await all_there.wait()

    staggered = StaggerRequests(app, Gate(Settings(data_dir=tmp_path)))
    async with asyncio.timeout(30):
        await asyncio.gather(*(staggered(SPEECH, None, None) for _ in range(32)))
    assert steps.index("sent") < 5
