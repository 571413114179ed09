"""A round of the soak: visitors come and go, and engines are frozen and killed under them."""

import asyncio
import random
import time
from collections import Counter, deque

import httpx
import psutil

from benchmarks.soak.hearing import Wrong
from benchmarks.soak.visitor import DEEDS, Refused, Visitor

STALL_S = 4
_LONGEST_DEED_S = 180
_DEEDS_A_VISIT = 5


class Crowd:
    def __init__(self, url, engines, test_link, seed):
        self.url, self.engines, self.test_link = url, engines, test_link
        self.random = random.Random(seed)
        self.takes = deque(maxlen=50)
        self.tally = Counter()
        self.faults = Counter()
        # Samples of audio that were compared with what was ordered.
        self.compared = 0

    async def round(self, visitors, duration_s):
        until = time.monotonic() + duration_s
        await asyncio.gather(self._meddle(until), *(self._visits(until) for _ in range(visitors)))

    async def _visits(self, until):
        while time.monotonic() < until:
            async with httpx.AsyncClient(
                base_url=self.url, timeout=_LONGEST_DEED_S, trust_env=False, verify=False
            ) as http:
                visitor = Visitor(http, self)
                for deed in self.random.choices(list(DEEDS), DEEDS.values(), k=_DEEDS_A_VISIT):
                    if time.monotonic() < until:
                        await self._do(deed, visitor)
                        await asyncio.sleep(self.random.uniform(0, 2))

    async def _do(self, deed, visitor):
        try:
            await deed(visitor)
            self.tally[deed.__name__] += 1
        except Refused:
            self.tally["refused"] += 1
        except (Wrong, httpx.HTTPError) as error:
            # Raw audio has no other way to say that its engine failed midway.
            if deed is Visitor.call_the_api and isinstance(error, httpx.RemoteProtocolError):
                self.tally["broken_off"] += 1
            else:
                self.faults[f"{deed.__name__}: {error!r}"] += 1

    async def _meddle(self, until):
        while True:
            await asyncio.sleep(self.random.uniform(5, 15))
            if time.monotonic() > until:
                return
            engine = self.random.choice(self.engines)
            if self.random.random() < 0.5:
                await asyncio.to_thread(engine.restart)
                self.tally["engines_killed"] += 1
                continue
            process = psutil.Process(engine.process.pid)
            process.suspend()
            await asyncio.sleep(self.random.uniform(0.5, 2) * STALL_S)
            process.resume()
            self.tally["engines_frozen"] += 1
