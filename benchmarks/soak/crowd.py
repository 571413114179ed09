"""A round of the soak: visitors come and go, and engines are frozen and killed under them."""

import asyncio
import random
import time
from collections import Counter, deque
from contextlib import asynccontextmanager
from itertools import cycle

import httpx
import psutil

from benchmarks.soak.hardships import HardVisitor
from benchmarks.soak.hearing import Wrong
from benchmarks.soak.visitor import DEEDS, REMEMBERED, Refused, Visitor

STALL_S = 4
_LONGEST_DEED_S = 180
# Heavy work waits for everything else, and Whisper has to load first.
_LONGEST_HARDSHIP_S = 600
_DEEDS_A_VISIT = 5
_HARDSHIPS_AT_ONCE = 3
_TRIES = 3
# The other visitors delete theirs, or the soak's disk would fill by itself.
_SHARE_WHO_LEAVE_DATA = 0.2


class Crowd:
    def __init__(self, url, engines, test_link, seed, disk, hardships):
        self.disk, self.hardships = disk, hardships
        self.url, self.engines, self.test_link = url, engines, test_link
        self.random = random.Random(seed)
        self.takes = deque(maxlen=REMEMBERED)
        self.tally = Counter()
        self.faults = Counter()
        # Samples of audio that were compared with what was ordered.
        self.compared = 0
        self._under_way = set()

    async def round(self, visitors, duration_s):
        """It lasts longer if some hardship has not had its turn by then."""
        until = time.monotonic() + duration_s
        turns = self._turns(until)
        await asyncio.gather(
            self._meddle(until),
            *(self._visits(until) for _ in range(visitors)),
            *(self._hard_visits(turns) for _ in range(_HARDSHIPS_AT_ONCE)),
        )

    @asynccontextmanager
    async def visit(self, kind, leave_data=False):
        options = {"timeout": _LONGEST_DEED_S, "trust_env": False, "verify": False}
        if kind is HardVisitor:
            options["timeout"] = _LONGEST_HARDSHIP_S
        async with httpx.AsyncClient(base_url=self.url, **options) as http:
            visitor = kind(http, self)
            try:
                yield visitor
            finally:
                if not leave_data:
                    await self._do(Visitor.delete_my_data, visitor)

    def _turns(self, until):
        yield from self.hardships
        for hardship in cycle(self.hardships):
            if time.monotonic() > until:
                return
            yield hardship

    async def _hard_visits(self, turns):
        for hardship in turns:
            if hardship in self._under_way:
                await asyncio.sleep(1)
                continue
            self._under_way.add(hardship)
            for _ in range(_TRIES):
                async with self.visit(HardVisitor) as visitor:
                    if await self._do(hardship, visitor):
                        break
                await asyncio.sleep(STALL_S)
            self._under_way.remove(hardship)

    async def _visits(self, until):
        while time.monotonic() < until:
            async with self.visit(Visitor, self.random.random() < _SHARE_WHO_LEAVE_DATA) as visitor:
                for deed in self.random.choices(list(DEEDS), DEEDS.values(), k=_DEEDS_A_VISIT):
                    if time.monotonic() < until:
                        await self._do(deed, visitor)
                        await asyncio.sleep(self.random.uniform(0, 2))

    async def _do(self, deed, visitor):
        """Returns False if it was refused."""
        try:
            await deed(visitor)
            self.tally[deed.__name__] += 1
        except Refused:
            self.tally["refused"] += 1
            return False
        except (Wrong, httpx.HTTPError) as error:
            # Raw audio has no other way to say that its engine failed midway.
            if deed is Visitor.call_the_api and isinstance(error, httpx.RemoteProtocolError):
                self.tally["broken_off"] += 1
            else:
                self.faults[f"{deed.__name__}: {error!r}"] += 1
        return True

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
