import asyncio

import pytest

from tests.support.texts import story
from tests.support.waiting import eventually
from voicebooth.core.errors import Busy
from voicebooth.core.people import OWNER, Person
from voicebooth.core.settings import Settings
from voicebooth.studio.order import Order
from voicebooth.studio.studio import open_studio


async def test_the_excess_is_refused_at_once_and_every_admitted_take_finishes(engines):
    engine = engines["gepard"]
    settings = Settings(engine=[f"gepard={engine.url}"], queue_limit=2)
    order = Order(model="gepard", text=story(650))
    people = [Person(f"visitor-{number}", f"192.0.2.{number}") for number in range(7)]
    async with open_studio(settings) as studio:
        jobs = [studio.start(person, order) for person in people[:6]]
        with pytest.raises(Busy, match="Too many requests are waiting for Gepard"):
            studio.start(people[6], order)
        jobs.append(studio.start(OWNER, order))
        takes = await asyncio.gather(*(job.wait() for job in jobs))
        assert {take.status for take in takes} == {"finished"}
        assert len(engine.requests) == sum(len(take.parts) for take in takes)

        # A take that is stopped, even before its first step, gives up its room as well.
        jobs = [studio.start(person, order) for person in people[:6]]
        with pytest.raises(Busy):
            studio.remake(people[0], takes[0].id, 0)
        await studio.stop(people[0], jobs[0].take.id)
        await studio.remake(people[0], takes[0].id, 0).wait()


async def test_a_take_that_is_being_followed_goes_before_the_same_persons_batch(engines):
    engine = engines["gepard"]
    settings = Settings(engine=[f"gepard={engine.url}"], engine_parallel=["gepard=1"])
    async with open_studio(settings) as studio:
        texts = ["STALLNOW", "A line of a batch.", "Another line.", "A click."]
        jobs = [studio.start(OWNER, Order(model="gepard", text=text)) for text in texts]

        async def listen():
            return [event async for event in jobs[-1].follow()]

        listening = asyncio.create_task(listen())
        await eventually(lambda: studio.pool.counters()["gepard"].waiting == 3)
        jobs[0].stop()
        await asyncio.gather(listening, *(job.wait() for job in jobs))
    assert [request.text for request in engine.requests][-3:] == [texts[n] for n in (3, 1, 2)]
